export { Cache, type CacheStats, type CacheWarmEntry, type CacheWarmReport } from "./cache.js";
export type { CacheResult } from "./entry.js";
export type { CacheManyLoader, CacheManyOptions, CacheManyReadOptions } from "./many.js";
export type {
  CacheLoader,
  CacheOptions,
  CachePeekOptions,
  CacheReadOptions,
  CacheSettings,
} from "./options.js";
export type { CacheAcquireOptions, CachePutOptions, RemoteCache } from "./remote.js";
export type { CacheCodec } from "./values.js";
