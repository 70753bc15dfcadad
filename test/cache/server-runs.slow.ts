import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { gate } from "../support/gate.js";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { startCluster } from "../topology/servers.js";
import { never, options, tagged } from "./support.js";

async function start(config = {}) {
  const server = await startRedis(config);
  const settings = { redis: server.url, prefix: newPrefix(), timeoutMs: 10_000 };
  const kit = openKit(settings);
  const restart = async (kits = [kit]) => {
    await server.restart();
    for (const each of kits)
      await expect.poll(() => each.health(), { timeout: 10_000 }).toMatchObject({ cache: "up" });
  };
  return { server, settings, kit, restart };
}

test("a server that restarts from an old file serves nothing that was invalidated since", async () => {
  const { server, settings, kit, restart } = await start();
  const idle = openKit(settings);
  const keys = ["by key", "by tag", "aged"];
  const lenient = { ...tagged, staleIfErrorMs: 60_000 };
  for (const { cache } of [kit, idle]) await cache.getOrLoadMany(keys, () => [10, 10, 10], lenient);
  const { lease } = await kit.cache.remote.acquire("k");
  await kit.cache.remote.put("k", 10, { lease, ...options });
  await server.call("SAVE");
  await kit.cache.invalidate("by key");
  await kit.cache.invalidateTag("flour");
  await kit.cache.remote.invalidate("k");
  await restart([kit, idle]);
  expect(await server.call("DBSIZE")).toBe(5);

  const newcomer = openKit(settings);
  expect(await newcomer.cache.peek("by key")).toBeUndefined();
  expect(await idle.cache.read("by key", () => 12, tagged)).toMatchObject({ value: 12, outcome: "loaded" });
  expect(await newcomer.cache.getOrLoad("by tag", () => 12, tagged)).toBe(12);
  await expect(kit.cache.getOrLoad("aged", never, lenient)).rejects.toThrow("must not run");
  expect(await kit.cache.remote.acquire("k")).toHaveProperty("lease");
  expect(await kit.cache.getOrLoadMany(["by key", "by tag"], never, tagged)).toEqual([12, 12]);
});

test("a load whose invalidation the server forgot is neither stored nor shared with later reads", async () => {
  const { server, kit, restart } = await start();
  const patient = { ...options, leaseMs: 600_000 };
  const slow = gate<number>();
  const early = kit.cache.read("k", slow.wait, patient);
  await slow.entered;
  await server.call("SAVE");
  await kit.cache.invalidate("k");
  await restart();
  const later = kit.cache.getOrLoad("k", () => 12, patient);
  await expect.poll(() => kit.cache.stats().misses).toBe(2);
  slow.open(10);
  expect(await early).toMatchObject({ value: 10, outcome: "bypass" });
  expect(await later).toBe(12);
});

test("a replica that missed an invalidation and takes over does not serve the old value", async () => {
  const primary = await startRedis({ "repl-diskless-sync-delay": 0 });
  const replica = await startRedis({ replicaof: `127.0.0.1 ${primary.port}` });
  await expect.poll(() => replica.call("INFO", "replication"), { timeout: 10_000 }).toMatch("link_status:up");
  const address = await startProxy(primary.url);
  const kit = openKit({ redis: address.url, timeoutMs: 10_000 });
  await kit.cache.getOrLoad("k", () => 10, options);
  await expect.poll(() => replica.call("DBSIZE"), { timeout: 10_000 }).toBe(1);
  await replica.call("REPLICAOF", "NO", "ONE");
  await kit.cache.invalidate("k");

  address.moveTo(replica.url);
  await primary.kill();
  await expect.poll(() => kit.health(), { timeout: 10_000 }).toMatchObject({ cache: "up" });
  expect(await kit.cache.getOrLoad("k", () => 12, options)).toBe(12);
});

test("a promotion is noticed on a socket that stays open", async () => {
  const { server, kit } = await start();
  await kit.cache.getOrLoad("k", () => 10, options);
  await server.call("REPLICAOF", "127.0.0.1", server.port);
  await server.call("REPLICAOF", "NO", "ONE");
  await expect.poll(() => kit.cache.getOrLoad("k", () => 12, options), { timeout: 5_000 }).toBe(12);
});

test("a new connection to the same server loses nothing", async () => {
  const { server, kit } = await start();
  await kit.cache.getOrLoad("k", () => 10, options);
  await server.call("CLIENT", "KILL", "TYPE", "normal");
  await expect.poll(() => kit.cache.peek("k")).toBe(10);
});

test("without INFO the cache works, and cannot tell that the server restarted", async () => {
  const { server, kit, restart } = await start({ "rename-command": 'INFO ""' });
  await kit.cache.getOrLoad("k", () => 10, options);
  await server.call("SAVE");
  await restart();
  expect(await kit.cache.getOrLoad("k", never, options)).toBe(10);
});

test.skipIf(!hasRelease)("an entry of version 0.1 is dropped by a process that saw the restart", async () => {
  const { server, settings, kit, restart } = await start();
  await openReleasedKit(settings).cache.getOrLoad("k", () => 10, options);
  expect(await kit.cache.peek("k")).toBe(10);
  await server.call("SAVE");
  await restart();
  expect(await kit.cache.getOrLoad("k", () => 12, options)).toBe(12);
});

test("on a Cluster, a master that restarts from an old file loses its own entries alone", async () => {
  const { masters, url } = await startCluster();
  const kit = openKit({ redis: url, timeoutMs: 10_000 });
  const keys = Array.from({ length: 60 }, (_, n) => `k${n}`);
  const read = (price: number) =>
    kit.cache.getOrLoadMany(keys, (missing) => missing.map(() => price), options);
  await read(10);
  const lostCount = await masters[0].call("DBSIZE");
  await masters[0].call("SAVE");
  await masters[0].restart();
  await expect
    .poll(() => masters[0].call("CLUSTER", "INFO"), { timeout: 20_000 })
    .toMatch("cluster_state:ok");
  await expect.poll(() => kit.health(), { timeout: 20_000 }).toMatchObject({ cache: "up" });
  expect(lostCount).toBeGreaterThan(0);
  expect((await read(12)).filter((price) => price === 12)).toHaveLength(lostCount);
  expect((await read(14)).filter((price) => price === 14)).toEqual([]);
});
