import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as pause, setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKit, openKits } from "../support/stores.js";
import { recordSpans } from "../tracing/sdk.js";
import { aborted, patient, waiting } from "./support.js";

test("run gives the work's result or error, and releases either way", async () => {
  const lock = openKit().lock("report");
  expect(await lock.run(({ fence, signal }) => [typeof fence, signal.aborted])).toEqual(["number", false]);
  await expect(lock.run(() => Promise.reject(new Error("no paper")))).rejects.toThrow("no paper");
  expect(await lock.tryAcquire()).not.toBeNull();
});

test("a taken lock gives null or WAIT_TIMEOUT, and a second release frees nobody else's permit", async () => {
  const [a, b] = openKits(2).map((kit) => kit.lock("report"));
  const { release, signal } = await a.acquire();
  expect(await b.tryAcquire()).toBeNull();
  for (const waitMs of [0, 30]) {
    await expect(b.acquire({ waitMs })).rejects.toMatchObject({ code: "WAIT_TIMEOUT" });
  }
  await waiting(a, 0);
  expect(await release()).toBe(true);
  expect(signal.aborted).toBe(true);
  await b.acquire();
  expect(await release()).toBe(false);
  expect(await a.tryAcquire()).toBeNull();
});

test.each([1, 3])("120 callers on 4 instances never hold more than %i permits", async (permits) => {
  const locks = openKits(4).map((kit) => kit.lock("pool", { permits }));
  const full = gate();
  const fences = [];
  let inside = 0;
  let most = 0;
  const work = async ({ fence }) => {
    fences.push(fence);
    most = Math.max(most, ++inside);
    await full.wait();
    await setImmediate();
    inside--;
  };
  const runs = Array.from({ length: 120 }, (_, index) => locks[index % 4].run(work, patient));
  await waiting(locks[0], 120 - permits);
  full.open();
  await Promise.all(runs);
  expect(most).toBe(permits);
  expect(new Set(fences).size).toBe(120);
  if (permits === 1) expect(fences).toEqual(fences.toSorted((a, b) => a - b));
});

test("waiters on any instance go in order of arrival, and a newcomer does not pass them", async () => {
  const locks = openKits(3).map((kit) => kit.lock("door"));
  const first = await locks[0].acquire(patient);
  const served = [];
  const runs = [];
  for (let index = 0; index < 9; index++) {
    runs.push(locks[(index * 2) % 3].run(() => served.push(index), patient));
    await waiting(locks[0], index + 1);
  }
  const [, newcomer] = await Promise.all([first.release(), locks[0].tryAcquire()]);
  await Promise.all(runs);
  expect(newcomer).toBeNull();
  expect(served).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
});

test("calls of one tick keep their order", async () => {
  const lock = openKit().lock("door");
  const held = await lock.acquire();
  const [early, , late] = await Promise.all([lock.tryAcquire(), held.release(), lock.tryAcquire()]);
  expect([early, late?.fence > held.fence]).toEqual([null, true]);
});

test("a waiter whose signal aborts leaves the line, also before Redis has answered", async () => {
  const lock = openKit().lock("door");
  const held = await lock.acquire(patient);
  for (const isInLine of [true, false]) {
    const leaving = new AbortController();
    const wait = lock.acquire({ ...patient, signal: leaving.signal });
    if (isInLine) await waiting(lock, 1);
    leaving.abort(new Error("gave up"));
    await expect(wait).rejects.toThrow("gave up");
  }
  await held.release();
  expect(await lock.tryAcquire()).not.toBeNull();
});

test("the caller's signal reaches the work, which keeps the permit until it ends", async () => {
  const lock = openKit().lock("door");
  const leaving = new AbortController();
  const work = async ({ signal }) => {
    leaving.abort("enough");
    return [signal.reason, await lock.tryAcquire()];
  };
  expect(await lock.run(work, { signal: leaving.signal })).toEqual(["enough", null]);
});

test("no work starts unaware of a signal that aborted as its permit came", async () => {
  const lock = openKit().lock("pool", { permits: 2 });
  const leaving = new AbortController();
  const work = ({ signal }) => {
    leaving.abort("enough");
    return signal.reason;
  };
  const runs = [1, 2].map(() => lock.run(work, { signal: leaving.signal }).catch((reason) => reason));
  expect(await Promise.all(runs)).toEqual(["enough", "enough"]);
  expect(await lock.status()).toMatchObject({ holderCount: 0 });
});

