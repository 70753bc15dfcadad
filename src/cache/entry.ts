import { type CacheCodec, type Content, fitsCodec } from "./values.js";

/** One version of an entry, as this process holds it. Instants are on `performance.now()`. */
export interface Entry extends Content {
  readonly shard: string;
  readonly redisKey: string;
  readonly version: string;
  readonly bytes: number;
  /** Three lists in one order: the tags it was loaded under, their keys, and their tokens at that time. */
  readonly tags: readonly string[];
  readonly tagKeys: readonly string[];
  readonly tokens: readonly string[];
  freshUntil: number;
  /** The most life that it was seen to have left. It stands for a TTL that another process computed. */
  longestLifeMs: number;
  /** When the last question that confirmed it was sent. */
  confirmedAt: number;
  /** Final, since a version or a token that has gone never comes back. */
  isRevoked: boolean;
  /** The last question that it was part of. */
  question: number;
  nextRefreshAt: number;
}

/** An entry can serve a reader only if invalidating any of the reader's tags would reach it. */
export function covers(held: readonly string[], wanted: readonly string[] | undefined): boolean {
  if (wanted === undefined) return true;
  if (!Array.isArray(wanted)) return false;
  for (const tag of wanted) if (!held.includes(tag)) return false;
  return true;
}

/** What a reader needs of an entry, beside its key. */
export interface Needs {
  tags?: readonly string[];
  codec?: CacheCodec<unknown>;
}

export function suits(entry: Entry, { tags, codec }: Needs): boolean {
  return covers(entry.tags, tags) && fitsCodec(entry, codec);
}

/** How a read was served. */
export interface CacheResult<Value> {
  /** The cached value, or the loader's. */
  value: Value;
  /**
   * `hit`: from the cache. `loaded`: this read's loader ran, and the value was stored. `collapsed`: by
   * another read's load, in any process. `bypass`: loaded but not stored. `stale`: by `staleIfErrorMs`.
   */
  outcome: "hit" | "loaded" | "collapsed" | "bypass" | "stale";
  /** How long the value stays fresh. It is 0 for `bypass`, and negative for `stale`. */
  ttlMs: number;
}

/** A result whose reader has yet to open its content. */
export type Served = CacheResult<Content>;

export function servedFrom(entry: Entry, outcome: Served["outcome"]): Served {
  const ttlMs = Math.floor(entry.freshUntil - performance.now());
  return { value: entry, outcome, ttlMs: outcome === "stale" ? ttlMs : Math.max(ttlMs, 0) };
}

/** What has happened in this process since it started. */
export interface CacheCounts {
  /** Reads served from the cache without waiting for a load. */
  hits: number;
  /** All other reads. */
  misses: number;
  /** Runs of a loader, refreshes included, and leases granted to remote clients. */
  loads: number;
  /** Misses that were served by another read's load. */
  coalesced: number;
  /** Loads that were started in the background, ahead of expiry. */
  refreshes: number;
  /** Misses whose value was not stored. */
  bypasses: number;
  /** Misses that were served by `staleIfErrorMs`. */
  staleServed: number;
  /** Runs of a loader that threw or timed out. */
  loadErrors: number;
}
