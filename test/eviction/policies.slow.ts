import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import type { EvictionPolicy, Toolkit } from "../../src/index.js";
import { keysMatching, startRedis } from "../support/stores.js";
import { floodCache, MB, openPatientKit, startRoles } from "./support.js";

const COUNT = 50;
const LIMIT = 4 * MB;
/** Of 10 KB each: several times the limit. */
const FLOOD = 1_200;
/** LRU ages keys in whole seconds, by a clock that the server reads ten times a second. */
const LRU_STEP_MS = 1_200;

/** Stores sessions, jobs and scores. Gives a function that counts how many of each are left. */
async function storeState(kit: Toolkit) {
  const names = Array.from({ length: COUNT }, (_, index) => `user${index}`);
  const sessions = await Promise.all(names.map((userId) => kit.sessions.create({ userId })));
  const jobs = await Promise.all(names.map((name) => kit.queue(name).add(name)));
  await Promise.all(names.map((name) => kit.leaderboard(name).submit(name, 1)));
  const count = async (reads: Promise<unknown>[]) => (await Promise.all(reads)).filter(Boolean).length;
  return async () => ({
    sessions: await count(sessions.map(({ id }) => kit.sessions.get(id))),
    jobs: await count(jobs.map(({ id }, index) => kit.queue(names[index]).getJob(id))),
    scores: await count(names.map((name) => kit.leaderboard(name).count())),
  });
}

/** Floods the cache of one server that also holds state. */
async function floodOneServer(policy: EvictionPolicy) {
  const kit = openPatientKit({ redis: (await startRedis()).url });
  await kit.eviction.set("state", { policy, maxMemoryBytes: LIMIT, force: true });
  const countLeft = await storeState(kit);
  if (policy.endsWith("lru")) await pause(LRU_STEP_MS);
  await floodCache(kit, FLOOD);
  return { kit, left: await countLeft(), status: (await kit.eviction.status()).state };
}

test("noeviction on one server keeps everything, and refuses a login", async () => {
  const { kit, left, status } = await floodOneServer("noeviction");
  expect(left).toEqual({ sessions: COUNT, jobs: COUNT, scores: COUNT });
  expect(status.evictedKeys).toBe(0);
  expect(status.warnings).toContainEqual(expect.stringContaining("writes are refused"));
  // Freed client buffers can leave a little room, which the first logins take.
  const logInMany = async () => {
    for (let login = 0; login < 200; login++) {
      await kit.sessions.create({ userId: `late${login}`, data: { cart: "x".repeat(10_000) } });
    }
  };
  await expect(logInMany()).rejects.toThrow(/^REDIS_FULL/);
});

test("volatile-lru on one server loses sessions, and keeps jobs and all-time scores", async () => {
  const { left, status } = await floodOneServer("volatile-lru");
  expect(left.sessions).toBeLessThan(COUNT / 2);
  expect(left).toMatchObject({ jobs: COUNT, scores: COUNT });
  expect(status.warnings).toContainEqual(expect.stringContaining("Keys evicted"));
});

test.each(["allkeys-lru", "allkeys-random"] as const)("%s on one server loses all three", async (policy) => {
  const { left, status } = await floodOneServer(policy);
  for (const count of Object.values(left)) expect(count).toBeLessThan(COUNT / 2);
  expect(status.evictedKeys).toBeGreaterThan(FLOOD / 2);
});

test("with a server for each role, a cache flood costs no session, job or score", async () => {
  const { kit } = await startRoles(
    { maxmemory: 2 * LIMIT },
    { maxmemory: 0, "maxmemory-policy": "noeviction" },
  );
  await kit.eviction.set("cache", { policy: "allkeys-lru", maxMemoryBytes: LIMIT });
  const countLeft = await storeState(kit);
  await floodCache(kit, FLOOD);

  expect(await countLeft()).toEqual({ sessions: COUNT, jobs: COUNT, scores: COUNT });
  await kit.sessions.create({ userId: "late" });
  const { state, cache } = await kit.eviction.status();
  expect(state).toMatchObject({ evictedKeys: 0, warnings: [] });
  expect(cache.evictedKeys).toBeGreaterThan(FLOOD / 2);
  expect(cache.usedMemoryBytes).toBeLessThan(1.1 * LIMIT);
  expect(cache.warnings).toEqual([]);
});

test("allkeys-lru keeps the entries that were read lately, and allkeys-random does not care", async () => {
  const keptOfRead = async (policy: EvictionPolicy) => {
    const { kit } = await startRoles({}, { "maxmemory-policy": policy, "maxmemory-samples": 10 });
    await floodCache(kit, 800);
    await pause(LRU_STEP_MS);
    await floodCache(kit, 60);
    await kit.eviction.set("cache", { maxMemoryBytes: LIMIT, force: true });
    await expect
      .poll(async () => (await kit.eviction.status()).cache.usedMemoryBytes)
      .toBeLessThan(1.1 * LIMIT);
    const kept = await keysMatching(kit.connections.cache, "*flood:*");
    return kept.filter((key) => Number(/flood:(\d+)/.exec(key)[1]) < 60).length;
  };
  const [lru, random] = await Promise.all([keptOfRead("allkeys-lru"), keptOfRead("allkeys-random")]);
  expect(lru).toBeGreaterThan(54);
  expect(random).toBeLessThan(42);
});
