import { checkInteger, checkList, HOUR_MS, SECOND_MS, YEAR_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import type { CacheCodec } from "./values.js";

/** Longer than a name, as keys and tags are built from several. */
const MAX_KEY_LENGTH = 2_048;
export const MAX_TAGS = 64;

/** The limits of one process, given as `createToolkit({ cache })`. */
export interface CacheSettings {
  /** How much this process keeps decoded in memory, counted in stored bytes. Default 32 MB; 0 keeps nothing. */
  maxMemoryBytes?: number;
  /** How many loaders this process runs at once. Default 100. */
  maxLoads?: number;
  /** How long a load may wait for its turn before it rejects with `BUSY`. Default 5,000. */
  loadWaitMs?: number;
}

/** The options of a read that do not depend on the type of the value. */
export interface CacheOptions {
  /** How long the value stays fresh. */
  ttlMs: number;
  /** Up to this much is added to `ttlMs` at random, so that entries do not expire together. Default 0. */
  jitterMs?: number;
  /** A hit this close to expiry reloads the entry in the background. Default 0: off. */
  refreshAheadMs?: number;
  /** `invalidateTag` with any of these invalidates the entry. */
  tags?: readonly string[];
  /** How long undefined or null is cached. Default 5,000, or `ttlMs` if less; 0 does not cache it. */
  notFoundTtlMs?: number;
  /** Serves from memory for this long without asking Redis, and so may be this late. Default 0. */
  maxStaleMs?: number;
  /** If the load fails, serves a value that expired up to this long ago and was not invalidated. Default 0. */
  staleIfErrorMs?: number;
  /** Then the loader's signal aborts, and its readers get `LOAD_TIMEOUT`. Default 30,000. */
  loadTimeoutMs?: number;
  /** How soon another process takes over if this one dies while loading. Default 3,000. */
  leaseMs?: number;
}

/** What a read takes: `CacheOptions`, and those options that depend on the type of the value. */
export interface CacheReadOptions<Value> extends Omit<CacheOptions, "ttlMs"> {
  /**
   * How long the value stays fresh. A function is called once with each value that is loaded, and zero or
   * less stores nothing. It is not asked about undefined or null, which get `notFoundTtlMs`.
   */
  ttlMs: number | ((value: NonNullable<Value>) => number);
  /** For a value that the cache would refuse, such as an instance of a class. Give it on every read of the key. */
  codec?: CacheCodec<NonNullable<Value>>;
  /** @internal Gives undefined, and runs no loader, when Redis grants no lease. */
  loadsOnlyToStore?: boolean;
}

/** What `peek` takes. An entry is seen only if a read with these options would be served by it. */
export type CachePeekOptions<Value> = Pick<CacheReadOptions<Value>, "codec" | "tags">;

/** The options of a read, inside the cache, which does not know the types of its values. */
// biome-ignore lint/suspicious/noExplicitAny: the options both take values and give them
export type AnyReadOptions = CacheReadOptions<any>;

/** Fetches a value from its source. Undefined or null means "not found". */
export type CacheLoader<Value> = (context: { signal: AbortSignal }) => Promise<Value> | Value;

export type Plan = Required<Omit<AnyReadOptions, "codec">> & Pick<AnyReadOptions, "codec">;

/** Refuses an unknown option: with `tag` for `tags`, no invalidation would reach the entry. */
export function withDefaults(options: AnyReadOptions): Plan {
  const { ttlMs } = options;
  const plan = {
    ttlMs,
    jitterMs: options.jitterMs ?? 0,
    refreshAheadMs: options.refreshAheadMs ?? 0,
    tags: [...(options.tags ?? [])],
    notFoundTtlMs:
      options.notFoundTtlMs ?? Math.min(5 * SECOND_MS, typeof ttlMs === "number" ? ttlMs : YEAR_MS),
    maxStaleMs: options.maxStaleMs ?? 0,
    staleIfErrorMs: options.staleIfErrorMs ?? 0,
    loadTimeoutMs: options.loadTimeoutMs ?? 30 * SECOND_MS,
    leaseMs: options.leaseMs ?? 3 * SECOND_MS,
    codec: options.codec,
    loadsOnlyToStore: options.loadsOnlyToStore ?? false,
  };
  for (const name in options)
    if (!(name in plan)) throw invalidInput(name, "is not an option of a cache read");
  return plan;
}

/** How long a value that was just loaded stays fresh. 0 means that it is not to be stored. */
export function lifeOf(value: unknown, { ttlMs, jitterMs, notFoundTtlMs }: Plan): number {
  if (value === undefined || value === null) return notFoundTtlMs;
  const lifeMs = typeof ttlMs === "number" ? ttlMs : ttlMs(value);
  if (typeof lifeMs !== "number" || Number.isNaN(lifeMs)) {
    throw invalidInput("ttlMs", `must give a number of milliseconds, and gave ${String(lifeMs)}`);
  }
  return lifeMs < 1 ? 0 : withJitter(Math.floor(Math.min(lifeMs, YEAR_MS)), jitterMs);
}

export function withJitter(ttlMs: number, jitterMs: number): number {
  return ttlMs + Math.floor(Math.random() * (jitterMs + 1));
}

/** Runs on every hit, so it allocates nothing. */
export function checkLoad(loader: unknown, options: Omit<AnyReadOptions, "tags">): void {
  if (typeof loader !== "function") throw invalidInput("loader", "must be a function");
  checkTiming(options);
  checkCodec(options.codec);
}

export function checkTiming(options: Omit<AnyReadOptions, "tags">): void {
  if (typeof options?.ttlMs !== "function") checkInteger("ttlMs", options?.ttlMs, 1, YEAR_MS);
  checkOptional("jitterMs", options.jitterMs, 0, YEAR_MS);
  checkOptional("refreshAheadMs", options.refreshAheadMs, 0, YEAR_MS);
  checkOptional("notFoundTtlMs", options.notFoundTtlMs, 0, YEAR_MS);
  checkOptional("maxStaleMs", options.maxStaleMs, 0, YEAR_MS);
  checkOptional("staleIfErrorMs", options.staleIfErrorMs, 0, YEAR_MS);
  checkOptional("loadTimeoutMs", options.loadTimeoutMs, 1, HOUR_MS);
  checkOptional("leaseMs", options.leaseMs, 1, HOUR_MS);
}

export function checkCodec(codec: CacheCodec<unknown> | undefined): void {
  if (codec !== undefined && (typeof codec?.encode !== "function" || typeof codec.decode !== "function")) {
    throw invalidInput("codec", "must have the functions encode and decode");
  }
}

function checkOptional(field: string, value: unknown, min: number, max: number): void {
  if (value !== undefined) checkInteger(field, value, min, max);
}

export function checkKey(field: string, key: unknown): string {
  // UTF-8 writes every lone surrogate as U+FFFD, so two such keys would meet.
  if (typeof key !== "string" || key === "" || key.length > MAX_KEY_LENGTH || !key.isWellFormed()) {
    throw invalidInput(field, `must be well-formed text of 1 to ${MAX_KEY_LENGTH} characters`);
  }
  return key;
}

export function checkTags(tags: readonly string[] = []): readonly string[] {
  for (const tag of checkList("tags", tags, MAX_TAGS)) checkKey("tag", tag);
  return tags;
}
