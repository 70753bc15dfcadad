import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { EVICTION_POLICIES } from "../../src/index.js";
import { startApp } from "../support/app.js";
import { startProxy } from "../support/fault-proxy.js";
import { openKit, startRedis } from "../support/stores.js";
import { MB, openPatientKit, SOUND_STATE, settingsOf, startRoles } from "./support.js";

/** Those that every supported server has. */
const POLICIES = EVICTION_POLICIES.filter((policy) => !policy.endsWith("-lrm"));

test("status shows each role's own server, and sound ones have no warning", async () => {
  const { kit, state } = await startRoles({}, { maxmemory: "32mb" });
  const { api } = await startApp({ kit });
  const { body } = await api.get("/v1/eviction").expect(200);
  const calm = { evictedKeys: 0, warnings: [], shared: false };
  expect(body.state).toMatchObject({ policy: "noeviction", maxMemoryBytes: 64 * MB, ...calm });
  expect(body.cache).toMatchObject({ policy: "allkeys-lru", maxMemoryBytes: 32 * MB, ...calm });
  expect(body.state.nodes).toMatchObject([{ address: `127.0.0.1:${state.port}`, replica: false }]);

  await state.call("SETRANGE", "ballast", 8 * MB, "x");
  expect((await kit.eviction.status()).state.usedMemoryBytes).toBeGreaterThan(8 * MB);
});

test("the cache takes every policy, and a setting that is left out stays", async () => {
  const { kit, state, cache } = await startRoles();
  const { api } = await startApp({ kit });
  for (const policy of POLICIES) {
    const { body } = await api.put("/v1/eviction/cache").send({ policy }).expect(200);
    expect(body).toMatchObject({ policy, maxMemoryBytes: 64 * MB, persisted: true, partial: false });
    expect(await settingsOf(cache)).toEqual({ policy, maxMemoryBytes: 64 * MB });
  }
  await api
    .put("/v1/eviction/cache")
    .send({ maxMemoryBytes: 16 * MB })
    .expect(200);
  expect(await settingsOf(cache)).toEqual({ policy: POLICIES.at(-1), maxMemoryBytes: 16 * MB });
  expect(await settingsOf(state)).toEqual({ policy: "noeviction", maxMemoryBytes: 64 * MB });
});

test("a policy that only newer servers have is set, or refused with the limit untouched", async () => {
  const { kit, cache } = await startRoles();
  const known = await cache.call("CONFIG", "SET", "maxmemory-policy", "volatile-lrm").catch(() => false);
  const outcome = await kit.eviction
    .set("cache", { policy: "allkeys-lrm", maxMemoryBytes: 16 * MB })
    .catch((error) => error);
  expect(outcome).toMatchObject(known ? { policy: "allkeys-lrm" } : { code: "CONFIG_REFUSED" });
  expect((await settingsOf(cache)).maxMemoryBytes).toBe(known ? 16 * MB : 64 * MB);
});

test("every evicting policy on state needs force, and names what is at risk", async () => {
  const { kit, state } = await startRoles();
  const { api } = await startApp({ kit });
  for (const policy of EVICTION_POLICIES.filter((each) => each !== "noeviction")) {
    const { body } = await api.put("/v1/eviction/state").send({ policy }).expect(409);
    expect(body.code).toBe("EVICTION_RISK");
    expect(body.detail).toMatch(policy.startsWith("allkeys") ? /sessions, jobs, .*leaderboards/ : /sessions/);
  }
  expect((await settingsOf(state)).policy).toBe("noeviction");

  const { body } = await api
    .put("/v1/eviction/state")
    .send({ policy: "volatile-lru", force: true })
    .expect(200);
  expect(body.warnings).toEqual([expect.stringMatching(/volatile-lru deletes sessions/)]);
  // A limit is what sets an evicting policy to work.
  await api
    .put("/v1/eviction/state")
    .send({ maxMemoryBytes: 32 * MB })
    .expect(409);
  await api.put("/v1/eviction/state").send({ policy: "noeviction" }).expect(200);
});

