import type { Connection } from "../redis/connection.js";
import type { ErrorListener } from "../support/errors.js";
import type { SessionKeys } from "./keys.js";
import { addEntry, destroyOfUser, stateOfEntry } from "./scripts.js";

/** The microsecond of signing in, the session's id, and a random part. */
export const ENTRY_FORM = /^\d{16}:[\w-]{22}:[\w-]+$/;
const STEP = 200;
/** Entries checked at each sign-in. Dead ones then settle near a quarter of a busy index. */
const SAMPLE_SIZE = 4;

export function idInEntry(entry: string): string {
  return entry.split(":")[1] as string;
}

/**
 * Each user's sessions. Every usable session of a user is in here, though on Cluster no script can
 * reach both keys. So signing in takes three steps: mark the session's hash, add the entry, then
 * write the session only if the mark is still there. With two, A would add its entry, B would log out
 * everywhere and find no session yet, and A would then write a session that no index lists.
 * No entry is used twice, so one that was seen dead can be removed at any later time.
 * @internal
 */
export class UserIndex {
  constructor(
    private readonly redis: Connection,
    private readonly keys: SessionKeys,
    private readonly onError: ErrorListener,
  ) {}

  async add(userId: string, entry: string, endsAt: number): Promise<void> {
    const sample = await this.redis.runBatched(
      addEntry,
      [this.keys.user(userId)],
      [entry, endsAt, SAMPLE_SIZE],
    );
    await this.keepLive(userId, sample);
  }

  /** Never fails: a dead entry does no harm, and a later look removes it. */
  async forget(userId: string, entries: string[]): Promise<void> {
    if (entries.length === 0) return;
    await this.redis.command("ZREM", this.keys.user(userId), ...entries).catch(this.onError);
  }

  /** The entries of live sessions, newest first, from the one older than `after`. */
  async *live(userId: string, after?: string): AsyncGenerator<string> {
    for (let from = after; ; ) {
      const entries = await this.range(userId, from ? `(${from}` : "+", "-", "REV");
      yield* await this.keepLive(userId, entries);
      if (entries.length < STEP) return;
      from = entries.at(-1);
    }
  }

  async keepNewest(userId: string, count: number): Promise<void> {
    const entries: string[] = [];
    for await (const entry of this.live(userId)) entries.push(entry);
    await this.end(userId, entries.slice(count));
  }

  /** Tells how many sessions it ended. Those in `keptIds` stay. */
  async endAll(userId: string, keptIds: string[]): Promise<number> {
    let ended = 0;
    for (let from = "-"; ; ) {
      const entries = await this.range(userId, from, "+");
      const others = entries.filter((entry) => !keptIds.includes(idInEntry(entry)));
      ended += await this.end(userId, others);
      if (entries.length < STEP) return ended;
      from = `(${entries.at(-1)}`;
    }
  }

  /** Sessions first and entries second, so that a failure in between leaves none usable and unlisted. */
  private async end(userId: string, entries: string[]): Promise<number> {
    const ended = await Promise.all(
      entries.map((entry) =>
        this.redis.runBatched(destroyOfUser, [this.sessionOf(entry)], [JSON.stringify(userId), entry]),
      ),
    );
    await this.forget(userId, entries);
    return ended.filter(Boolean).length;
  }

  /** Removes the dead among `entries`, and gives the live. */
  private async keepLive(userId: string, entries: string[]): Promise<string[]> {
    const states = await Promise.all(
      entries.map((entry) => this.redis.runBatched(stateOfEntry, [this.sessionOf(entry)], [entry])),
    );
    const dead = entries.filter((_, index) => states[index] === "dead");
    await this.forget(userId, dead);
    return entries.filter((_, index) => states[index] === "live");
  }

  private range(userId: string, from: string, to: string, ...order: string[]): Promise<string[]> {
    return this.redis.command(
      "ZRANGE",
      this.keys.user(userId),
      from,
      to,
      "BYLEX",
      ...order,
      "LIMIT",
      0,
      STEP,
    );
  }

  private sessionOf(entry: string): string {
    return this.keys.session(idInEntry(entry));
  }
}
