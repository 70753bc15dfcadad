import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import type { Toolkit } from "../../src/index.js";
import { API_KEY, clientFor, SESSION_SECRET } from "../support/app.js";
import { printed, stopChild } from "../support/child.js";
import { corral, serveEmbedded, tempFolder } from "../support/command.js";
import { startProxy } from "../support/fault-proxy.js";
import { startNode } from "../support/processes.js";
import { newDatabase, startRedis } from "../support/stores.js";
import { floodCache, MB, openPatientKit, startRoles } from "./support.js";

/** The findings that are not ok. A loaded machine can add one on latency. */
async function troubles(kit: Toolkit) {
  const found = (await kit.eviction.diagnose()).filter(
    ({ level, check }) => level !== "ok" && check !== "latency",
  );
  for (const { remedy } of found) expect(remedy).toBeTruthy();
  return found.map(({ role, check, level }) => `${role} ${check} ${level}`);
}

test.each([
  [{}, {}, []],
  [{ "maxmemory-policy": "volatile-ttl" }, {}, ["state policy risk"]],
  [
    { maxmemory: 0 },
    { "maxmemory-policy": "noeviction" },
    ["state headroom warning", "cache policy warning"],
  ],
  [{ appendonly: "no" }, {}, ["state aof risk", "state rdb warning"]],
  [{ appendonly: "no", save: "60 1" }, {}, ["state aof risk"]],
  [
    { appendfsync: "no", "lazyfree-lazy-expire": "no" },
    {},
    ["state aof warning", "state lazyfree-lazy-expire warning"],
  ],
  [{}, { appendonly: "yes", save: "60 1" }, ["cache aof warning", "cache rdb warning"]],
])("state with %j and cache with %j give %j", async (state, cache, expected) => {
  expect(await troubles((await startRoles(state, cache)).kit)).toEqual(expected);
});

test("state that is nearly full is a warning, and full a risk", async () => {
  const { kit, state } = await startRoles();
  await state.call("SETRANGE", "ballast", 19 * MB, "x");
  const { usedMemoryBytes } = (await kit.eviction.status()).state;
  await kit.eviction.set("state", { maxMemoryBytes: Math.round(usedMemoryBytes / 0.9) });
  expect(await troubles(kit)).toEqual(["state headroom warning"]);
  await kit.eviction.set("state", { maxMemoryBytes: 5 * MB, force: true });
  expect(await troubles(kit)).toEqual(["state headroom risk"]);
});

test("a snapshot that failed is a risk", async () => {
  const { kit, state } = await startRoles();
  rmSync(state.dir, { recursive: true });
  await state.call("BGSAVE");
  await expect.poll(() => troubles(kit)).toEqual(["state rdb risk"]);
});

test("a slow link is a warning", async () => {
  const proxy = await startProxy((await startRedis()).url);
  proxy.delay(20);
  const findings = await openPatientKit({ redis: proxy.url }).eviction.diagnose();
  expect(findings.find(({ check }) => check === "latency").level).toBe("warning");
});

test("memory by module is counted in full for few keys, and estimated for many", async () => {
  const { kit, cache } = await startRoles();
  await kit.sessions.create({ userId: "alice" });
  await kit.leaderboard("season").submit("alice", 1);
  await kit.queue("reports").add("x".repeat(100_000));
  const few = await kit.eviction.sampleMemory("state");
  expect(few.sampledKeys).toBe(few.totalKeys);
  expect(few.modules.map(({ module }) => module).sort()).toEqual(["leaderboard", "queue", "session"]);
  expect(few.modules[0].module).toBe("queue");

  await floodCache(kit, 500);
  await cache.call("MSET", ...Array.from({ length: 2_000 }, (_, index) => [`foreign:${index}`, "x"]).flat());
  const many = await kit.eviction.sampleMemory("cache");
  expect(many).toMatchObject({ sampledKeys: 2_000, modules: [{ module: "cache" }, { module: "other" }] });
  // The bounds are 6 standard deviations of the sample away.
  expect(many.modules[0].keys).toBeGreaterThan(360);
  expect(many.modules[0].keys).toBeLessThan(640);
  expect(many.modules[0].bytes / many.modules[0].keys).toBeGreaterThan(10_000);
});