test("a limit below the memory in use is refused for either role, showing the use", async () => {
  const servers = await startRoles();
  for (const role of ["state", "cache"] as const) {
    await servers[role].call("SETRANGE", "ballast", 19 * MB, "x");
    const error = await servers.kit.eviction.set(role, { maxMemoryBytes: 5 * MB }).catch((error) => error);
    expect(error.code).toBe("EVICTION_RISK");
    expect(error.detail).toMatch(/5 MB is below the 2\d(\.\d)? MB in use/);
    expect(error.facts.usedMemoryBytes).toBeGreaterThan(19 * MB);
    expect((await settingsOf(servers[role])).maxMemoryBytes).toBe(64 * MB);
  }
});

test("an LRU policy with no memory limit warns that it does nothing", async () => {
  const { kit } = await startRoles();
  const { warnings } = await kit.eviction.set("cache", { policy: "allkeys-lru", maxMemoryBytes: 0 });
  expect(warnings).toEqual([expect.stringContaining("allkeys-lru does nothing")]);
});

test("the reply says whether a change outlives a restart, and status shows the true value", async () => {
  const { kit, cache } = await startRoles();
  const policy = async () => (await kit.eviction.status()).cache.policy;
  expect((await kit.eviction.set("cache", { policy: "allkeys-lfu" })).persisted).toBe(true);
  await cache.restart();
  await expect.poll(policy).toBe("allkeys-lfu");

  await cache.call("ACL", "SETUSER", "default", "-config|rewrite");
  const unsaved = await kit.eviction.set("cache", { policy: "allkeys-random" });
  expect(unsaved).toMatchObject({ policy: "allkeys-random", persisted: false, partial: false });
  expect(unsaved.warnings).toEqual([expect.stringContaining("a restart undoes it")]);
  await cache.restart();
  await expect.poll(policy).toBe("allkeys-lfu");
});

test("a server that cannot write its configuration file says so", async () => {
  const { kit, cache } = await startRoles();
  rmSync(cache.dir, { recursive: true });
  const { changes } = await kit.eviction.set("cache", { policy: "allkeys-lfu" });
  expect(changes).toMatchObject([
    { applied: true, persisted: false, reason: expect.stringContaining("Rewriting config file") },
  ]);
});

test("one server in both roles is recognised, whatever the URLs", async () => {
  const server = await startRedis({ ...SOUND_STATE, unixsocket: "redis.sock" });
  const proxy = await startProxy(server.url);
  for (const cacheRedis of [
    undefined,
    `${server.url}/3`,
    proxy.url,
    `redis+unix://${server.dir}/redis.sock`,
  ]) {
    const { eviction } = openPatientKit({ redis: server.url, cacheRedis });
    const both = { shared: true, warnings: [expect.stringContaining("both state and cache")] };
    expect(await eviction.status()).toMatchObject({ state: both, cache: both });
    await expect(eviction.set("cache", { policy: "allkeys-lru" })).rejects.toThrow(/also holds the state/);
  }
  expect((await settingsOf(server)).policy).toBe("noeviction");
});

test("while state is out of reach, an evicting cache needs force: it may be the same server", async () => {
  const server = await startRedis(SOUND_STATE);
  const proxy = await startProxy(server.url);
  const kit = openPatientKit({ redis: proxy.url, cacheRedis: server.url });
  await kit.health();
  proxy.cut();
  await expect(kit.eviction.set("cache", { policy: "allkeys-lru" })).rejects.toThrow(
    /may be this same server/,
  );
  expect((await settingsOf(server)).policy).toBe("noeviction");
});

test.each([
  ["disabled", { "rename-command": 'CONFIG ""' }, /disabled or renamed/],
  ["renamed", { "rename-command": "CONFIG SETTINGS" }, /disabled or renamed/],
  ["forbidden", { user: "default on nopass ~* &* +@all -config" }, /ACL rules/],
])("with CONFIG %s, status and checks work, and a change says why it cannot", async (_, config, reason) => {
  const { kit } = await startRoles({}, config);
  const { api } = await startApp({ kit });
  const { body: status } = await api.get("/v1/eviction").expect(200);
  expect(status.cache).toMatchObject({ policy: "allkeys-lru", maxMemoryBytes: 64 * MB, warnings: [] });
  const { body } = await api.put("/v1/eviction/cache").send({ policy: "allkeys-lfu" }).expect(409);
  expect(body).toMatchObject({ code: "CONFIG_REFUSED", detail: expect.stringMatching(reason) });
  const findings = (await kit.eviction.diagnose()).filter(({ role }) => role === "cache");
  expect(findings).toContainEqual(expect.objectContaining({ check: "config", level: "warning" }));
  expect(findings.map(({ check }) => check)).not.toContain("rdb");
});

