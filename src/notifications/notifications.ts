import type { ModuleContext } from "../redis/context.js";
import { MISMATCH } from "../redis/idempotency.js";
import {
  checkId,
  checkSubscribeOptions,
  oncePerEntry,
  Streams,
  type SubscribeOptions,
  type Subscription,
} from "../redis/stream/index.js";
import { checkName, checkOptionNames } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { fingerprint, idempotencyMismatch } from "../support/idempotency.js";
import { toJson } from "../support/json.js";
import type { PageOptions } from "../support/page.js";
import { History, type NotificationFeed, type NotificationMessage } from "./history.js";
import { channelKeys, pubSubChannel, receiptKey } from "./keys.js";
import * as scripts from "./scripts.js";
import { type NotificationSettings, resolveSettings } from "./settings.js";

const toMessage = oncePerEntry(({ id, json }) => ({ id, data: JSON.parse(json) }));

export interface PublishOptions {
  /** For 24 hours, a repeat with this key on this channel sends nothing and gets the first id. */
  idempotencyKey?: string;
  /** Reaches only those who listen now. The message gets no id and is not kept. */
  liveOnly?: boolean;
}

/** Messages to named channels: heard live on every instance, and kept a while for those who were away. */
export class Notifications {
  readonly settings: Readonly<Required<NotificationSettings>>;
  private readonly kept: History;
  private readonly streams: Streams;

  constructor(
    private readonly context: ModuleContext,
    settings: NotificationSettings = {},
  ) {
    this.settings = resolveSettings(settings);
    this.kept = new History(context, this.settings.historyMs);
    this.streams = new Streams(context, {
      keepMs: this.settings.historyMs,
      checkEveryMs: this.settings.checkEveryMs,
    });
  }

  /** `data` is any JSON value of up to 1 MB. The id is null for a live-only message. */
  async publish(
    channel: string,
    data: unknown,
    options: PublishOptions = {},
  ): Promise<{ id: string | null }> {
    checkOptionNames(options, ["idempotencyKey", "liveOnly"]);
    const { idempotencyKey, liveOnly = false } = options;
    if (typeof liveOnly !== "boolean") throw invalidInput("liveOnly", "must be true or false");
    const keys: string[] = channelKeys(this.context, checkName("channel", channel));
    const json = toJson("data", data);
    let request = "";
    if (idempotencyKey !== undefined) {
      keys.push(receiptKey(this.context, channel, checkName("idempotencyKey", idempotencyKey)));
      request = fingerprint([data, liveOnly]);
    }
    const id = await this.context.redis.runBatched(scripts.publish, keys, [
      this.settings.historyMs,
      liveOnly ? 0 : this.settings.historyLength,
      pubSubChannel(this.context, channel),
      json,
      request,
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
    options: SubscribeOptions = {},
  ): Promise<Subscription> {
    checkName("channel", channel);
    if (typeof onMessage !== "function") throw invalidInput("onMessage", "must be a function");
    checkSubscribeOptions(options);
    const [entries, marks] = channelKeys(this.context, channel);
    const address = { entries, marks, channel: pubSubChannel(this.context, channel) };
    return this.streams.subscribe(address, (entry) => onMessage(toMessage(entry)), options);
  }

  /** The kept messages, newest first, and how many are unread. */
  async history<Data = unknown>(channel: string, options: PageOptions = {}): Promise<NotificationFeed<Data>> {
    return (await this.kept.feed(checkName("channel", channel), options)) as NotificationFeed<Data>;
  }

  /** Marks everything up to and including `id` as read. The mark never moves back. */
  async markRead(channel: string, id: string): Promise<{ unread: number }> {
    return { unread: await this.kept.markRead(checkName("channel", channel), checkId("id", id)) };
  }

  /** Ends every subscription. */
  close(): void {
    this.streams.close();
  }
}
