import { expect, test } from "vitest";
import { API_KEY, startApp } from "../support/app.js";
import { openKits } from "../support/stores.js";
import { patient, waiting } from "./support.js";

test("a lease from one instance is extended and released on another, and excludes the library", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const { body } = await a.api.post("/v1/locks/door/acquire").send({}).expect(201);
  const { lease, fence } = body;
  expect(body.validForMs).toBeLessThanOrEqual(9_000);
  expect(await b.kit.lock("door").tryAcquire()).toBeNull();
  const taken = await b.api.post("/v1/locks/door/acquire").send({ waitMs: 0 }).expect(503);
  expect(taken.body.code).toBe("WAIT_TIMEOUT");

  const extended = await b.api.post("/v1/locks/door/extend").send({ lease, leaseMs: 60_000 }).expect(200);
  expect(extended.body).toMatchObject({ lease, fence });
  await b.api.post("/v1/locks/other/extend").send({ lease }).expect(409);
  await a.kit.close();
  await b.api.post("/v1/locks/door/release").send({ lease }).expect(200, { released: true });
  await b.api.post("/v1/locks/door/release").send({ lease }).expect(200, { released: false });
  await b.api.post("/v1/locks/door/extend").send({ lease }).expect(409);
  await b.api.post("/v1/locks/door/release").send({ lease: "made-up" }).expect(400);
});

test("the list shows holders and waiters, and a client that disconnects leaves the line", async () => {
  const { kit, api, url } = await startApp();
  const lock = kit.lock("door");
  const held = await lock.acquire(patient);
  const leaving = new AbortController();
  const gone = fetch(`${url}/v1/locks/door/acquire`, {
    method: "POST",
    headers: { Authorization: `Bearer ${API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({ leaseMs: 600_000, waitMs: 60_000 }),
    signal: leaving.signal,
  }).catch(() => undefined);
  await waiting(lock, 1);
  const next = api.post("/v1/locks/door/acquire").send({}).then();
  await waiting(lock, 2);

  const { body } = await api.get("/v1/locks").expect(200);
  const holder = { fence: held.fence, permits: 1, owner: expect.stringMatching(`:${process.pid}$`) };
  expect(body.items).toMatchObject([{ name: "door", holderCount: 1, waiterCount: 2, holders: [holder] }]);
  expect(Math.abs(Date.parse(body.items[0].holders[0].requestedAt) - Date.now())).toBeLessThan(60_000);

  leaving.abort();
  await gone;
  await waiting(lock, 1);
  await held.release();
  expect((await next).body.fence).toBe(body.items[0].waiters[1].fence);
  expect((await api.get("/v1/locks/door")).body).toMatchObject({ holderCount: 1, waiters: [] });
});

test("a service that stops ends its waits with CLOSED", async () => {
  const { kit, api, stopping } = await startApp();
  await kit.lock("door").acquire(patient);
  const wait = api.post("/v1/locks/door/acquire").send({}).then();
  await waiting(kit.lock("door"), 1);
  stopping.abort();
  expect((await wait).body.code).toBe("CLOSED");
});
