import { expect, onTestFinished, test } from "vitest";
import { withDeadline } from "../../src/support/deadline.js";
import { startProxy } from "../support/fault-proxy.js";
import { launchPostgres } from "../support/postgres-server.js";
import { openShop, openSql, startShop } from "../support/shop.js";
import { directUrl, newDatabase, openKit, startRedis, stores } from "../support/stores.js";
import { effectsOf, flour, pendingEffects, skus } from "./fixtures.js";

const order = { userId: "u1", items: [{ sku: "A", quantity: 1 }] };
/** The promise is 2 s. The rest is for a loaded machine, and is less than a second timeout. */
const PROMPT_MS = 3_000;
/** Time that this process spends blocked, or off the processor, does not count. */
const promptly = (call) => withDeadline(call, PROMPT_MS, () => new Error("no prompt reply"));

async function behindProxy() {
  const direct = await newDatabase();
  const proxy = await startProxy(direct);
  return { proxy, direct, ...(await startShop({ database: proxy.url, databaseTimeoutMs: undefined })) };
}

test.each(["cut", "drop"])(
  "with Postgres's traffic %s, cached pages are served, the rest gets a prompt 503, and all recovers",
  async (fault) => {
    const { proxy, shop, api, guest } = await behindProxy();
    await shop.catalog.put("A", { ...flour, stock: 5 });
    await Promise.all([shop.warm(), ...Array.from({ length: 10 }, () => shop.health())]);
    proxy[fault]();
    const calls = Array.from({ length: 15 }, () => [
      api.post("/v1/orders").send(order),
      guest.get("/v1/products?tag=cold"),
    ]).flat();
    for (const { body } of await Promise.all(
      calls.map((call) => promptly(call.expect(503).expect("Retry-After", "1"))),
    )) {
      expect(body.code).toBe("DATABASE_UNAVAILABLE");
    }
    await guest.get("/v1/products?category=flour").expect(200);
    await guest.get("/v1/products/A").expect(200);
    expect((await promptly(guest.get("/readyz"))).body).toMatchObject({
      status: "degraded",
      stores: { database: "down" },
    });
    proxy.heal();
    await expect.poll(() => shop.health()).toBe("up");
    // Several at once, so that a dead connection left in the pool would show.
    expect(await Promise.all([1, 2, 3, 4, 5].map(() => shop.health()))).toEqual(Array(5).fill("up"));
    await api.post("/v1/orders").send(order).expect(201);
  },
);

test("a shop that starts while Postgres is away migrates once it is back, and outlives its crash", async () => {
  const postgres = await launchPostgres();
  onTestFinished(() => postgres.remove());
  await postgres.kill();
  const { shop } = await openShop({ database: postgres.url });
  await shop.warm();
  await expect(shop.catalog.put("A", flour)).rejects.toThrow("DATABASE_UNAVAILABLE");
  await postgres.start();
  await shop.catalog.put("A", flour);
  await postgres.kill();
  expect(await shop.health()).toBe("down");
  await postgres.start();
  expect((await shop.catalog.list()).items).toHaveLength(1);
});

test("killed connections fail the calls that were using them, and no others", async () => {
  // Behind PgBouncer, the test's own connections would be among those killed.
  const { shop, database } = await openShop({ database: directUrl(await newDatabase()) });
  await shop.catalog.put("A", { ...flour, stock: 1 });
  const [locker, sql] = await Promise.all([openSql(database), openSql(database)]);
  await locker("BEGIN; SELECT FROM corral_products FOR UPDATE");
  const blocked = shop.orders.place(order).catch((error) => error);
  const ours = "FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'corral'";
  await expect.poll(() => sql(`SELECT ${ours} AND wait_event_type = 'Lock'`)).toHaveLength(1);
  await sql(`SELECT pg_terminate_backend(pid, 10000) ${ours}`);
  expect((await blocked).code).toBe("DATABASE_UNAVAILABLE");
  await locker("COMMIT");
  await shop.orders.place(order);
});

