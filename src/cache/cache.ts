import type { ModuleContext } from "../redis/context.js";
import {
  checkInteger,
  checkList,
  checkOptionNames,
  HOUR_MS,
  MAX_ITEMS,
  SECOND_MS,
  warnOfUnknownOptions,
} from "../support/checks.js";
import type { CacheCounts, CacheResult } from "./entry.js";
import { Loads } from "./loads.js";
import { type CacheManyLoader, type CacheManyReadOptions, LoadBatch } from "./many.js";
import {
  type AnyReadOptions,
  type CacheLoader,
  type CacheOptions,
  type CachePeekOptions,
  type CacheReadOptions,
  type CacheSettings,
  checkCodec,
  checkKey,
  checkLoad,
  checkTags,
  withDefaults,
} from "./options.js";
import { AS_RESULT, AS_VALUE, Reader, type View } from "./reader.js";
import { RemoteCache } from "./remote.js";
import { Store } from "./store.js";

const MAX_WARM_ENTRIES = 100_000;

/** What `cache.stats()` gives. */
export interface CacheStats extends CacheCounts {
  /** How many loaders are running now. */
  loadsInFlight: number;
  /** How much of `maxMemoryBytes` is in use. */
  memoryBytes: number;
}

/** One entry for `cache.warm`: the arguments of a `getOrLoad`. */
export interface CacheWarmEntry {
  /** The entry's key. */
  key: string;
  /** Runs unless the entry is cached. */
  loader: CacheLoader<unknown>;
  /** Those that the entry's readers give. */
  options: CacheOptions;
}

/** What `cache.warm` did. */
export interface CacheWarmReport {
  /** Entries that are now cached, whether they were loaded or already there. */
  warmed: number;
  /** Entries that were not stored: Redis was away, an invalidation came, or `staleIfErrorMs` hid a failure. */
  skipped: number;
  /** Entries whose load failed, each with its error. */
  failed: { key: string; error: unknown }[];
}

/**
 * A miss costs one load across all instances, and a read that begins after an invalidation has
 * returned never gets the old value. Objects and arrays come back frozen. A Buffer that is the whole
 * value is shared between readers, and must not be written to.
 */
export class Cache {
  /** What the routes under `/v1/cache` use. */
  readonly remote: RemoteCache;
  private readonly store: Store;
  private readonly loads: Loads;
  private readonly reader: Reader;
  private readonly counts: CacheCounts = {
    hits: 0,
    misses: 0,
    loads: 0,
    coalesced: 0,
    refreshes: 0,
    bypasses: 0,
    staleServed: 0,
    loadErrors: 0,
  };

  /** @internal */
  constructor(context: ModuleContext, settings: CacheSettings = {}) {
    warnOfUnknownOptions("createToolkit's cache", settings, ["maxMemoryBytes", "maxLoads", "loadWaitMs"]);
    const { maxMemoryBytes = 32 * 1024 * 1024, maxLoads = 100, loadWaitMs = 5 * SECOND_MS } = settings;
    checkInteger("cache.maxMemoryBytes", maxMemoryBytes, 0, Number.MAX_SAFE_INTEGER);
    checkInteger("cache.maxLoads", maxLoads, 1, 1_000_000);
    checkInteger("cache.loadWaitMs", loadWaitMs, 0, HOUR_MS);
    const { counts } = this;
    this.store = new Store(context, "app", maxMemoryBytes);
    this.loads = new Loads(maxLoads, loadWaitMs, counts);
    this.reader = new Reader({ store: this.store, loads: this.loads, counts, onError: context.onError });
    this.remote = new RemoteCache(context, counts);
  }

  /** The cached value, or else the loader's, which is then cached. */
  getOrLoad<Value>(
    key: string,
    loader: CacheLoader<Value>,
    options: CacheReadOptions<Value>,
  ): Promise<Value> {
    return this.readAs(AS_VALUE, key, loader, options) as Promise<Value>;
  }

  /** `getOrLoad`, which also tells how the value was served and how long it stays fresh. */
  read<Value>(
    key: string,
    loader: CacheLoader<Value>,
    options: CacheReadOptions<Value>,
  ): Promise<CacheResult<Value>> {
    return this.readAs(AS_RESULT, key, loader, options) as Promise<CacheResult<Value>>;
  }

