/** Every policy that some server has. The `lrm` pair, least recently modified, needs Redis 8.6. */
export const EVICTION_POLICIES = [
  "noeviction",
  "allkeys-lru",
  "allkeys-lfu",
  "allkeys-lrm",
  "allkeys-random",
  "volatile-lru",
  "volatile-lfu",
  "volatile-lrm",
  "volatile-random",
  "volatile-ttl",
] as const;

/** What a server does at its memory limit: refuse writes (`noeviction`), or delete some keys. */
export type EvictionPolicy = (typeof EVICTION_POLICIES)[number];

/** The policies that servers of all these versions have. Valkey gives its `redis_version` as 7.2. */
export function policiesOf(redisVersions: string[]): EvictionPolicy[] {
  const haveLrm = redisVersions.every(
    (version) => version.localeCompare("8.6", "en", { numeric: true }) >= 0,
  );
  return EVICTION_POLICIES.filter((policy) => haveLrm || !policy.endsWith("-lrm"));
}

export function evicts(policy: string): boolean {
  return policy !== "noeviction";
}

/** What an evicting policy would take from a server that holds state. */
export function stateAtRisk(policy: string): string {
  return policy.startsWith("volatile-")
    ? "sessions, rate-limit counters, periodic leaderboards, notification history and idempotency keys"
    : "sessions, jobs, locks, leaderboards, rate-limit counters, notifications, followers and API keys";
}

/** Leaves time to act before writes are refused. */
const NEARLY_FULL = 0.8;
/** One job or message may take 1 MB, and twice that while it is being written. */
const LEAST_FREE_BYTES = 4 * 1024 * 1024;

export function hasRoom(usedMemoryBytes: number, maxMemoryBytes: number): boolean {
  return (
    usedMemoryBytes / maxMemoryBytes < NEARLY_FULL && maxMemoryBytes - usedMemoryBytes >= LEAST_FREE_BYTES
  );
}

const UNITS = ["bytes", "KB", "MB", "GB", "TB"];

/** In powers of 1,024, as redis.conf reads `mb`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1_024 ** power).toFixed(1))} ${UNITS[power]}`;
}
