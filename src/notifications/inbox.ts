import type { Connection } from "../redis/connection.js";
import { ID_FORM, isLater, timeOf } from "../redis/stream/ids.js";
import { MAX_READ_ENTRIES } from "../redis/stream/lua.js";
import { keepDigits } from "../support/exact-numbers.js";
import type { FairQueue } from "../support/fair-queue.js";
import { MAX_JSON_BYTES } from "../support/json.js";
import { decodeCursor, encodeCursor, type Page, type PageOptions, pageSize } from "../support/page.js";
import type { ChannelKeys } from "./keys.js";
import * as scripts from "./scripts.js";
import type { NotificationSettings } from "./settings.js";

/** A page of the feed ends early once it holds this much. */
const FEED_BYTES = 4 * MAX_JSON_BYTES;

/** Whose read mark counts. */
export interface ReadMarkOptions {
  /** On a channel that users share, each has a read mark of their own. Default: the channel's own mark. */
  userId?: string;
}

/** Which page of a feed to read, and for whom. */
export interface HistoryOptions extends PageOptions, ReadMarkOptions {}

/** A kept message, as an inbox shows it. */
export interface NotificationItem<Data = unknown> {
  /** Pass it to `markRead` or `deleteMessage`, or as `after`. */
  id: string;
  /** What was published. */
  data: Data;
  /** When it was published, by Redis's clock, in ISO 8601. */
  createdAt: string;
  /** Whether the read mark covers it. */
  read: boolean;
}

/** A page of a channel's kept messages, newest first. */
export interface NotificationFeed<Data = unknown> extends Page<NotificationItem<Data>> {
  /** How many kept messages are newer than the read mark. */
  unread: number;
}

/** Reads, marks and deletes what channels have kept. Each script may load a message of 1 MB, so each takes its turn. */
export class Inbox {
  constructor(
    private readonly redis: Connection,
    private readonly turns: FairQueue,
    private readonly settings: Required<NotificationSettings>,
  ) {}

  /** A long page is read in several short scripts, and other calls pass between them. */
  async feed(channel: ChannelKeys, options: HistoryOptions): Promise<NotificationFeed> {
    const { userId = channel.name, cursor } = options;
    const limit = pageSize(options);
    const feed: NotificationFeed = { items: [], next: null, unread: 0 };
    let from: string | null = cursor === undefined ? "+" : decodeCursor(cursor, ID_FORM);
    let bytes = 0;
    while (from !== null && feed.items.length < limit && bytes < FEED_BYTES) {
      const [entries, next, unread, mark] = await this.readPart(
        channel,
        userId,
        from,
        limit - feed.items.length,
      );
      for (const [id, [, , , json]] of entries) {
        const item = { id, data: JSON.parse(json), createdAt: timeOf(id), read: !isLater(id, mark) };
        feed.items.push(keepDigits(item, "data", json));
        bytes += Buffer.byteLength(json);
      }
      feed.unread = unread;
      from = next;
    }
    return { ...feed, next: from && encodeCursor(from) };
  }

  markRead(channel: ChannelKeys, id: string, userId = channel.name): Promise<number> {
    return this.turns.run(userId, () =>
      this.redis.run(scripts.markRead, channel.inbox(userId), [
        this.settings.historyMs,
        id,
        channel.changes,
        userId,
      ]),
    );
  }

  async deleteMessage(channel: ChannelKeys, id: string): Promise<boolean> {
    const { historyMs, historyLength } = this.settings;
    const run = () =>
      this.redis.run(scripts.deleteMessage, channel.inbox(), [historyMs, historyLength, id, channel.changes]);
    return (await this.turns.run(channel.name, run)) === 1;
  }

  async deleteChannel(channel: ChannelKeys): Promise<void> {
    await this.redis.run(scripts.deleteChannel, channel.inbox(), [channel.changes]);
  }

  private readPart(channel: ChannelKeys, userId: string, from: string, wanted: number) {
    const count = Math.min(wanted, MAX_READ_ENTRIES);
    return this.turns.run(userId, () =>
      this.redis.run(scripts.readFeed, channel.inbox(userId), [this.settings.historyMs, from, count]),
    );
  }
}
