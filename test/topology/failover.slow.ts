import { setTimeout as pause } from "node:timers/promises";
import keySlot from "cluster-key-slot";
import { expect, test } from "vitest";
import { httpCalls, ORDER, outcomes, seed } from "../faults/calls.js";
import { expectEachEffectOnce, keepDoing, placeOrders } from "../faults/load.js";
import { openStream } from "../support/event-stream.js";
import { freePort } from "../support/ports.js";
import { REAL_TIMEOUTS, startService } from "../support/processes.js";
import type { RedisServer } from "../support/redis-server.js";
import { newDatabase, newPrefix, openKit, startRedis } from "../support/stores.js";
import { replicaIsInSync, startCluster, startSentinelGroup } from "./servers.js";

const SLOW = { timeout: 240_000 };
const ELECTION = { timeout: 90_000, interval: 100 };

/**
 * Runs `change` under two instances that take orders, a stream of their messages, and a writer that goes
 * straight to Redis. Checks what must hold, and gives the acknowledged direct writes that were lost.
 */
async function underLoad(redis: string, title: string, change: () => Promise<void>) {
  const env = { KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase(), ...REAL_TIMEOUTS };
  const services = await Promise.all(
    [1, 2].map(() => startService({ ...env, REDIS_URL: redis, CACHE_REDIS_URL: redis })),
  );
  const [{ url, api }] = services;
  const kit = openKit({ redis, prefix: env.KEY_PREFIX });
  const cookie = await seed(url);
  const stream = await openStream(`${url}/v1/notifications/${ORDER.userId}/stream`);
  let turn = 0;
  const orders = placeOrders(() => services[turn++ % 2].url, 250);

  const board = kit.leaderboard("direct", { mode: "add" });
  const acknowledged: { member: string; at: number }[] = [];
  const codes = new Set<string>();
  let sent = 0;
  const stopWriting = keepDoing(1, 5, async () => {
    const member = String(sent++);
    await board.submit(member, 1).then(
      () => acknowledged.push({ member, at: performance.now() }),
      (error) => codes.add(error.code),
    );
  });

  await orders.more(20);
  await change();
  const writesBefore = acknowledged.length;
  await expect.poll(() => acknowledged.length).toBeGreaterThan(writesBefore + 50);
  for (const service of services) {
    // Every order is counted below, so these calls must place none.
    const calls = httpCalls(service.url, cookie).filter(([name]) => !/^HTTP order($|,)/.test(name));
    await expect.poll(() => outcomes(calls)).toSatisfy(allServed);
  }
  await Promise.all([orders.stop(), stopWriting()]);
  expect(orders.failures.filter((failure) => failure !== 503)).toEqual([]);
  for (const code of codes) expect(code).toMatch(/^REDIS_(UNAVAILABLE|NO_REPLY|READ_ONLY)$/);
  await expectEachEffectOnce(kit, api, orders.ids);

  // A message that the old master lost is sent again, and then a reset has told the reader so.
  const heard = () => stream.received().flatMap((data) => data.orderId ?? []);
  await api.post(`/v1/notifications/${ORDER.userId}`).send({ data: "last" }).expect(201);
  await expect.poll(() => stream.received().at(-1)).toBe("last");
  const resets = stream.received().filter((data) => data === "reset").length;
  expect((resets > 0 ? [...new Set(heard())] : heard()).sort()).toEqual(orders.ids.toSorted());

  const kept = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await board.list({ limit: 1_000, cursor });
    expect(page.items.filter(({ score }) => score !== 1)).toEqual([]);
    for (const { member } of page.items) kept.add(member);
    cursor = page.next ?? undefined;
  } while (cursor);
  const lost = acknowledged.filter(({ member }) => !kept.has(member));
  const windowMs = lost.length > 0 ? lost.at(-1).at - lost[0].at : 0;
  const pauseMs = Math.max(...acknowledged.slice(1).map(({ at }, index) => at - acknowledged[index].at));
  console.log(
    `${title}: ${lost.length} of ${acknowledged.length} acknowledged direct writes lost, over ` +
      `${Math.round(windowMs)} ms. Longest pause in writes ${Math.round(pauseMs)} ms. ` +
      `${orders.ids.length} orders, ${resets} resets.`,
  );
  return { lost, resets };
}

