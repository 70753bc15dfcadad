import type { Page } from "../api/client.js";
import type { CacheStats, EvictionStatus, JobState, Queue } from "../api/types.js";
import { record } from "../history.js";
import { recordActivity } from "../queue-activity.js";
import { type Load, useLoad } from "./use-load.js";

export const MAX_CHARTED_QUEUES = 100;

export type Role = "state" | "cache";

/** Each is read on its own, so a key with one of the three scopes still gets that chart. */
export interface Vitals {
  cache: Load<CacheStats>;
  queues: Load<Page<Queue>>;
  memory: Load<Record<Role, EvictionStatus>>;
}

export function jobsIn(state: JobState, queues: Queue[]): number {
  return queues.reduce((sum, { counts }) => sum + counts[state], 0);
}

function recordQueues({ items }: Page<Queue>): void {
  const states = ["waiting", "delayed", "active", "dead"] as const;
  record("depth", Object.fromEntries(states.map((state) => [state, jobsIn(state, items)])));
  recordActivity(items);
  for (const queue of items) recordActivity([queue], queue.name);
}

export function useVitals(): Vitals {
  return {
    cache: useLoad("v1/cache/stats", {
      onData: ({ hits, misses, loads, coalesced }) => record("cache", { hits, misses, loads, coalesced }),
    }),
    queues: useLoad(`v1/queues?limit=${MAX_CHARTED_QUEUES}`, { onData: recordQueues }),
    memory: useLoad("v1/eviction", {
      onData: ({ state, cache }) =>
        record("memory", { state: state.usedMemoryBytes, cache: cache.usedMemoryBytes }),
    }),
  };
}