test("a holder gets plain fields, so a copy keeps the signal and a log shows no connection", async () => {
  const lock = openKit().lock("door", { permits: 2 });
  const hold = { fence: expect.any(Number), signal: expect.any(AbortSignal) };
  expect(await lock.run((given) => ({ ...given }))).toEqual(hold);
  for (const lease of [await lock.acquire(), await lock.tryAcquire()]) {
    expect({ ...lease }).toEqual({ ...hold, release: expect.any(Function), extend: expect.any(Function) });
  }
});

test("run and a waiter both outlast several leases", async () => {
  const [a, b] = openKits(2).map((kit) => kit.lock("door"));
  const slow = gate();
  const run = a.run(slow.wait, { leaseMs: 500 });
  await slow.entered;
  const wait = b.acquire({ leaseMs: 500 });
  await waiting(a, 1);
  const [{ fence }] = (await a.status()).waiters;
  await pause(1_100);
  slow.open();
  await run;
  expect((await wait).fence).toBe(fence);
});

test("a lease that is not extended aborts its signal, and then passes to the waiter", async () => {
  const [a, b] = openKits(2).map((kit) => kit.lock("door"));
  await b.status();
  const held = await a.acquire({ leaseMs: 200 });
  const lapse = aborted(held.signal);
  const next = await b.acquire(patient);
  expect(await Promise.race([lapse, "not yet"])).toMatchObject({ code: "LEASE_LOST" });
  expect(next.fence).toBeGreaterThan(held.fence);
  await expect(held.extend()).rejects.toMatchObject({ code: "LEASE_LOST" });
  expect(await held.release()).toBe(false);
  expect(await a.tryAcquire()).toBeNull();
});

test("extend lengthens a lease, and never shortens it", async () => {
  const lock = openKit().lock("door");
  const { extend } = await lock.acquire({ leaseMs: 5_000 });
  await extend(3_600_000);
  await extend(10);
  const [{ expiresAt }] = (await lock.status()).holders;
  expect(Date.parse(expiresAt) - Date.now()).toBeGreaterThan(3_500_000);
});

test("work that blocks the event loop past its lease sees that at once, and run rejects", async () => {
  let wasAborted: boolean;
  const work = ({ signal }) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 220);
    wasAborted = signal.aborted;
  };
  const run = openKit().lock("door").run(work, { leaseMs: 200 });
  await expect(run).rejects.toMatchObject({ code: "LEASE_LOST" });
  expect(wasAborted).toBe(true);
});

test("a free lock leaves only the fence, which expires, and fences grow without it", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const { state } = kit.connections;
  const before = await kit.lock("door").run(({ fence }) => fence);
  const keys = await keysMatching(state, `${prefix}:*`);
  expect(keys).toEqual([expect.stringMatching(/:fence$/)]);
  expect(await state.command("PTTL", keys[0])).toBeGreaterThan(0);
  await state.command("DEL", keys[0]);
  expect(await kit.lock("door").run(({ fence }) => fence)).toBeGreaterThan(before);

  // As if the server's clock had been set back by an hour.
  const ahead = before + 3_600_000_000;
  await state.command("SET", keys[0], String(ahead));
  expect(await kit.lock("door").run(({ fence }) => fence)).toBe(ahead + 1);
});

test("each caller is held to the permits that it asked under", async () => {
  const kit = openKit();
  const two = kit.lock("pool", { permits: 2 });
  const holders = [await two.acquire(), await two.acquire()];
  const alone = kit.lock("pool").acquire(patient);
  await waiting(two, 1);
  await holders[0].release();
  expect(await two.status()).toMatchObject({ holderCount: 1, waiterCount: 1 });
  await holders[1].release();
  await alone;
});

test("600 dead holders do not make a free lock look taken", async () => {
  const kit = openKit();
  const pool = kit.lock("pool", { permits: 600 });
  const dead = await Promise.all(Array.from({ length: 600 }, () => pool.acquire({ leaseMs: 700 })));
  await aborted(dead.at(-1).signal);
  await pause(250);
  expect(await kit.lock("pool").tryAcquire()).not.toBeNull();
});

