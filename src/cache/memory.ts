import { LRUCache } from "lru-cache";
import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import type { Entry } from "./entry.js";
import { ID_LENGTH, revalidate } from "./scripts.js";
import type { ServerRuns } from "./server-runs.js";

/** Roughly what an entry costs beside its value and its keys. */
const OVERHEAD_BYTES = 300;
/** Half the usual batch, so that 64 readers already keep Node and Redis busy at the same time. */
const READS_PER_QUESTION = 32;

/** Decoded values in this process. Redis is asked whether one still stands, and need not send it again. */
export class Memory {
  private readonly entries: LRUCache<string, Entry> | undefined;
  private readonly questions: Batcher<Entry, boolean>;
  private questionCount = 0;

  constructor(
    private readonly redis: Connection,
    private readonly runs: ServerRuns,
    maxBytes: number,
  ) {
    if (maxBytes > 0) this.entries = new LRUCache({ maxSize: maxBytes, sizeCalculation: sizeOf });
    this.questions = redis.batcher((entries) => this.ask(entries), READS_PER_QUESTION);
  }

  get bytes(): number {
    return this.entries?.calculatedSize ?? 0;
  }

  get(key: string): Entry | undefined {
    return this.entries?.get(key);
  }

  set(key: string, entry: Entry | undefined): void {
    if (entry) this.entries?.set(key, entry);
    else this.entries?.delete(key);
  }

  clear(): void {
    this.entries?.clear();
  }

  /** Whether its version and tokens stand, by a question that is sent after this call. */
  confirm(entry: Entry): Promise<boolean> {
    return this.questions.add(entry, entry.shard);
  }

  private async ask(entries: Entry[]): Promise<boolean[]> {
    const question = ++this.questionCount;
    const asked: Entry[] = [];
    const keys: string[] = [];
    for (const entry of entries) {
      if (entry.question === question) continue;
      entry.question = question;
      asked.push(entry);
      keys.push(entry.redisKey);
    }
    const tagPlaces = new Map<string, number>();
    for (const entry of asked) {
      for (const key of entry.tagKeys) if (!tagPlaces.has(key)) tagPlaces.set(key, keys.push(key) - 1);
    }

    const sentAt = performance.now();
    const { shard } = entries[0] as Entry;
    const [found, run] = await this.runs.attribute(shard, this.redis.run(revalidate, keys, [asked.length]));
    const holds = (place: number | undefined, id: string | undefined) =>
      found.startsWith(id as string, (place as number) * ID_LENGTH);
    asked.forEach((entry, place) => {
      const stands =
        holds(place, entry.version) &&
        run.made(entry.version) &&
        entry.tagKeys.every((key, index) => holds(tagPlaces.get(key), entry.tokens[index]));
      if (stands) entry.confirmedAt = sentAt;
      else entry.isRevoked = true;
    });
    return entries.map((entry) => !entry.isRevoked);
  }
}

function sizeOf(entry: Entry): number {
  return entry.tagKeys.reduce(
    (bytes, key) => bytes + 2 * key.length,
    OVERHEAD_BYTES + entry.bytes + 2 * entry.redisKey.length,
  );
}
