import type { ModuleContext } from "../redis/context.js";
import { ID_FORM } from "../redis/stream/index.js";
import { MAX_JSON_BYTES } from "../support/json.js";
import { decodeCursor, encodeCursor, type Page, type PageOptions, pageSize } from "../support/page.js";
import { channelKeys } from "./keys.js";
import * as scripts from "./scripts.js";

/** A page of the feed ends early once it holds this much. */
const FEED_BYTES = 4 * MAX_JSON_BYTES;

export interface NotificationMessage<Data = unknown> {
  /** Null for a live-only message. */
  id: string | null;
  data: Data;
}

export interface KeptMessage<Data = unknown> extends NotificationMessage<Data> {
  id: string;
}

export interface NotificationFeed<Data = unknown> extends Page<KeptMessage<Data>> {
  /** How many kept messages are newer than the read mark. */
  unread: number;
}

/** Reads what channels have kept. */
export class History {
  constructor(
    private readonly context: ModuleContext,
    private readonly historyMs: number,
  ) {}

  async feed(channel: string, options: PageOptions): Promise<NotificationFeed> {
    const from = options.cursor === undefined ? "+" : decodeCursor(options.cursor, ID_FORM);
    const [entries, next, unread] = await this.context.redis.run(
      scripts.readFeed,
      channelKeys(this.context, channel),
      [this.historyMs, from, pageSize(options), FEED_BYTES],
    );
    return { items: entries.map(toMessage), next: next && encodeCursor(next), unread };
  }

  markRead(channel: string, id: string): Promise<number> {
    const keys = channelKeys(this.context, channel);
    return this.context.redis.runBatched(scripts.markRead, keys, [this.historyMs, id]);
  }
}

function toMessage([id, [, , , data]]: scripts.Entry): KeptMessage {
  return { id, data: JSON.parse(data) };
}
