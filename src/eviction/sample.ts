import type { Role } from "../redis/failures.js";
import { mastersOf, type Survey } from "./survey.js";
import type { Node } from "./topology.js";

/** For each master. */
const SAMPLE_KEYS = 2_000;
/** Small enough that other calls on the connection do not wait long behind one step. */
const STEP_KEYS = 200;
/** Of one key. From Redis's default of 5, a few large jobs make a queue seem larger than the server. */
const SAMPLE_ELEMENTS = 1_000;

/** The memory that one module's keys take. */
export interface ModuleMemory {
  /** The word after the prefix, such as `session`, or `other` for keys outside the prefix. */
  module: string;
  /** How many keys it has. */
  keys: number;
  /** Their size, without the server's own overhead. */
  bytes: number;
}

/** What `sampleMemory` found. */
export interface MemorySample {
  /** Which server was measured. */
  role: Role;
  /** The keys in its database, on all masters. */
  totalKeys: number;
  /** Below `totalKeys`, the figures are estimates. */
  sampledKeys: number;
  /** Largest first. */
  modules: ModuleMemory[];
}

/** Measures some keys of each master, and scales them up to all its keys. */
export async function sampleMemory({ role, readings }: Survey, prefix: string): Promise<MemorySample> {
  const samples = await Promise.all(mastersOf(readings).map(({ node }) => sampleNode(node)));
  const totals = new Map<string, ModuleMemory>();
  for (const { totalKeys, sizes } of samples) {
    const weight = totalKeys / sizes.length;
    for (const { key, bytes } of sizes) {
      const module =
        (key.startsWith(prefix) && /^:v\d+:([a-zA-Z-]+)/.exec(key.slice(prefix.length))?.[1]) || "other";
      const total = totals.get(module) ?? { module, keys: 0, bytes: 0 };
      totals.set(module, { module, keys: total.keys + weight, bytes: total.bytes + weight * bytes });
    }
  }
  return {
    role,
    totalKeys: samples.reduce((sum, { totalKeys }) => sum + totalKeys, 0),
    sampledKeys: samples.reduce((sum, { sizes }) => sum + sizes.length, 0),
    modules: [...totals.values()]
      .map(({ module, keys, bytes }) => ({ module, keys: Math.round(keys), bytes: Math.round(bytes) }))
      .sort((a, b) => b.bytes - a.bytes),
  };
}

async function sampleNode(node: Node) {
  const totalKeys = await node.call<number>("DBSIZE");
  const keys = await (totalKeys <= SAMPLE_KEYS ? everyKey(node) : randomKeys(node));
  const sizes: { key: string; bytes: number }[] = [];
  for (let start = 0; start < keys.length; start += STEP_KEYS) {
    const step = keys.slice(start, start + STEP_KEYS).map(async (key) => ({
      key,
      bytes: (await node.call<number | null>("MEMORY", "USAGE", key, "SAMPLES", SAMPLE_ELEMENTS)) ?? 0,
    }));
    sizes.push(...(await Promise.all(step)));
  }
  return { totalKeys, sizes };
}

async function everyKey(node: Node): Promise<string[]> {
  const keys = new Set<string>();
  let cursor = "0";
  do {
    const [next, found] = await node.call<[string, string[]]>("SCAN", cursor, "COUNT", STEP_KEYS);
    for (const key of found) keys.add(key);
    cursor = next;
  } while (cursor !== "0" && keys.size < SAMPLE_KEYS);
  return [...keys];
}

/** The start of a SCAN would be no fair sample: newer Cluster nodes scan slot by slot. */
async function randomKeys(node: Node): Promise<string[]> {
  const keys: (string | null)[] = [];
  while (keys.length < SAMPLE_KEYS) {
    const step = Array.from({ length: STEP_KEYS }, () => node.call<string | null>("RANDOMKEY"));
    keys.push(...(await Promise.all(step)));
  }
  return keys.filter((key) => key !== null);
}
