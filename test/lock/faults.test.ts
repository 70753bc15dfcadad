import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";
import { aborted, patient, startAlone, waiting } from "./support.js";

const statOf = async (server, pattern: RegExp) => pattern.exec(await server.call("INFO", "all"))[1];

test("200 waiters share one connection, and send nothing while they wait", async () => {
  const { server, kit, direct } = await startAlone();
  const held = await direct.lock("door").acquire(patient);
  const runs = Array.from({ length: 200 }, () => kit.lock("door").run(() => 1, patient));
  await waiting(direct.lock("door"), 200);
  await expect.poll(() => statOf(server, /pubsub_channels:(\d+)/)).toBe("1");
  await expect
    .poll(async () => {
      await server.call("CONFIG", "RESETSTAT");
      await pause(300);
      return server.call("INFO", "commandstats");
    })
    .not.toMatch(/cmdstat_eval/);
  expect(Number(await statOf(server, /connected_clients:(\d+)/))).toBeLessThanOrEqual(6);
  await held.release();
  expect(await Promise.all(runs)).toHaveLength(200);
});

test("while Redis is silent, the signal aborts before another gets the lock", async () => {
  const { proxy, kit, direct } = await startAlone();
  const started = gate();
  const events = [];
  const work = ({ signal }) => {
    void started.wait();
    return aborted(signal).then(() => events.push("aborted"));
  };
  const run = kit
    .lock("door")
    .run(work, { leaseMs: 400 })
    .catch((error) => error.code);
  await started.entered;
  proxy.drop();
  await direct.lock("door").run(() => events.push("taken"), patient);
  expect(events).toEqual(["aborted", "taken"]);
  proxy.cut();
  expect(await run).toBe("LEASE_LOST");
});

test("a permit whose reply comes after its lease is not used", async () => {
  const { proxy, kit, direct } = await startAlone();
  await kit.lock("warm").run(() => 1);
  proxy.hold();
  const late = kit.lock("door").acquire({ leaseMs: 300 });
  await expect.poll(async () => (await direct.lock("door").status()).holderCount, { interval: 5 }).toBe(1);
  const second = await direct.lock("door").acquire(patient);
  proxy.release();
  await waiting(direct.lock("door"), 1);
  await second.release();
  expect((await late).fence).toBeGreaterThan(second.fence);
});

test("a dead holder and 50 dead waiters cost one lease together", async () => {
  const { proxy, kit, direct } = await startAlone();
  const terms = { leaseMs: 500, waitMs: 60_000 };
  for (let index = 0; index <= 50; index++)
    kit
      .lock("door")
      .acquire(terms)
      .catch(() => undefined);
  await waiting(direct.lock("door"), 50);
  proxy.cut();
  // A lease for each would take 25 s.
  expect(await direct.lock("door").run(() => "in", { leaseMs: 600_000, waitMs: 4_000 })).toBe("in");
});

test("a waiter that was admitted while its instance was cut off finds out when it is back", async () => {
  const { proxy, kit, direct } = await startAlone();
  const held = await direct.lock("door").acquire(patient);
  const wait = kit.lock("door").acquire(patient);
  await waiting(kit.lock("door"), 1);
  proxy.cut();
  await held.release();
  proxy.heal();
  expect((await wait).fence).toBeGreaterThan(held.fence);
});

test("a wait that ends in an outage reports the outage", async () => {
  const { proxy, kit, direct } = await startAlone({ timeoutMs: 200 });
  await direct.lock("door").acquire(patient);
  const wait = kit.lock("door").acquire({ leaseMs: 300, waitMs: 1_000 });
  await waiting(kit.lock("door"), 1);
  proxy.cut();
  await expect(wait).rejects.toMatchObject({ code: expect.stringMatching(/^REDIS_/) });
});

test("a lost reply leaves no permit behind", async () => {
  const { proxy, kit, direct } = await startAlone();
  void proxy.swallowReply();
  await expect(kit.lock("door").acquire(patient)).rejects.toMatchObject({ code: "REDIS_NO_REPLY" });
  expect(await direct.lock("door").run(() => "in", { waitMs: 5_000 })).toBe("in");
});

test("when Redis forgets a lock, the holder is told at its next renewal and the waiter lines up again", async () => {
  const { server, kit, direct } = await startAlone();
  const run = kit
    .lock("door")
    .run(({ signal }) => aborted(signal), { leaseMs: 600 })
    .catch((error) => error);
  await expect.poll(async () => (await kit.lock("door").status()).holderCount).toBe(1);
  const wait = direct.lock("door").acquire({ leaseMs: 600 });
  await waiting(direct.lock("door"), 1);
  const [{ fence }] = (await direct.lock("door").status()).holders;
  await server.call("FLUSHALL");
  expect(await run).toMatchObject({ code: "LEASE_LOST" });
  expect((await wait).fence).toBeGreaterThan(fence);
});

test("a holder whose deadline was evicted does not hold for ever", async () => {
  const { server, kit, prefix } = await startAlone();
  await kit.lock("door").acquire(patient);
  expect(await server.call("DEL", `${prefix}:v1:lock:{0}:deadlines`)).toBe(1);
  expect(await kit.lock("door").tryAcquire()).not.toBeNull();
});

test("a full server refuses a new holder, and takes a release of the same tick", async () => {
  const { server, kit } = await startAlone();
  const held = await kit.lock("door").acquire();
  await server.call("CONFIG", "SET", "maxmemory", 1);
  await held.extend();
  const refused = kit
    .lock("other")
    .acquire()
    .catch((error) => error.code);
  expect(await Promise.all([refused, held.release()])).toEqual(["REDIS_FULL", true]);
});

test("without the right to use channels, a release succeeds and the waiter gets its turn", async () => {
  const { server, prefix } = await startAlone();
  await server.call("ACL", "SETUSER", "narrow", "on", ">secret", "~*", "+@all", "resetchannels");
  const redis = server.url.replace("//", "//narrow:secret@");
  const [a, b] = [1, 2].map(() => openKit({ redis, prefix, timeoutMs: 10_000, onError() {} }).lock("door"));
  const held = await a.acquire(patient);
  const wait = b.acquire({ leaseMs: 600_000, waitMs: 4_000 });
  await waiting(a, 1);
  expect(await held.release()).toBe(true);
  expect((await wait).fence).toBeGreaterThan(held.fence);
});
