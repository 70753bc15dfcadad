import type { Connection } from "./connection.js";
import { braced } from "./keyspace.js";

/** 16,384 slots make 16 shards. Each more is one more call per tick. It is part of the stored format. */
const SLOTS_PER_SHARD = 1_024;
const SHARDS_ON_CLUSTER = 16;

/**
 * Deals names into groups that each share a Cluster slot, so that one script can serve many names and the
 * keys which they have in common. One server has one shard.
 */
export class Shards<Shard> {
  readonly all: Shard[] = [];

  /** `describe` gets a shard's hash tag, in its braces. */
  constructor(
    private readonly redis: Connection,
    describe: (hashTag: string) => Shard,
  ) {
    const count = redis.isCluster ? SHARDS_ON_CLUSTER : 1;
    // A shard's hash tag is the first number to land in its range of slots, so the shards lie evenly.
    for (let shard = 0; shard < count; shard++) {
      let hashTag = 0;
      while (this.numberOf(String(hashTag)) !== shard) hashTag++;
      this.all.push(describe(`{${hashTag}}`));
    }
  }

  of(name: string): Shard {
    return this.all[this.all.length === 1 ? 0 : this.numberOf(name)] as Shard;
  }

  private numberOf(name: string): number {
    return Math.floor(this.redis.slotOf(braced(name)) / SLOTS_PER_SHARD);
  }
}
