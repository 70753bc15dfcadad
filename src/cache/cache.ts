import type { ModuleContext } from "../redis/context.js";
import { checkInteger, checkList, HOUR_MS, MAX_ITEMS, SECOND_MS } from "../support/checks.js";
import type { CacheCounts, CacheResult } from "./entry.js";
import { Loads } from "./loads.js";
import { type CacheManyLoader, type CacheManyReadOptions, Gathering } from "./many.js";
import {
  type AnyReadOptions,
  type CacheLoader,
  type CacheOptions,
  type CacheReadOptions,
  type CacheSettings,
  checkKey,
  checkLoad,
  checkTags,
  withDefaults,
} from "./options.js";
import { AS_RESULT, AS_VALUE, Reader, type View } from "./reader.js";
import { RemoteCache } from "./remote.js";
import { Store } from "./store.js";

const MAX_WARM_ENTRIES = 100_000;

export interface CacheStats extends CacheCounts {
  loadsInFlight: number;
  /** How much of `maxMemoryBytes` is in use. */
  memoryBytes: number;
}

export interface CacheWarmEntry {
  key: string;
  loader: CacheLoader<unknown>;
  options: CacheOptions;
}

export interface CacheWarmReport {
  /** Entries that are now cached, whether they were loaded or already there. */
  warmed: number;
  /** Entries that were not stored: Redis was away, an invalidation came, or `staleIfErrorMs` hid a failure. */
  skipped: number;
  failed: { key: string; error: unknown }[];
}

/**
 * A miss costs one load across all instances, and a read that begins after an invalidation has
 * returned never gets the old value. Values are shared between readers: objects are frozen, and a
 * Buffer must not be written to.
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

  constructor(context: ModuleContext, settings: CacheSettings = {}) {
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
    const gathering = new Gathering(plans.keys(), loader, this.loads, withDefaults(shared).loadTimeoutMs);
    const reads = new Map<string, Promise<unknown>>();
    for (const [key, plan] of plans) {
      const read = this.reader.read(key, gathering, plan, AS_VALUE);
      reads.set(
        key,
        read.finally(() => gathering.decided(key)),
      );
    }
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
    { concurrency = 4 }: { concurrency?: number } = {},
  ): Promise<CacheWarmReport> {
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