  /** The fresh value, or undefined, which it also gives while Redis is away. It never loads, or waits for a load. */
  async peek<Value = unknown>(
    key: string,
    options: CachePeekOptions<Value> = {},
  ): Promise<Value | undefined> {
    checkOptionNames(options, ["codec", "tags"]);
    checkCodec(options.codec);
    checkTags(options.tags);
    return this.reader.peek(checkKey("key", key), options) as Promise<Value | undefined>;
  }

  /** The values of up to 1,000 keys, in their order. The loader is called once, with those that missed. */
  async getOrLoadMany<Value>(
    keys: readonly string[],
    loader: CacheManyLoader<Value>,
    options: CacheManyReadOptions<Value>,
  ): Promise<(Value | undefined)[]> {
    checkLoad(loader, options);
    const { tags, ...shared } = options;
    const plans = new Map<string, AnyReadOptions>();
    for (const key of checkList("keys", keys)) {
      checkKey("key", key);
      plans.set(key, { ...shared, tags: checkTags(typeof tags === "function" ? tags(key) : tags) });
    }
    const batch = new LoadBatch(plans.keys(), loader, this.loads, withDefaults(shared).loadTimeoutMs);
    const readOne = async (key: string, plan: AnyReadOptions) => {
      try {
        return await this.reader.read(key, batch, plan, AS_VALUE);
      } finally {
        batch.decided(key);
      }
    };
    const reads = new Map<string, Promise<unknown>>();
    for (const [key, plan] of plans) reads.set(key, readOne(key, plan));
    return Promise.all(keys.map((key) => reads.get(key) as Promise<Value | undefined>));
  }

  /** Call it after the source has changed. If it rejects, the old value may live on: call it again. */
  invalidate(keys: string | readonly string[]): Promise<void> {
    return this.store.deleteEntries(keys).finally(() => this.reader.distrustMemory());
  }

  /** `invalidate` for every entry that was loaded under any of the tags, in constant time. */
  invalidateTag(tags: string | readonly string[]): Promise<void> {
    return this.store.deleteTags(tags).finally(() => this.reader.distrustMemory());
  }

  /** Invalidates the key and loads it again. The loader must read the source, not return what was written. */
  async writeThrough<Value>(
    key: string,
    loader: CacheLoader<Value>,
    options: CacheReadOptions<Value>,
  ): Promise<Value> {
    await this.invalidate(checkKey("key", key));
    return this.getOrLoad(key, loader, options);
  }

  /** Loads the entries that are not cached, `concurrency` at a time. One that fails does not stop the rest. */
  async warm(
    entries: readonly (Omit<CacheWarmEntry, "options"> & { options: AnyReadOptions })[],
    warmOptions: {
      /** How many entries load at once. Default 4. */
      concurrency?: number;
    } = {},
  ): Promise<CacheWarmReport> {
    warnOfUnknownOptions("cache.warm", warmOptions, ["concurrency"]);
    const { concurrency = 4 } = warmOptions;
    checkInteger("concurrency", concurrency, 1, MAX_ITEMS);
    for (const entry of checkList("entries", entries, MAX_WARM_ENTRIES)) {
      checkKey("key", entry?.key);
      checkLoad(entry.loader, entry.options);
      checkTags(entry.options.tags);
    }
    const report: CacheWarmReport = { warmed: 0, skipped: 0, failed: [] };
    const remaining = entries.values();
    const work = async () => {
      for (const { key, loader, options } of remaining) {
        await this.read(key, loader, options).then(
          ({ outcome }) => report[outcome === "bypass" || outcome === "stale" ? "skipped" : "warmed"]++,
          (error) => report.failed.push({ key, error }),
        );
      }
    };
    await Promise.all(Array.from({ length: concurrency }, work));
    return report;
  }

  /** This process's counters. */
  stats(): CacheStats {
    return { ...this.counts, loadsInFlight: this.loads.inFlight, memoryBytes: this.store.memory.bytes };
  }

  /** Aborts running loaders and frees their leases. Their readers, and all later ones, get `CLOSED`. */
  close(): void {
    this.reader.close();
    this.loads.close();
  }

  private readAs<Answer>(
    view: View<Answer>,
    key: string,
    loader: CacheLoader<unknown>,
    options: AnyReadOptions,
  ): Promise<Answer> {
    try {
      checkLoad(loader, options);
      return this.reader.read(key, loader, options, view);
    } catch (error) {
      return Promise.reject(error);
    }
  }
}
