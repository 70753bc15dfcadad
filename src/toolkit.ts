import { ApiKeyStore } from "./api-keys/index.js";
import { Cache, type CacheSettings } from "./cache/index.js";
import { Eviction } from "./eviction/index.js";
import { Followers } from "./followers/index.js";
import { Leaderboards } from "./leaderboard/index.js";
import { Locks } from "./lock/index.js";
import { type NotificationSettings, Notifications } from "./notifications/index.js";
import { type Flows, Queues } from "./queue/index.js";
import { Limiters } from "./rate-limit/index.js";
import type { RedisTarget } from "./redis/client.js";
import { Connection, DEFAULT_TIMEOUT_MS } from "./redis/connection.js";
import type { ModuleContext } from "./redis/context.js";
import type { Role } from "./redis/failures.js";
import { healthOf, type ServerHealth } from "./redis/health.js";
import { checkPrefix, keyspaceOf, type ModuleName } from "./redis/keyspace.js";
import { Subscriber } from "./redis/subscriber.js";
import { type SessionSettings, Sessions } from "./sessions/index.js";
import { checkInteger, MINUTE_MS, warnOfUnknownOptions } from "./support/checks.js";
import type { ErrorListener } from "./support/errors.js";
import { warnOfErrors } from "./support/warnings.js";

/** What `createToolkit` takes. */
export interface ToolkitOptions {
  /** The state server: sessions, boards, limits, queues and notifications. Run it with `noeviction`. */
  redis: RedisTarget;
  /** The cache server. Run it with `allkeys-lru`. Without it, the cache shares the state server. */
  cacheRedis?: RedisTarget;
  /** Starts every key and channel. Default `corral`. */
  prefix?: string;
  /** How long Redis may stay silent before it counts as away. Default 750. */
  timeoutMs?: number;
  /** Receives the errors of background work, such as an early refresh. By default they are process warnings. */
  onError?: ErrorListener;
  /** What the cache may use in this process: memory, and loads at once. */
  cache?: CacheSettings;
  /** How long sessions last, how large they may be, and where they hold their user's id. */
  sessions?: SessionSettings;
  /** How much history a channel keeps, and the limits on streams. */
  notifications?: NotificationSettings;
}

const OPTION_NAMES = [
  "redis",
  "cacheRedis",
  "prefix",
  "timeoutMs",
  "onError",
  "cache",
  "sessions",
  "notifications",
] satisfies (keyof ToolkitOptions)[];

/** Every module, on shared connections. Make one for each process. */
export interface Toolkit {
  /** Keeps the results of slow work, and loads each once across instances. */
  cache: Cache;
  /** One board, by name. The first submit stores its options. */
  leaderboard: Leaderboards["get"];
  /** Defines, lists and deletes boards. */
  leaderboards: Leaderboards;
  /** Starts, reads and ends login sessions. */
  sessions: Sessions;
  /** A rate limiter with these options, or without any, the one that is stored under this name. */
  limiter: Limiters["get"];
  /** Stores, lists and deletes limiters' definitions. */
  limiters: Limiters;
  /** A job queue. Any name is one, empty until used. The options are defaults for its adds. */
  queue: Queues["get"];
  /** Lists the queues, keeps their schedules, and imports from BullMQ. */
  queues: Queues;
  /** Trees of jobs, in which a parent runs after its children. */
  flows: Flows;
  /** Publishes to channels, subscribes to them, and reads their history. */
  notifications: Notifications;
  /** Records who follows which topic. */
  followers: Followers;
  /** A lock or semaphore that every instance shares. */
  lock: Locks["get"];
  /** Lists the locks that are held. */
  locks: Locks;
  /** Reads and changes each server's eviction policy and memory limit. */
  eviction: Eviction;
  /**
   * For the service and `corral keys`.
   * @internal
   */
  apiKeys: ApiKeyStore;
  /** One object in both roles when there is no `cacheRedis`. */
  connections: Record<Role, Connection>;
  /** Whether each role's server can serve now. A full or read-only one is `up`: see `healthDetails`. */
  health(): Promise<Record<Role, "up" | "down">>;
  /** As `health`, and also whether each server is full, read-only or misconfigured, with what to do. */
  healthDetails(): Promise<Record<Role, ServerHealth>>;
  /** Drains workers, ends subscriptions and disconnects. A client that was passed in stays open. */
  close(): Promise<void>;
}

/** Connects in the background. Calls made before the first connection wait for it, up to `timeoutMs`. */
export function createToolkit(options: ToolkitOptions): Toolkit {
  const { redis, cacheRedis, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  warnOfUnknownOptions("createToolkit", options, OPTION_NAMES);
  checkInteger("timeoutMs", timeoutMs, 1, MINUTE_MS);
  const state = new Connection(redis, "state", timeoutMs);
  let cache = state;
  try {
    if (cacheRedis !== undefined && cacheRedis !== redis)
      cache = new Connection(cacheRedis, "cache", timeoutMs);
    return assemble({ state, cache }, options);
  } catch (error) {
    // A bad option must not leave sockets that keep the process alive.
    void state.close();
    void cache.close();
    throw error;
  }
}

function assemble(connections: Record<Role, Connection>, options: ToolkitOptions): Toolkit {
  const { prefix = "corral", onError = warnOfErrors() } = options;
  checkPrefix(prefix);
  // The cache and the limiters carry on without Redis, and would hide a wrong password for good.
  for (const connection of new Set(Object.values(connections))) connection.on("misconfigured", onError);
  const subscriber = new Subscriber(connections.state, onError);
  const contextOf = (module: ModuleName): ModuleContext => ({
    ...keyspaceOf(module, prefix, connections.state.database),
    redis: module === "cache" ? connections.cache : connections.state,
    subscriber,
    onError,
  });

  const cache = new Cache(contextOf("cache"), options.cache);
  const leaderboards: Leaderboards = new Leaderboards(
    contextOf("leaderboard"),
    (queue, data, idempotencyKey) => queues.get(queue).add(data, { idempotencyKey }),
  );
  const locks = new Locks(contextOf("lock"));
  const limiters = new Limiters(contextOf("limiter"));
  const queues = new Queues(contextOf("queue"), () => leaderboards.keepPeriodEnds());
  const notifications = new Notifications(contextOf("notifications"), options.notifications);
  const healthDetails = async () => {
    const [state, cache] = await Promise.all([healthOf(connections.state), healthOf(connections.cache)]);
    return { state, cache };
  };

  return {
    cache,
    leaderboard: leaderboards.get.bind(leaderboards),
    leaderboards,
    sessions: new Sessions(contextOf("session"), options.sessions),
    limiter: limiters.get.bind(limiters),
    limiters,
    queue: queues.get.bind(queues),
    queues,
    flows: queues.flows,
    notifications,
    followers: new Followers(contextOf("followers")),
    lock: locks.get.bind(locks),
    locks,
    eviction: new Eviction(connections, prefix),
    apiKeys: new ApiKeyStore(contextOf("apiKeys")),
    connections,
    async health() {
      const { state, cache } = await healthDetails();
      return { state: state.status, cache: cache.status };
    },
    healthDetails,
    async close() {
      // Workers go first: a job that is still running may use every other module.
      await Promise.all([leaderboards.close(), queues.close()]);
      await locks.close();
      notifications.close();
      cache.close();
      subscriber.close();
      await Promise.all([connections.state.close(), connections.cache.close()]);
    },
  };
}