test("a row that stays locked fails its own order, and not the catalog", async () => {
  const { shop, database } = await openShop({ databaseTimeoutMs: undefined });
  await shop.catalog.put("A", { ...flour, stock: 1 });
  await (await openSql(database))("BEGIN; SELECT FROM corral_products FOR UPDATE");
  await expect(shop.orders.place(order)).rejects.toThrow("DATABASE_UNAVAILABLE");
  await expect.poll(() => shop.catalog.list()).toMatchObject({ items: [{ sku: "A" }] });
});

test("an order whose commit was not acknowledged is placed once, and the relay delivers its effects", async () => {
  const { proxy, shop, kit } = await behindProxy();
  await shop.catalog.put("A", { ...flour, stock: 5 });
  void proxy.swallowReply(/COMMIT/);
  await expect(shop.orders.place(order, { idempotencyKey: "k" })).rejects.toThrow("DATABASE_UNAVAILABLE");
  const placed = await shop.orders.place(order, { idempotencyKey: "k" });
  expect((await shop.orders.list()).items).toEqual([placed]);
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 1, jobs: 1, messages: 1 });
  expect((await shop.catalog.get("A")).stock).toBe(4);
});

test("with both Redis servers away, the catalog is read and orders are taken, and the effects follow", async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  const { shop, kit, api, guest } = await startShop({ kit: openKit({ redis: proxy.url }) });
  await shop.catalog.put("A", { ...flour, stock: 5 });
  proxy.cut();
  await api.post("/v1/orders").send(order).expect(201);
  expect((await guest.get("/v1/products/A").expect("Cache-Status", "corral; fwd=bypass")).body.stock).toBe(4);
  proxy.heal();
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 1, jobs: 1, messages: 1 });
});

test("while Postgres is away an expired page is still served, but never an invalidated one", async () => {
  const proxy = await startProxy(await newDatabase());
  const catalog = { ttlMs: 50, jitterMs: 0, refreshAheadMs: 0, staleIfErrorMs: 60_000 };
  const { shop } = await openShop({ database: proxy.url, catalog });
  await shop.catalog.put("A", flour);
  await shop.catalog.put("B", { ...flour, category: "salt" });
  await shop.warm();
  await shop.catalog.patch("B", { price: 12 });
  proxy.cut();
  await expect.poll(async () => (await shop.catalog.json.list({ category: "flour" })).outcome).toBe("stale");
  await expect(shop.catalog.list({ category: "salt" })).rejects.toThrow("DATABASE_UNAVAILABLE");
});

test("with the cache server silent, reads and writes are answered promptly and truly", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const { shop, api, guest } = await startShop({
    kit: openKit({ redis: stores.redis, cacheRedis: proxy.url }),
  });
  const page = () => promptly(guest.get("/v1/products?category=flour").expect(200));
  await shop.catalog.put("A", flour);
  await page();
  proxy.drop();
  await promptly(api.patch("/v1/products/A").send({ price: 12 }).expect(200));
  const { headers, body } = await page();
  expect([headers["cache-status"], body.items[0].price]).toEqual(["corral; fwd=bypass", "12.00"]);
  proxy.heal();
  await expect.poll(async () => (await page()).headers["cache-status"]).toContain("hit");
  await expect.poll(async () => (await page()).body.items[0].price).toBe("12.00");
});

test.each([
  ["full", ["CONFIG", "SET", "maxmemory", "1"], ["CONFIG", "SET", "maxmemory", "0"]],
  [
    "refusing writes",
    ["CONFIG", "SET", "min-replicas-to-write", "1"],
    ["CONFIG", "SET", "min-replicas-to-write", "0"],
  ],
])("with Redis %s, an order is taken, and has each effect once afterwards", async (_, spoil, mend) => {
  const redis = await startRedis();
  const { shop, kit } = await openShop({ kit: openKit({ redis: redis.url, timeoutMs: 10_000 }) });
  await shop.catalog.put("A", { ...flour, stock: 5 });
  await redis.call(...spoil);
  await shop.orders.place(order);
  expect(skus(await shop.catalog.list())).toEqual(["A"]);
  expect(await pendingEffects(shop)).toBeGreaterThanOrEqual(3);
  await redis.call("SCRIPT", "FLUSH");
  await redis.call(...mend);
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 1, jobs: 1, messages: 1 });
  expect((await shop.catalog.get("A")).stock).toBe(4);
});