test("a server that forbids INFO has no figures, and is not changed blind", async () => {
  const { kit, cache } = await startRoles();
  await kit.health();
  await cache.call("ACL", "SETUSER", "default", "-info");
  const status = await kit.eviction.status();
  expect(status.cache).toMatchObject({ policy: null, warnings: [expect.stringContaining("+info")] });
  await expect(kit.eviction.set("cache", { policy: "allkeys-lfu" })).rejects.toThrow(/^REDIS_DENIED/);
});

test("a role that is away does not hide the other, and both away is 503", async () => {
  const { kit, state, cache } = await startRoles();
  const { api } = await startApp({ kit });
  await kit.health();
  await cache.kill();
  const { body } = await api.get("/v1/eviction").expect(200);
  expect(body.state.policy).toBe("noeviction");
  expect(body.cache).toMatchObject({ policy: null, usedMemoryBytes: null, evictedKeys: null });
  expect(body.cache.warnings).toEqual([expect.stringContaining("does not answer")]);
  await api.put("/v1/eviction/cache").send({ policy: "allkeys-lfu" }).expect(503);
  await state.kill();
  await api.get("/v1/eviction").expect(503);
});

test("a change whose reply is lost says that it may have landed", async () => {
  const { state, cache } = await startRoles();
  const proxy = await startProxy(cache.url);
  const kit = openPatientKit({ redis: state.url, cacheRedis: proxy.url });
  void proxy.swallowReply(/maxmemory-policy/);
  await expect(kit.eviction.set("cache", { policy: "allkeys-lfu" })).rejects.toThrow(/^REDIS_NO_REPLY/);
  expect((await settingsOf(cache)).policy).toBe("allkeys-lfu");
});

test("bad input is refused, and changes nothing", async () => {
  const { kit, cache } = await startRoles();
  const { api } = await startApp({ kit });
  const bodies = [
    {},
    { force: true },
    { policy: "lru" },
    { maxMemoryBytes: -1 },
    { maxMemoryBytes: 1.5 },
    { maxMemoryBytes: "1gb" },
    { maxMemoryBytes: 1e30 },
    { maxMemoryBytes: 1, force: "false" },
    { policy: "allkeys-lfu", maxmemory: 5 },
  ];
  for (const body of bodies) {
    await api.put("/v1/eviction/cache").send(body).expect(400);
    await expect(kit.eviction.set("cache", body as never)).rejects.toThrow(/^INVALID_INPUT/);
  }
  await api.put("/v1/eviction/both").send({ policy: "noeviction" }).expect(400);
  await expect(kit.eviction.set("both" as never, { policy: "noeviction" })).rejects.toThrow(/role must be/);
  expect(await settingsOf(cache)).toEqual({ policy: "allkeys-lru", maxMemoryBytes: 64 * MB });
});

test("a closed toolkit rejects", async () => {
  const kit = openKit();
  await kit.close();
  await expect(kit.eviction.status()).rejects.toThrow(/^CLOSED/);
  await expect(kit.eviction.diagnose()).rejects.toThrow(/^CLOSED/);
});

test.each([1.05, 1.5])("a state limit of %d times its small use is taken, with a warning", async (factor) => {
  const { eviction } = (await startRoles()).kit;
  const { usedMemoryBytes } = (await eviction.status()).state;
  const maxMemoryBytes = Math.round(usedMemoryBytes * factor) + 200_000;
  const { warnings } = await eviction.set("state", { maxMemoryBytes });
  expect(warnings).toEqual([expect.stringMatching(/leaves only .* writes are refused/)]);
});

test("status lists exactly the policies that the server takes, and another is refused in words", async () => {
  const { eviction } = openPatientKit({ redis: (await startRedis()).url });
  const { policies } = (await eviction.status()).state;
  for (const policy of EVICTION_POLICIES) {
    const change = eviction.set("cache", { policy, force: true });
    if (policies.includes(policy)) expect((await change).policy).toBe(policy);
    else
      await expect(change).rejects.toThrow(
        /^CONFIG_REFUSED: the server was not changed: its version has no such/,
      );
  }
});
