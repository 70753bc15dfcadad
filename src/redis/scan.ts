import type { Connection } from "./connection.js";

/** A SCAN pattern for the keys that start with `prefix`. */
export function startingWith(prefix: string): string {
  return `${prefix.replace(/[*?[\]\\]/g, "\\$&")}*`;
}

/** The matching keys of every master, in steps. As with SCAN, a key may come twice. */
export async function* scanKeys(
  redis: Connection,
  pattern: string,
  type: "hash" | "string" | undefined,
  count: number,
): AsyncGenerator<string[]> {
  for (const node of await redis.everyMaster()) {
    const filter = ["MATCH", pattern, "COUNT", count, ...(type ? ["TYPE", type] : [])];
    let cursor = "0";
    do {
      const [next, keys] = await redis.commandOn<[string, string[]]>(node, "SCAN", cursor, ...filter);
      cursor = next;
      yield keys;
    } while (cursor !== "0");
  }
}
