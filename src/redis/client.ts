import { Cluster, type ClusterOptions, Redis, type RedisOptions } from "ioredis";
import { CorralError } from "../support/errors.js";
import { type ClusterAddress, parseRedisUrl } from "./address.js";
import { isFromReplica } from "./failures.js";
import { NamingSentinelConnector } from "./sentinel-connector.js";
import { nameClusterNodes, withServerName } from "./server-names.js";

export type Client = Redis | Cluster;

/** A URL, ioredis options, a Cluster's seed nodes with options, or an ioredis client to copy. */
export type RedisTarget = string | RedisOptions | ClusterAddress | Client;

export function isClient(target: RedisTarget): target is Client {
  return typeof (target as Client).duplicate === "function";
}

export function isCluster(client: Client): client is Cluster {
  return client.isCluster;
}

export const MAX_RECONNECT_DELAY_MS = 500;
const JITTER_MS = 100;

export function reconnectDelayMs(attempt: number): number {
  return Math.min(attempt * 50, MAX_RECONNECT_DELAY_MS - JITTER_MS) + Math.random() * JITTER_MS;
}

/** Calls wait for the first attempt, so it starts at once, unless the last socket was itself short-lived. */
function reconnectStrategy(): (attempt: number) => number {
  let lastAt = Number.NEGATIVE_INFINITY;
  return (attempt) => {
    const livedMs = performance.now() - lastAt;
    lastAt = performance.now();
    return attempt === 1 && livedMs > MAX_RECONNECT_DELAY_MS ? 0 : reconnectDelayMs(attempt);
  };
}

/** A second socket to a client's server, which connects when told to and ends at its first failure. */
export function openSideClient(like: Redis): Redis {
  const client = like.duplicate({
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: null,
    sentinelRetryStrategy: () => null,
  });
  return client.on("error", () => undefined);
}

/**
 * Opens a client that fails fast and never sends a command twice. A caller's client is copied, not
 * used: on ioredis's defaults a command waits 73 s for a dead server, and runs again if its reply is lost.
 */
export function openClient(target: RedisTarget, timeoutMs: number): Client {
  const client = createClient(target, timeoutMs);
  if (isCluster(client)) {
    nameClusterNodes(client);
    client.on("+node", allowHiddenInfo).on("+node", (node: Redis) => passOnSocketErrors(node, client));
  } else {
    allowHiddenInfo(client);
  }
  return client;
}

/** ioredis asks for a Cluster's slots on a copy of a node, and reports its failure only as a closed connection. */
function passOnSocketErrors(node: Redis, cluster: Cluster): void {
  const passOn = (error: Error) => cluster.emit("socketError", error);
  const duplicate = node.duplicate.bind(node) as (override?: RedisOptions) => Redis;
  node.duplicate = ((override?: RedisOptions) =>
    duplicate(override).on("error", passOn)) as Redis["duplicate"];
  node.on("error", passOn);
}

/**
 * ioredis waits for a server to finish loading by asking for INFO, and never connects if that is renamed.
 * Here a server that hides INFO counts as loaded, and refuses commands by itself if it is not.
 */
function allowHiddenInfo(client: Redis): void {
  const info = client.info.bind(client) as (...args: unknown[]) => Promise<string>;
  const isHidden = ({ name, message }: Error) =>
    name === "ReplyError" && /^(ERR|NOPERM) (?!max number)/.test(message);
  client.info = ((...args: unknown[]) => {
    const [done] = args;
    if (client.status !== "connect" || typeof done !== "function") return info(...args);
    return info((error: Error | null, text: string) =>
      error && isHidden(error) ? done(null, "") : done(error, text),
    );
  }) as Redis["info"];
}

function createClient(target: RedisTarget, timeoutMs: number): Client {
  if (!target || (typeof target !== "string" && typeof target !== "object")) {
    throw new CorralError("INVALID_SETTING", "redis must be a URL, ioredis options or an ioredis client.");
  }
  const address = typeof target === "string" ? parseRedisUrl(target) : target;
  // First, since a node-redis client has `duplicate` too.
  if ("isOpen" in address) {
    throw new CorralError("INVALID_SETTING", "that is a node-redis client. Pass an ioredis client or a URL.");
  }
  if (isClient(address)) {
    return isCluster(address)
      ? address.duplicate([], clusterSettings(address.options, timeoutMs))
      : address.duplicate(serverSettings(address.options, timeoutMs));
  }
  return "nodes" in address
    ? new Cluster(address.nodes, clusterSettings(address, timeoutMs))
    : new Redis(serverSettings(address, timeoutMs));
}

function socketSettings(options: RedisOptions, timeoutMs: number) {
  const resp3Replies = options.replyMapping === "resp3";
  if (options.keyPrefix || options.stringNumbers || resp3Replies) {
    throw new CorralError(
      "INVALID_SETTING",
      "the ioredis options keyPrefix, stringNumbers and replyMapping: 'resp3' change keys or replies. " +
        "Leave them out, and use Corral's prefix option.",
    );
  }
  return {
    ...options,
    protocol: 2,
    replyMapping: "legacy",
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    autoResubscribe: false,
    enableAutoPipelining: false,
    // The answer 2 would send the command again. A demoted primary is left by connection.ts, at no call's cost.
    reconnectOnError: (error) => Boolean(options.reconnectOnError?.(error)) && !isFromReplica(error),
    connectTimeout: 2 * timeoutMs,
    disconnectTimeout: 100,
    maxLoadingRetryTime: 250,
    // These two read the clock, so a busy event loop trips them. watchdog.ts does their job.
    commandTimeout: undefined,
    socketTimeout: undefined,
  } satisfies RedisOptions;
}

function serverSettings(options: RedisOptions, timeoutMs: number) {
  const sentinel: RedisOptions = {
    failoverDetector: true,
    sentinelCommandTimeout: timeoutMs,
    sentinelRetryStrategy: reconnectDelayMs,
    sentinelReconnectStrategy: reconnectDelayMs,
    Connector: options.Connector ?? NamingSentinelConnector,
  };
  const single: RedisOptions = {
    tls: options.tls && !options.path ? withServerName(options.tls, options.host) : options.tls,
  };
  return {
    ...socketSettings(options, timeoutMs),
    lazyConnect: false,
    enableOfflineQueue: false,
    retryStrategy: reconnectStrategy(),
    ...(options.sentinels ? sentinel : single),
    replyMapping: "legacy",
  } satisfies RedisOptions;
}

function clusterSettings(options: ClusterOptions, timeoutMs: number) {
  return {
    // ioredis turns the seeds' names into addresses, which their certificates do not list.
    ...(options.redisOptions?.tls && { dnsLookup: (name, done) => done(null, name) }),
    ...options,
    redisOptions: socketSettings({ keyPrefix: options.keyPrefix, ...options.redisOptions }, timeoutMs),
    lazyConnect: false,
    // Nodes connect on first use, and without this a second command is refused while they do.
    enableOfflineQueue: true,
    enableAutoPipelining: false,
    scaleReads: "master",
    clusterRetryStrategy: reconnectStrategy(),
    retryDelayOnFailover: 0,
    retryDelayOnClusterDown: 0,
    retryDelayOnTryAgain: 40,
    slotsRefreshInterval: 1_000,
    slotsRefreshTimeout: timeoutMs,
  } satisfies ClusterOptions;
}