test("a key with a few large values among small ones is measured, not guessed from five", async () => {
  const { state, kit } = await startRoles();
  const fields = Array.from({ length: 900 }, (_, index) => [index, "x".repeat(index < 9 ? MB / 2 : 1)]);
  await state.call("HSET", "uneven", ...fields.flat());
  const [{ bytes }] = (await kit.eviction.sampleMemory("state")).modules;
  expect(bytes).toBeGreaterThan(4.5 * MB);
  expect(bytes).toBeLessThan(6 * MB);
});

test("doctor exits 0 on warnings, and 1 on a risk or a server that is away", async () => {
  const { state, cache } = await startRoles({ "lazyfree-lazy-expire": "no" });
  const env = { REDIS_URL: state.url, CACHE_REDIS_URL: cache.url };
  await openPatientKit({ redis: state.url, prefix: "corral" }).sessions.create({ userId: "alice" });
  const warned = await corral(["doctor"], env);
  expect(warned).toMatchObject({ status: 0, stderr: "" });
  expect(warned.stdout).toMatch(/warning +lazyfree-lazy-expire .*\n +Fix: Set lazyfree-lazy-expire yes/);
  expect(warned.stdout).toMatch(/session +\d/);

  await state.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
  await cache.kill();
  const failed = await corral(["doctor", "--json"], env);
  expect(failed.status).toBe(1);
  const { risks, findings, memory } = JSON.parse(failed.stdout);
  expect(risks).toBe(2);
  expect(findings.filter(({ level }) => level === "risk")).toMatchObject([
    { role: "state", check: "policy" },
    { role: "cache", check: "connection" },
  ]);
  expect(memory).toMatchObject([
    { modules: [{ module: "session" }] },
    { error: expect.stringContaining("away") },
  ]);
});

test("doctor checks the Postgres that DATABASE_URL names", async () => {
  const { state, cache } = await startRoles();
  const DATABASE_URL = `${await newDatabase()}_missing`;
  const { status, stdout } = await corral(["doctor"], {
    REDIS_URL: state.url,
    CACHE_REDIS_URL: cache.url,
    DATABASE_URL,
  });
  expect(status).toBe(1);
  expect(stdout).toMatch(/The database server\n +RISK +connection .*\n +Fix: /);
});

test("a service that finds an evicting policy on state warns, and goes on", async () => {
  const { url } = await startRedis({ "maxmemory-policy": "allkeys-lru" });
  const env = { REDIS_URL: url, DATABASE_URL: await newDatabase(), API_KEYS: API_KEY, SESSION_SECRET };
  const child = startNode("dist/cli/main.js", ["serve"], { PORT: "0", ...env });
  const log = text(child.stderr);
  const [, address] = await printed(child, /ready at (\S+)\n/);
  const api = clientFor(address, { Authorization: `Bearer ${API_KEY}` });
  await api.post("/v1/sessions").send({ userId: "alice" }).expect(201);
  await stopChild(child, "SIGINT");
  expect(await log).toMatch(/"severity":"risk".*allkeys-lru deletes sessions, jobs/);
});

test("an embedded limit forced below the use outlives a restart, shows in doctor, and can be raised", async () => {
  const DATA_DIR = tempFolder();
  const env = { DATABASE_URL: await newDatabase() };
  const first = await serveEmbedded(DATA_DIR, env);
  const kit = openPatientKit({ redis: `redis+unix://${DATA_DIR}/run/state.sock` });
  await kit.connections.state.command("SETRANGE", "ballast", 19 * MB, "x");
  const lower = (force: boolean) =>
    first.api.put("/v1/eviction/state").send({ maxMemoryBytes: 5 * MB, force });
  expect((await lower(false).expect(409)).body.detail).toMatch(/below the 2\d(\.\d)? MB in use/);
  expect((await lower(true).expect(200)).body.persisted).toBe(true);
  await stopChild(first.child, "SIGINT");

  const { api, child } = await serveEmbedded(DATA_DIR, env);
  expect((await api.post("/v1/sessions").send({ userId: "alice" }).expect(503)).body.code).toBe("REDIS_FULL");
  const full = await corral(["doctor"], { DATA_DIR });
  expect(full).toMatchObject({ status: 1, stdout: expect.stringMatching(/RISK +headroom .* of 5 MB/) });
  await api
    .put("/v1/eviction/state")
    .send({ maxMemoryBytes: 64 * MB })
    .expect(200);
  await api.post("/v1/sessions").send({ userId: "alice" }).expect(201);

  await stopChild(child, "SIGINT");
  const stopped = await corral(["doctor"], { DATA_DIR });
  expect(stopped).toMatchObject({ status: 0, stdout: expect.stringContaining("of 64 MB") });
});
