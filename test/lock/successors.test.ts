import { expect, test, vi } from "vitest";
import { openKits } from "../support/stores.js";
import { patient, startAlone, waiting } from "./support.js";

test("the next waiter in the holder's process starts before Redis has answered the release", async () => {
  const { proxy, kit, direct } = await startAlone();
  const first = await kit.lock("l").acquire(patient);
  const second = kit.lock("l").acquire(patient);
  await waiting(kit.lock("l"), 1);
  proxy.hold();
  const released = first.release();
  expect((await second).fence).toBeGreaterThan(first.fence);
  expect(await direct.lock("l").tryAcquire()).toBeNull();
  proxy.release();
  expect([await released, await (await second).release()]).toEqual([true, true]);
});

test.each([
  ["another instance's waiter stands between them", 1, 1],
  ["the holder shared the lock with another", 2, 0],
])("it does not when %s", async (_, permits, waiters) => {
  const [a, b] = openKits(2);
  const earlier = permits > 1 ? b.lock("l", { permits }).acquire(patient) : undefined;
  await earlier;
  const first = await a.lock("l", { permits }).acquire(patient);
  const other = earlier ?? b.lock("l").acquire(patient);
  await waiting(b.lock("l"), waiters);
  const work = vi.fn();
  const last = a.lock("l").run(work, patient);
  await waiting(a.lock("l"), waiters + 1);
  await first.release();
  await waiting(a.lock("l"), 1);
  expect(work).not.toHaveBeenCalled();
  await (await other).release();
  await last;
});

test("it does not after a new connection, as the server may have forgotten the line", async () => {
  const { server, kit, direct } = await startAlone();
  const first = await kit.lock("l").acquire(patient);
  const work = vi.fn();
  const second = kit.lock("l").run(work, patient);
  await waiting(kit.lock("l"), 1);
  await server.call("CLIENT", "KILL", "TYPE", "normal");
  await server.call("FLUSHALL");
  await expect.poll(() => direct.lock("l").tryAcquire({ leaseMs: 600_000 })).not.toBeNull();
  await expect.poll(() => kit.health()).toMatchObject({ state: "up" });
  expect(await first.release()).toBe(false);
  expect(work).not.toHaveBeenCalled();
  second.catch(() => undefined);
});
