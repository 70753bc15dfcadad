import { EventEmitter } from "node:events";
import type { RedisOptions } from "ioredis";
import type { RedisTarget } from "../redis/client.js";
import type { Connection } from "../redis/connection.js";
import { CorralError } from "../support/errors.js";

/** What node-redis's `createClient` or `createCluster` gives. */
export interface NodeRedisClient {
  /** Only node-redis has it. The client need not be open. */
  readonly isOpen: boolean;
}

interface ClientOptions {
  url?: string;
  socket?: Record<string, unknown>;
  username?: string;
  password?: string;
  database?: number;
  name?: string;
  keyPrefix?: unknown;
  credentialsProvider?: unknown;
}

interface ClusterOptions extends Pick<ClientOptions, "keyPrefix"> {
  rootNodes: ClientOptions[];
  defaults?: ClientOptions;
  nodeAddressMap?: Record<string, { host: string; port: number }>;
}

export function isNodeRedis(client: unknown): client is NodeRedisClient {
  return typeof client === "object" && client !== null && "isOpen" in client;
}

/** The server of a node-redis client, as ioredis options. */
export function targetOf(client: NodeRedisClient): RedisTarget {
  const { options, _options: cluster } = client as { options?: ClientOptions; _options?: ClusterOptions };
  if (options?.keyPrefix || cluster?.keyPrefix)
    throw cannotCopy("has a keyPrefix. Put that at the start of prefix, and pass the server's URL");
  if (cluster?.rootNodes) {
    return {
      nodes: cluster.rootNodes.map(({ url, socket }) => url ?? addressIn(socket)),
      redisOptions: loginIn(cluster.defaults ?? {}),
      natMap: cluster.nodeAddressMap,
    };
  }
  // Only a plain client has the getter, which gives undefined in node-redis 4 if there were no options.
  if (!("options" in client && client instanceof EventEmitter))
    throw cannotCopy("does not show its settings. Pass a URL, such as redis+sentinel://host:26379/mymaster");
  // node-redis has already spread its `url` over the other options.
  return { ...addressIn(options?.socket), ...loginIn(options ?? {}), db: options?.database };
}

/** A program that closes its own client expects to exit, so the copy must not outlive it. */
export function endTogether(client: NodeRedisClient, { client: copy }: Connection): () => void {
  const original = client as unknown as EventEmitter;
  const ending = "masters" in client ? "disconnect" : "end";
  const end = () => copy.disconnect();
  const resume = () => {
    if (copy.status === "end") copy.connect().catch(() => undefined);
  };
  original.on(ending, end).on("connect", resume);
  return () => original.off(ending, end).off("connect", resume);
}

function addressIn({ host = "localhost", port = 6379, path }: ClientOptions["socket"] = {}) {
  return { host, port, ...(path ? { path } : {}) } as { host: string; port: number };
}

function loginIn({
  socket = {},
  username,
  password,
  name,
  credentialsProvider,
}: ClientOptions): RedisOptions {
  // node-redis makes a provider out of a plain login too.
  if (credentialsProvider && !username && !password)
    throw cannotCopy("gets its password from a credentialsProvider. Pass ioredis options with a password");
  const { host, port, path, tls, family, reconnectStrategy, signal, ...tlsOptions } = socket;
  return {
    username,
    password,
    connectionName: name,
    ...(family ? { family: family as number } : {}),
    tls: tls ? tlsOptions : undefined,
  };
}

function cannotCopy(reason: string): CorralError {
  return new CorralError("INVALID_SETTING", `this node-redis client cannot be copied, as it ${reason}.`);
}
