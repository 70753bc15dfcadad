import type { Connection } from "../redis/connection.js";
import type { Role } from "../redis/failures.js";
import { CorralError, hasCode } from "../support/errors.js";
import { type Node, Topology } from "./topology.js";

/** What a node says of itself. All of it comes from INFO, which hosted servers allow and CONFIG they do not. */
export interface Reading {
  node: Node;
  /** The same for one process, by whatever URL it is reached. */
  identity: string;
  policy: string;
  maxMemoryBytes: number;
  usedMemoryBytes: number;
  evictedKeys: number;
  info: Record<string, string | undefined>;
}

export interface Unread {
  node: Node;
  error: CorralError;
}

/** A role's nodes at one moment. */
export interface Survey {
  role: Role;
  readings: Reading[];
  unread: Unread[];
  /** A server of this role has the other role too. */
  shared: boolean;
}

/** Reads every node of both roles. The nodes take calls until `work` settles. */
export async function withSurveys<Result>(
  connections: Record<Role, Connection>,
  work: (surveys: Record<Role, Survey>) => Result | Promise<Result>,
): Promise<Result> {
  const oneConnection = connections.state === connections.cache;
  const topologies = [...new Set([connections.state, connections.cache])].map((each) => new Topology(each));
  try {
    const [state, cache = state] = (await Promise.all(topologies.map(readAll))) as [Nodes, Nodes?];
    const stateServers = new Set(state.readings.map(({ identity }) => identity));
    const shared = oneConnection || cache.readings.some(({ identity }) => stateServers.has(identity));
    return await work({
      state: { role: "state", ...state, shared },
      cache: { role: "cache", ...cache, shared },
    });
  } finally {
    for (const topology of topologies) topology.close();
  }
}

export function holdsState({ role, shared }: Survey): boolean {
  return role === "state" || shared;
}

export function mastersOf<Item extends { node: Node }>(items: Item[]): Item[] {
  return items.filter(({ node }) => !node.replica);
}

/** The share of its limit that a node uses, or 0 if it has none. */
export function fullness({ usedMemoryBytes, maxMemoryBytes }: Reading): number {
  return maxMemoryBytes === 0 ? 0 : usedMemoryBytes / maxMemoryBytes;
}

export function isAway({ code }: CorralError): boolean {
  return code === "REDIS_UNAVAILABLE" || code === "REDIS_NO_REPLY";
}

/** Whether the server answers, but has INFO renamed, forbidden or cut down. */
export function hidesInfo(error: CorralError): boolean {
  return /unknown command .info|NOPERM.*'info'|names no eviction policy/i.test(refusalOf(error));
}

/** "the state server", "the cache server", or "the server" where one has both roles. */
export function nameOf({ role, shared }: Survey): string {
  return shared ? "the server" : `the ${role} server`;
}

/** Redis's own words for a refusal, without the arguments that it echoes. */
export function refusalOf(error: CorralError): string {
  const { message } = error.cause instanceof Error ? error.cause : { message: error.detail };
  return message.replace(/\.$/, "");
}

type Nodes = Pick<Survey, "readings" | "unread">;

async function readAll(topology: Topology): Promise<Nodes> {
  return readNodes(await topology.nodes());
}

export async function readNodes(nodes: Node[]): Promise<Nodes> {
  const all = await Promise.all(
    nodes.map((node) =>
      read(node).catch((error): Unread => {
        if (hasCode(error, "CLOSED")) throw error;
        return { node, error };
      }),
    ),
  );
  return { readings: all.filter((each) => "info" in each), unread: all.filter((each) => "error" in each) };
}

async function read(node: Node): Promise<Reading> {
  const lines = (await node.call<string>("INFO")).matchAll(/^(\w+):(.*)$/gm);
  const info: Reading["info"] = Object.fromEntries([...lines].map(([, name, value]) => [name, value]));
  if (!info.maxmemory_policy) throw new CorralError("REDIS_ERROR", "its INFO names no eviction policy.");
  return {
    node,
    identity: info.run_id ?? node.address,
    policy: info.maxmemory_policy,
    maxMemoryBytes: Number(info.maxmemory ?? 0),
    // Redis leaves its AOF and replica buffers out when it compares use with the limit.
    usedMemoryBytes: Number(info.used_memory ?? 0) - Number(info.mem_not_counted_for_evict ?? 0),
    evictedKeys: Number(info.evicted_keys ?? 0),
    info,
  };
}
