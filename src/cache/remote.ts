import { setTimeout as pause } from "node:timers/promises";
import type { ModuleContext } from "../redis/context.js";
import {
  checkInteger,
  checkName,
  HOUR_MS,
  MINUTE_MS,
  SECOND_MS,
  warnOfUnknownOptions,
  YEAR_MS,
} from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { type CacheCounts, covers } from "./entry.js";
import { checkKey, checkTags, withJitter } from "./options.js";
import { type Address, pollDelayMs, Store } from "./store.js";
import { isRich, serialize } from "./values.js";

/** What `cache.remote.acquire` takes. */
export interface CacheAcquireOptions {
  /** `invalidateTag` with any of these invalidates the entry, and revokes its lease. */
  tags?: readonly string[];
  /** How long the caller has to load the value. Default 10,000; an hour at most. */
  leaseMs?: number;
  /** How long to wait for another's load. Default 10,000; a minute at most. */
  waitMs?: number;
  /** Ends the wait early. */
  signal?: AbortSignal;
}

/** What `cache.remote.put` takes. */
export interface CachePutOptions {
  /** From `acquire`. */
  lease: string;
  /** How long the value stays fresh. */
  ttlMs: number;
  /** Up to this much is added to `ttlMs` at random. Default 0. */
  jitterMs?: number;
}

/** The cache for clients that run their loader elsewhere. Its keys and tags are apart from the library's. */
export class RemoteCache {
  private readonly store: Store;
  private readonly pauses = new Map<string, Promise<unknown>>();

  /** @internal */
  constructor(
    context: ModuleContext,
    private readonly counts: CacheCounts,
  ) {
    this.store = new Store(context, "remote", 0);
  }

  /** Gives the value, at once or after another's load, or else the lease: then `put` or `release`. */
  async acquire(
    key: string,
    options: CacheAcquireOptions = {},
  ): Promise<{ value: unknown } | { lease: string }> {
    warnOfUnknownOptions("cache.remote.acquire", options, ["tags", "leaseMs", "waitMs", "signal"]);
    const { leaseMs = 10 * SECOND_MS, waitMs = 10 * SECOND_MS, signal } = options;
    const address = addressOf(key, options.tags);
    checkInteger("leaseMs", leaseMs, 1, HOUR_MS);
    checkInteger("waitMs", waitMs, 0, MINUTE_MS);
    const startedAt = performance.now();
    for (let round = 0; ; round++) {
      const answer = await this.valueOrLease(address, leaseMs);
      const isValue = answer !== undefined && "value" in answer;
      if (round === 0) this.counts[isValue ? "hits" : "misses"]++;
      else if (isValue) this.counts.coalesced++;
      if (signal?.aborted && !isValue) {
        if (answer) await this.store.release(address, answer.lease);
        throw new CorralError("CLOSED", "the wait was ended early. Acquire the entry again.");
      }
      if (answer && !isValue) this.counts.loads++;
      if (answer) return answer;

      const waitedMs = performance.now() - startedAt;
      if (waitedMs >= waitMs) {
        throw new CorralError(
          "WAIT_TIMEOUT",
          `another client is still loading after ${waitMs} ms. Try again.`,
        );
      }
      await this.pauseTogether(key, waitedMs);
    }
  }

  /** Stores the value, or rejects with `LEASE_LOST`. Repeating a call that succeeded succeeds. */
  async put(key: string, value: unknown, options: CachePutOptions): Promise<void> {
    warnOfUnknownOptions("cache.remote.put", options, ["lease", "ttlMs", "jitterMs"]);
    const { lease, ttlMs, jitterMs = 0 } = options;
    const address = addressOf(key);
    checkName("lease", lease);
    checkInteger("ttlMs", ttlMs, 1, YEAR_MS);
    checkInteger("jitterMs", jitterMs, 0, YEAR_MS);
    const stored = serialize(value);
    if (isRich(stored)) {
      throw new CorralError(
        "VALUE_NOT_CACHEABLE",
        "clients over HTTP read JSON, so the value must be plain JSON.",
      );
    }
    if (holdsRoundedInteger(value)) {
      throw invalidInput(
        "value",
        "holds a whole number past 2^53, which would come back rounded. Send it as a string",
      );
    }
    if (await this.store.fill(address, lease, stored, withJitter(ttlMs, jitterMs), 0)) return;
    const { fresh } = await this.store.look(address);
    if (fresh?.version === lease && serialize(fresh.value).equals(stored)) return;
    throw new CorralError(
      "LEASE_LOST",
      "the lease ran out, was used or was revoked by an invalidation, so the value was not stored. " +
        "Acquire the entry again.",
    );
  }

  /** Lets a waiter load instead. Does nothing if the lease is lost already. */
  async release(key: string, lease: string): Promise<void> {
    await this.store.release(addressOf(key), checkName("lease", lease));
  }

  /** Looks, without waiting or taking the lease. */
  async get(key: string): Promise<{ value: unknown } | undefined> {
    const { fresh } = await this.store.look(addressOf(key));
    this.counts[fresh ? "hits" : "misses"]++;
    return fresh && { value: fresh.value };
  }

  /** Invalidates the entries, and revokes their leases. */
  invalidate(keys: string | readonly string[]): Promise<void> {
    return this.store.deleteEntries(keys);
  }

  /** `invalidate` for every entry that was acquired with any of the tags. */
  invalidateTag(tags: string | readonly string[]): Promise<void> {
    return this.store.deleteTags(tags);
  }

  private async valueOrLease(
    address: Address,
    leaseMs: number,
  ): Promise<{ value: unknown } | { lease: string } | undefined> {
    const seen = await this.store.look(address);
    if (seen.fresh && covers(seen.fresh.tags, address.tags)) return { value: seen.fresh.value };
    if (seen.lease) return undefined;
    const terms = { leaseMs, keepMs: leaseMs, replaces: seen.version };
    const { isMine, lease, fresh } = await this.store.claim(address, terms);
    if (isMine) return { lease: lease as string };
    return fresh && covers(fresh.tags, address.tags) ? { value: fresh.value } : undefined;
  }

  /** The waiters for one key wake in one tick, and so share one question. */
  private pauseTogether(key: string, waitedMs: number): Promise<unknown> {
    const shared = this.pauses.get(key) ?? pause(pollDelayMs(waitedMs)).then(() => this.pauses.delete(key));
    this.pauses.set(key, shared);
    return shared;
  }
}

/** Other languages write 64-bit ids as JSON numbers. From 1e21 on, a number is taken for a float. */
function holdsRoundedInteger(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;
  if (value === null || typeof value !== "object" || Buffer.isBuffer(value)) return false;
  return Object.values(value).some(holdsRoundedInteger);
}

function addressOf(key: string, tags?: readonly string[]): Address {
  return { key: checkKey("key", key), tags: checkTags(tags) };
}
