import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { expected, httpCalls, libraryCalls, outcomes, seed } from "../faults/calls.js";
import { ROOT } from "../support/processes.js";
import type { RedisServer } from "../support/redis-server.js";
import { startShop } from "../support/shop.js";
import { openKit } from "../support/stores.js";

const page = readFileSync(join(ROOT, "docs/production.md"), "utf8");
export const ruleIn = (text: string) => /^ACL SETUSER corral ([^`]+)/m.exec(text)[1].trim().split(/\s+/);
export const RULE = ruleIn(page);

/** What the page says to add, in the row that starts with `use`. */
export function addedFor(use: string) {
  const row = page.split("\n").find((line) => line.startsWith(`| ${use}`) && line.includes("`+"));
  return row.replaceAll("\\", "").match(/\+[a-z|]+/g);
}

/** The commands that were refused. ioredis tells each server its version, and does not mind a refusal. */
export async function refusals(servers: RedisServer[]) {
  const entries = (
    await Promise.all(servers.map((server) => server.call("ACL", "LOG")))
  ).flat() as string[][];
  return entries.map((entry) => entry[entry.indexOf("object") + 1]).filter((name) => !/^client\b/.test(name));
}

export async function runEveryModule(servers: RedisServer[], redis: string, added: string[]) {
  for (const server of servers) await server.call("ACL", "SETUSER", "corral", ...RULE, ...added);
  const { kit, url } = await startShop({ kit: openKit({ redis, prefix: "corral", timeoutMs: 10_000 }) });
  const calls = [...libraryCalls(kit), ...httpCalls(url, await seed(url))];
  expect(await outcomes(calls)).toEqual(expected(calls));
  const queue = kit.queue("doubling");
  queue.work(async ({ data }) => 2 * data);
  expect(await queue.waitForResult((await queue.add(21)).id)).toBe(42);
  expect(await refusals(servers)).toEqual([]);
  return kit;
}
