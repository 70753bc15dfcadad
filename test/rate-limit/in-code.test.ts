import { expect, test } from "vitest";
import { RateLimitStore } from "../../routes/index.js";
import { startApp } from "../support/app.js";
import { openKit, openKits } from "../support/stores.js";

const HOUR = 3_600_000;
const hourly = (limit, more = {}) => ({ limits: [{ limit, windowMs: HOUR }], ...more });

test("the service lists, looks at and resets another process's limiter, beside a stored one of its name", async () => {
  const [app, kit] = openKits(2);
  const { api } = await startApp({ kit });
  const login = app.limiter("login", hourly(1, { algorithm: "sliding-window", blockMs: 9 * HOUR }));
  const overdo = () => Promise.all([login.consume("ann"), login.consume("ann")]);
  const look = async (query = {}) =>
    (await api.get("/v1/limiters/login/subjects/ann").query(query).expect(200)).body;
  const describe = async () => (await api.get("/v1/limiters/login?include=code")).body;
  await overdo();
  await expect
    .poll(describe)
    .toMatchObject({ source: "code", algorithm: "sliding-window", blockMs: 9 * HOUR });
  expect(await look()).toMatchObject({ allowed: false, limit: 1, block: { reason: "over-limit" } });
  await api.get("/v1/limiters").expect(200, { items: [], next: null });
  await api.post("/v1/limiters/login/consume").send({ subject: "ann" }).expect(404);

  await kit.limiters.define("login", hourly(50));
  await overdo();
  await kit.limiter("login").consume("ann");
  const { source, inCode } = await describe();
  expect([source, inCode]).toMatchObject(["stored", [{ ...hourly(1), lastUsedAt: expect.any(String) }]]);
  expect(await look()).toMatchObject({ limit: 50, remaining: 49 });
  expect(await look({ variant: inCode[0].variant })).toMatchObject({ limit: 1, allowed: false });
  await api.get("/v1/limiters/login/subjects/ann?variant=none").expect(404);
  await api.delete("/v1/limiters/login/subjects/ann").expect(204);
  expect([(await look()).remaining, (await login.consume("ann")).allowed]).toEqual([50, true]);
});

test("the service's own limiter can be looked at and reset, and a stored one of its name does not touch it", async () => {
  const { api, signIn } = await startApp({ rateLimit: { limit: 1, windowMs: HOUR } });
  const path = "/v1/limiters/corral:service";
  const { items } = (await api.get("/v1/limiters?include=code").expect(200)).body;
  expect(items).toMatchObject([{ name: "corral:service", source: "code", ...hourly(1) }]);
  const ann = await signIn("ann");
  await ann.get("/v1/session").expect(200);
  expect((await api.get(`${path}/subjects/user:ann`)).body).toMatchObject({ allowed: false, limit: 1 });
  await api.put(path).send(hourly(50)).expect(201);
  await api.put(`${path}/subjects/user:ann/limits`).send(hourly(50)).expect(201);
  await ann.get("/v1/session").expect(429);
  await api.delete(`${path}/subjects/user:ann`).expect(204);
  await ann.get("/v1/session").expect(200);
});

test("stored names and names in code are paged as one list, with each plan as a variant", async () => {
  const kit = openKit();
  for (const name of ["a", "c", "d", "e"]) await kit.limiters.define(name, hourly(1));
  for (const [name, limit] of [
    ["b", 1],
    ["b", 2],
    ["c", 3],
    ["f", 4],
  ])
    kit.limiter(name, hourly(limit));
  const seen = [];
  for (let cursor: string | undefined; cursor !== null; ) {
    const page = await kit.limiters.listAll({ limit: 2, cursor });
    seen.push(page.items.map(({ name, inCode }) => `${name}${inCode.length}`).join());
    cursor = page.next;
  }
  expect(seen).toEqual(["a0,b2", "c1,d0", "e0,f1"]);
});

test("a store for express-rate-limit shows the package's limit", async () => {
  const kit = openKit();
  const store = new RateLimitStore({ kit, name: "api" });
  store.init({ windowMs: HOUR, limit: 2 });
  for (let hit = 0; hit < 3; hit++) await store.increment("ann");
  expect(await (await kit.limiters.open("api")).peek("ann")).toMatchObject({ allowed: false, limit: 2 });
});