const allServed = (seen) => Object.values(seen).every((outcome) => outcome === "ok");

const isPromoted = (replica: RedisServer) =>
  expect.poll(() => replica.call("INFO", "replication"), ELECTION).toContain("role:master");

test.each(["kill", "freeze"])("Sentinel replaces a master after a %s", SLOW, async (fault) => {
  const { master, replica, url } = await startSentinelGroup();
  await underLoad(url, `Sentinel, ${fault}`, async () => {
    await master[fault]();
    await isPromoted(replica);
  });
});

test("Sentinel replaces a master that is cut off from it, and still takes writes", SLOW, async () => {
  const { master, replica, url } = await startSentinelGroup();
  const { lost, resets } = await underLoad(url, "Sentinel, partition", async () => {
    await master.call("ACL", "DELUSER", "peer");
    await isPromoted(replica);
    // Until the Sentinels announce the new master, writes still go to the old one.
    await expect.poll(() => replica.call("INFO", "commandstats"), ELECTION).toContain("cmdstat_evalsha");
  });
  // So the orders' effects were lost too, and it was the outbox that brought them back.
  expect(lost.length).toBeGreaterThan(0);
  expect(resets).toBeGreaterThan(0);
});

test("a Cluster replaces a master that was killed", SLOW, async () => {
  const config = { "cluster-node-timeout": 2_000, "repl-diskless-sync-delay": 0 };
  const { masters, firstBusPort, url } = await startCluster(() => config);
  const master = await ownerOf(masters, "{direct}");
  const replica = await startRedis({ ...config, "cluster-enabled": "yes", "cluster-port": await freePort() });
  await replica.call("CLUSTER", "MEET", "127.0.0.1", masters[0].port, firstBusPort);
  const masterId = String(await master.call("CLUSTER", "MYID"));
  await expect.poll(() => replica.call("CLUSTER", "REPLICATE", masterId)).toBe("OK");
  await replicaIsInSync(replica);
  for (const each of masters) await expect.poll(() => each.call("CLUSTER", "NODES")).toContain("slave");
  await underLoad(url, "Cluster, kill", async () => {
    await master.kill();
    await isPromoted(replica);
  });
});

test("a Cluster reshard loses nothing", SLOW, async () => {
  const { masters, url } = await startCluster();
  const { lost, resets } = await underLoad(url, "Cluster, reshard", async () => {
    const slots = await Promise.all(masters.map(slotsInUse));
    expect(slots.flat().length).toBeGreaterThan(5);
    for (const [index, from] of masters.entries()) {
      for (const slot of slots[index]) await moveSlot(slot, from, masters[(index + 1) % 3], masters);
    }
  });
  expect({ lost, resets }).toEqual({ lost: [], resets: 0 });
});

async function ownerOf(masters: RedisServer[], key: string) {
  return Promise.any(masters.map((master) => master.call("EXISTS", key).then(() => master)));
}

async function slotsInUse(master: RedisServer) {
  const keys = (await master.call("KEYS", "*")) as string[];
  return [...new Set(keys.map(keySlot))];
}

/** As redis-cli reshards, but slowly, so that calls meet a slot whose keys are on both nodes. */
async function moveSlot(slot: number, from: RedisServer, to: RedisServer, all: RedisServer[]) {
  const [fromId, toId] = (await Promise.all(
    [from, to].map((node) => node.call("CLUSTER", "MYID")),
  )) as string[];
  await to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", fromId);
  await from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
  for (let count = 1; ; count *= 10) {
    const keys = (await from.call("CLUSTER", "GETKEYSINSLOT", slot, count)) as string[];
    if (keys.length === 0) break;
    await from.call("MIGRATE", "127.0.0.1", to.port, "", 0, 10_000, "KEYS", ...keys);
    await pause(100);
  }
  for (const node of new Set([to, from, ...all])) await node.call("CLUSTER", "SETSLOT", slot, "NODE", toId);
}
