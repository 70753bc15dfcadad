import type { ModuleContext } from "../redis/context.js";
import { MISMATCH } from "../redis/idempotency.js";
import {
  checkId,
  checkSubscribeOptions,
  oncePerEntry,
  Streams,
  type Subscription,
} from "../redis/stream/index.js";
import type { EntryListener, Reader, ReaderOptions } from "../redis/stream/subscription.js";
import { checkFlag, checkName, checkOptionNames, warnOfUnknownOptions } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { checkIdempotencyKey, fingerprint, idempotencyMismatch } from "../support/idempotency.js";
import { toJson } from "../support/json.js";
import { changeListener, type NotificationSubscribeOptions } from "./changes.js";
import { type HistoryOptions, Inbox, type NotificationFeed, type ReadMarkOptions } from "./inbox.js";
import { ChannelKeys } from "./keys.js";
import * as scripts from "./scripts.js";
import { type NotificationSettings, resolveSettings } from "./settings.js";

/** A message, as a subscriber gets it. */
export interface NotificationMessage<Data = unknown> {
  /** Null for a live-only message. */
  id: string | null;
  /** What was published. */
  data: Data;
}

/** How to send a message. */
export interface PublishOptions {
  /** For 24 hours, a repeat with this key on this channel sends nothing and gets the first id. */
  idempotencyKey?: string;
  /** Reaches only those who listen now. The message gets no id and is not kept. */
  liveOnly?: boolean;
}

const toMessage = oncePerEntry(({ id, json }) => ({ id, data: JSON.parse(json) }));

/** Messages to named channels: heard live on every instance, and kept a while for those who were away. */
export class Notifications {
  /** The settings in force, with their defaults. */
  readonly settings: Readonly<Required<NotificationSettings>>;
  private readonly streams: Streams;
  private readonly inbox: Inbox;

  /** @internal */
  constructor(
    private readonly context: ModuleContext,
    settings: NotificationSettings = {},
  ) {
    this.settings = resolveSettings(settings);
    const { historyMs, checkEveryMs } = this.settings;
    this.streams = new Streams(context, { keepMs: historyMs, checkEveryMs });
    this.inbox = new Inbox(context.redis, this.streams.reads, this.settings);
  }

  /** Sends `data`, any JSON value of up to 1 MB. The id is null for a live-only message. */
  async publish(
    channel: string,
    data: unknown,
    options: PublishOptions = {},
  ): Promise<{ id: string | null }> {
    checkOptionNames(options, ["idempotencyKey", "liveOnly"]);
    const { liveOnly = false } = options;
    checkFlag("liveOnly", liveOnly);
    const address = this.keysOf(channel);
    const json = toJson("data", data);
    const key = checkIdempotencyKey(options.idempotencyKey);
    const keys = [address.entries, address.marks];
    if (key !== undefined) keys.push(address.receipt(key));
    const id = await this.context.redis.runBatched(scripts.publish, keys, [
      this.settings.historyMs,
      liveOnly ? 0 : this.settings.historyLength,
      address.channel,
      json,
      key === undefined ? "" : fingerprint([data, liveOnly]),
    ]);
    if (id === MISMATCH) throw idempotencyMismatch();
    return { id: id || null };
  }

  /**
   * Once this resolves, `onMessage` gets every kept message once and in order, through any outage, or
   * else `onReset` is called. A process's listeners share one message object, so do not change it.
   */
  async subscribe<Data = unknown>(
    channel: string,
    onMessage: (message: NotificationMessage<Data>) => unknown,
    options: NotificationSubscribeOptions = {},
  ): Promise<Subscription> {
    if (typeof onMessage !== "function") throw invalidInput("onMessage", "must be a function");
    checkSubscribeOptions(options, ["userId", "onRead", "onDelete"]);
    return this.subscribeToText(channel, (entry) => onMessage(toMessage(entry)), options);
  }

  /**
   * As `subscribe`, with each message as its JSON text.
   * @internal
   */
  async subscribeToText(
    channel: string,
    onEntry: EntryListener,
    options: NotificationSubscribeOptions & ReaderOptions,
  ): Promise<Subscription> {
    const address = this.keysOf(channel);
    const userId = userIdOf(options) ?? channel;
    if (!options.onRead && !options.onDelete) return this.streams.subscribe(address, onEntry, options);

    let reader: Reader | undefined;
    const changes = this.context.subscriber.listen(
      address.changes,
      changeListener(userId, options, () => reader),
    );
    const onClose = () => {
      changes.stop();
      return options.onClose?.();
    };
    try {
      await changes.confirmed;
      reader = await this.streams.subscribe(address, onEntry, { ...options, onClose });
      return reader;
    } catch (error) {
      changes.stop();
      throw error;
    }
  }

  /** The kept messages, newest first, and how many are unread. */
  async history<Data = unknown>(
    channel: string,
    options: HistoryOptions = {},
  ): Promise<NotificationFeed<Data>> {
    warnOfUnknownOptions("notifications.history", options, ["limit", "cursor", "userId"]);
    const page = { ...options, userId: userIdOf(options) };
    return (await this.inbox.feed(this.keysOf(channel), page)) as NotificationFeed<Data>;
  }

  /** Marks everything up to and including `id` as read. The mark never moves back. */
  async markRead(channel: string, id: string, options: ReadMarkOptions = {}): Promise<{ unread: number }> {
    checkOptionNames(options, ["userId"]);
    return { unread: await this.inbox.markRead(this.keysOf(channel), checkId("id", id), userIdOf(options)) };
  }

  /** Takes one message out of the feed and out of every replay. Tells whether it was there. */
  async deleteMessage(channel: string, id: string): Promise<boolean> {
    return this.inbox.deleteMessage(this.keysOf(channel), checkId("id", id));
  }

  /** Deletes all of a channel's messages. Its subscribers get a reset, and stay subscribed. */
  async deleteChannel(channel: string): Promise<void> {
    await this.inbox.deleteChannel(this.keysOf(channel));
  }

  /** Ends every subscription. */
  close(): void {
    this.streams.close();
  }

  private keysOf(channel: string): ChannelKeys {
    return new ChannelKeys(this.context, checkName("channel", channel));
  }
}

function userIdOf({ userId }: ReadMarkOptions): string | undefined {
  return userId === undefined ? undefined : checkName("userId", userId);
}