test("the permits of 60 dead holders all pass to waiters at once", async () => {
  const kit = openKit();
  const pool = kit.lock("pool", { permits: 60 });
  // Opens the channel first, as its opening makes every waiter renew.
  await kit.lock("warm").run(() =>
    kit
      .lock("warm")
      .acquire({ waitMs: 100 })
      .catch(() => undefined),
  );
  const dead = Array.from({ length: 60 }, () => pool.tryAcquire({ leaseMs: 300 }));
  const waits = Array.from({ length: 60 }, () => pool.acquire(patient));
  await Promise.all([...dead, waits[0]]);
  expect(await pool.status()).toMatchObject({ holderCount: 60, waiterCount: 0 });
  await Promise.all(waits);
});

test("names that look alike are different locks, and are listed in order, page by page", async () => {
  const kit = openKit();
  const names = ["a", "a\0", "a\0h", "a\x01", "a\x01\x01", "a b", "ah", "a{b}", "a~", "é", "😀"];
  for (const name of names) expect(await kit.lock(name).tryAcquire(), name).not.toBeNull();
  await kit.lock("released").run(() => undefined);
  const listed = [];
  for (let cursor: string; cursor !== null; ) {
    const page = await kit.locks.list({ limit: 2, cursor });
    listed.push(...page.items.map(({ name, holderCount }) => [name, holderCount]));
    cursor = page.next;
  }
  expect(listed).toEqual(names.map((name) => [name, 1]));
});

test("close refuses waiters, aborts holders, and leaves the locks free", async () => {
  const [a, b] = openKits(2);
  const held = await a.lock("one").acquire(patient);
  const run = a.lock("two").run(({ signal }) => aborted(signal), patient);
  const wait = a
    .lock("two")
    .acquire(patient)
    .catch((error) => error);
  await waiting(b.lock("two"), 1);
  const late = a
    .lock("three")
    .acquire(patient)
    .catch((error) => error);
  await a.close();
  const codes = [held.signal.reason, await run, await wait, await late].map((error) => error.code);
  expect(codes).toEqual(["CLOSED", "CLOSED", "CLOSED", "CLOSED"]);
  expect((await b.locks.list()).items).toEqual([]);
  await expect(a.lock("one").tryAcquire()).rejects.toMatchObject({ code: "CLOSED" });
});

test("work that outlasts close reports no failed renewals", async () => {
  const errors = [];
  const kit = openKit({ onError: (error) => errors.push(error.code) });
  const slow = gate();
  const run = kit.lock("door").run(slow.wait, { leaseMs: 300 });
  await slow.entered;
  await kit.close();
  await pause(300);
  slow.open();
  await expect(run).rejects.toMatchObject({ code: "LEASE_LOST" });
  expect(errors).toEqual([]);
});

test("work runs in its caller's AsyncLocalStorage context, and only a wait makes a span", async () => {
  const spans = recordSpans();
  const lock = openKit().lock("door");
  const request = new AsyncLocalStorage();
  const runs = ["a", "b", "c"].map((id) => request.run(id, () => lock.run(() => request.getStore())));
  expect(await Promise.all(runs)).toEqual(["a", "b", "c"]);
  const attributes = { "corral.lock.name": "door", "corral.lock.acquired": true };
  expect(spans("lock wait").map((span) => span.attributes)).toEqual([attributes, attributes]);
});

test.each([
  ["name", (kit) => kit.lock("")],
  ["permits", (kit) => kit.lock("a", { permits: 0 })],
  ["limit", (kit) => kit.lock("a", { limit: 2 })],
  ["work", (kit) => kit.lock("a").run({})],
  ["ttl", (kit) => kit.lock("a").run(() => 1, { ttl: 5 })],
  ["options", (kit) => kit.lock("a").acquire(5_000)],
  ["leaseMs", (kit) => kit.lock("a").acquire({ leaseMs: 1.5 })],
  ["waitMs", (kit) => kit.lock("a").acquire({ waitMs: -1 })],
  ["waitMs", (kit) => kit.lock("a").tryAcquire({ waitMs: 5 })],
  ["signal", (kit) => kit.lock("a").acquire({ signal: new AbortController() })],
  ["cursor", (kit) => kit.locks.list({ cursor: "?" })],
])("a bad %s is named, and takes no lock", async (field, call) => {
  const kit = openKit();
  await expect(async () => call(kit)).rejects.toMatchObject({ facts: { errors: [{ field }] } });
  expect((await kit.locks.list()).items).toEqual([]);
});
