import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import { explainFailure } from "../redis/failures.js";
import { parseRecord, type SessionRecord } from "./record.js";
import { readMany, renewMany } from "./scripts.js";

/** With 100 requests in flight, this keeps several batches between Node and Redis, so both stay busy. */
const BATCH_SIZE = 25;

type Reading = SessionRecord | null;

/**
 * The two calls that express-session makes on every request. One that is alone goes at once. While others
 * are under way, those of a tick share a script that does little but loop.
 * @internal
 */
export class ReadsAndRenewals {
  private readonly reads: Batcher<string, Reading | Promise<Reading>>;
  private readonly wideReads: Batcher<string, Promise<Reading>>;
  private readonly renewals: Batcher<string, null>;
  private underWay = 0;

  /** `readCost` is what reading one session adds to a batch. */
  constructor(
    private readonly redis: Connection,
    private readonly readCost: number,
  ) {
    this.reads = redis.batcher((keys) => this.readTogether(keys), BATCH_SIZE);
    this.renewals = redis.batcher((keys) => this.renewTogether(keys), BATCH_SIZE);
    this.wideReads = redis.batcher(async (keys) => {
      const shared = new Map(Array.from(new Set(keys), (key) => [key, this.readAlone(key)]));
      return keys.map((key) => shared.get(key) as Promise<Reading>);
    });
  }

  read(key: string): Promise<Reading> {
    if (!this.isWorthBatching) return this.readAlone(key);
    return this.reads.add(key, 0, this.readCost, key) as Promise<Reading>;
  }

  /** For a session with too many fields for Lua. The callers of a tick share one plain command. */
  async readWide(key: string): Promise<Reading> {
    return this.wideReads.add(key);
  }

  /** Restarts the session's own idle time. */
  renew(key: string): Promise<unknown> {
    return this.isWorthBatching ? this.renewals.add(key, 0, 0, key) : this.renewTogether([key]);
  }

  /** On Cluster, two sessions hardly ever share a slot. */
  private get isWorthBatching(): boolean {
    return this.underWay > 0 && !this.redis.isCluster;
  }

  private async readAlone(key: string): Promise<Reading> {
    this.underWay++;
    try {
      // In lower case, ioredis would make an object of the reply.
      return parseRecord(await this.redis.command("HGETALL", key));
    } finally {
      this.underWay--;
    }
  }

  private async readTogether(keys: string[]): Promise<(Reading | Promise<Reading> | Error)[]> {
    this.underWay++;
    try {
      return (await this.redis.run(readMany, keys, [])).map((reply, index) => {
        if (typeof reply === "string") return parseRecord(reply.split("\n"));
        return reply ? explainFailure(this.redis.role, reply) : this.readWide(keys[index] as string);
      });
    } finally {
      this.underWay--;
    }
  }

  private async renewTogether(keys: string[]): Promise<null[]> {
    this.underWay++;
    try {
      await this.redis.run(renewMany, keys, []);
      return [];
    } finally {
      this.underWay--;
    }
  }
}
