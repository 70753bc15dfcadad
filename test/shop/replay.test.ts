import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { openShop } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, startRedis, stores } from "../support/stores.js";
import { effectsOf, flour, pendingEffects } from "./fixtures.js";

const order = { userId: "u1", items: [{ sku: "A", quantity: 1 }] };
const timeoutMs = 10_000;
const price = async (shop) => (await shop.catalog.list({ category: "flour" })).items[0].price;
const delivered = (shop) => expect.poll(() => pendingEffects(shop)).toBe(0);

/** Places one order that the server saves and one that it will forget. */
async function orderAroundSnapshot(shop, redis) {
  await shop.catalog.put("A", flour);
  await shop.orders.place(order);
  await delivered(shop);
  await redis.call("SAVE");
  await shop.orders.place(order);
  await delivered(shop);
}

async function expectBothOrdersOnce(shop, kit) {
  await expect.poll(async () => (await effectsOf(kit, "A", "u1")).units).toBe(2);
  await delivered(shop);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 2, messages: 2 });
}

test("effects that a restarted server forgot are replayed, and those it kept are not doubled", async () => {
  const redis = await startRedis();
  const { shop, kit } = await openShop({ kit: openKit({ redis: redis.url, timeoutMs }) });
  await orderAroundSnapshot(shop, redis);
  await redis.restart();
  await expectBothOrdersOnce(shop, kit);
});

test("a restart that no instance saw is replayed by the next to start, hours later too", async () => {
  const redis = await startRedis();
  const settings = { redis: redis.url, prefix: newPrefix(), timeoutMs };
  const first = await openShop({ kit: openKit(settings) });
  await orderAroundSnapshot(first.shop, redis);
  await redis.kill();
  await expect.poll(() => first.kit.connections.state.isUp).toBe(false);
  await first.shop.database.query(`UPDATE corral_outbox
    SET delivered_at = now() - interval '3 hours', first_delivered_at = now() - interval '3 hours'`);
  await first.shop.close();
  await redis.start();
  const { shop, kit } = await openShop({ kit: openKit(settings), database: first.database });
  await expectBothOrdersOnce(shop, kit);

  // The new server has had them for a moment only, and could forget them too.
  await delivered(shop);
  await openShop({ kit, database: first.database });
  expect(await shop.database.query("SELECT FROM corral_outbox WHERE role = 'state'")).toHaveLength(6);
});

test("a change of master under an open connection is found and replayed", async () => {
  const [master, replica] = await Promise.all([startRedis(), startRedis({ "repl-diskless-sync-delay": 0 })]);
  const { shop, kit } = await openShop({ kit: openKit({ redis: master.url, timeoutMs }) });
  await orderAroundSnapshot(shop, master);
  // The server takes another's data, which lacks the orders, and is then promoted again.
  await master.call("REPLICAOF", "127.0.0.1", replica.port);
  await expect.poll(() => master.call("INFO", "replication")).toContain("master_link_status:up");
  await master.call("REPLICAOF", "NO", "ONE");
  await expectBothOrdersOnce(shop, kit);
});

test("a cache server that restarts from disk does not bring an old price back", async () => {
  const cache = await startRedis();
  const { shop, kit } = await openShop({
    kit: openKit({ redis: stores.redis, cacheRedis: cache.url, timeoutMs }),
  });
  await shop.catalog.put("A", flour);
  await price(shop);
  await cache.call("SAVE");
  await shop.catalog.patch("A", { price: 12 });
  await delivered(shop);
  await cache.restart();
  await expect.poll(() => kit.connections.cache.isUp).toBe(true);
  await expect.poll(() => price(shop)).toBe("12.00");
});

test("the first read after the cache server is back has the price that was set without it", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const { shop, kit } = await openShop({
    kit: openKit({ redis: stores.redis, cacheRedis: proxy.url, timeoutMs }),
  });
  await shop.catalog.put("A", flour);
  await price(shop);
  proxy.cut();
  await shop.catalog.patch("A", { price: 12 });
  const firstRead = new Promise((resolve) => kit.connections.cache.once("up", () => resolve(price(shop))));
  proxy.heal();
  expect(await firstRead).toBe("12.00");
});

test("a repair of the cache that Postgres interrupts is tried again", async () => {
  const [cache, postgres] = [
    await startProxy((await startRedis()).url),
    await startProxy(await newDatabase()),
  ];
  const kit = openKit({ redis: stores.redis, cacheRedis: cache.url, timeoutMs });
  const { shop } = await openShop({ kit, database: postgres.url, onError: () => undefined });
  await shop.catalog.put("A", flour);
  await price(shop);
  cache.cut();
  await shop.catalog.patch("A", { price: 12 });
  // Only the repair can send it now.
  const postpone =
    "UPDATE corral_outbox SET due_at = now() + interval '1 day' WHERE attempts > 0 RETURNING 1";
  await expect.poll(() => shop.database.query(postpone)).toHaveLength(1);
  postgres.cut();
  const firstRead = new Promise((resolve) =>
    kit.connections.cache.once("up", () => price(shop).then(resolve, resolve)),
  );
  cache.heal();
  await firstRead;
  postgres.heal();
  await expect.poll(() => price(shop).catch(String)).toBe("12.00");
});

test("another instance delivers the invalidation of one that could not, and is gone", async () => {
  const cache = await startRedis();
  const proxy = await startProxy(cache.url);
  const settings = { redis: stores.redis, prefix: newPrefix(), timeoutMs };
  const { shop, database } = await openShop({ kit: openKit({ ...settings, cacheRedis: cache.url }) });
  const gone = (await openShop({ kit: openKit({ ...settings, cacheRedis: proxy.url }), database })).shop;
  await shop.catalog.put("A", flour);
  await price(shop);
  proxy.cut();
  await gone.catalog.patch("A", { price: 12 });
  await gone.close();
  await expect.poll(() => price(shop)).toBe("12.00");
});

test("delivered rows and idempotency keys are pruned when their time is up", async () => {
  const { shop, kit, database } = await openShop();
  await shop.catalog.put("A", flour);
  await shop.orders.place(order, { idempotencyKey: "k" });
  await delivered(shop);
  await shop.database.query("UPDATE corral_outbox SET delivered_at = now() - interval '16 minutes'");
  await shop.database.query("UPDATE corral_requests SET expires_at = now()");
  await openShop({ kit, database });
  const left = "SELECT 1 FROM corral_outbox UNION ALL SELECT 1 FROM corral_requests";
  await expect.poll(() => shop.database.query(left)).toEqual([]);
});

test("a repeat of a write that could not reach the cache returns only once the page is fresh", async () => {
  const cache = await startRedis();
  const proxy = await startProxy(cache.url);
  const settings = { redis: stores.redis, prefix: newPrefix(), timeoutMs };
  const { shop, database } = await openShop({ kit: openKit({ ...settings, cacheRedis: cache.url }) });
  const cutOff = (await openShop({ kit: openKit({ ...settings, cacheRedis: proxy.url }), database })).shop;
  proxy.cut();
  const inStock = async () => (await shop.catalog.list({ category: "flour" })).items[0]?.inStock ?? false;
  for (const write of [
    ({ orders }) => orders.place(order, { idempotencyKey: "k" }),
    ({ catalog }) => catalog.changeStock("A", -1, { idempotencyKey: "k" }),
    ({ catalog }) => catalog.patch("A", { category: "sugar" }),
    ({ catalog }) => catalog.put("A", { ...flour, category: "sugar" }),
    ({ catalog }) => catalog.delete("A"),
  ]) {
    await shop.catalog.put("A", { ...flour, stock: 1 });
    expect(await inStock()).toBe(true);
    await write(cutOff);
    await write(shop);
    expect(await inStock(), String(write)).toBe(false);
  }
});

test("a write does not return before the cache server has confirmed its invalidation", async () => {
  const proxy = await startProxy((await startRedis()).url);
  const { shop } = await openShop({
    kit: openKit({ redis: stores.redis, cacheRedis: proxy.url, timeoutMs }),
  });
  await shop.catalog.put("A", flour);
  proxy.hold();
  const deleting = shop.catalog.delete("A");
  await expect.poll(() => shop.database.query("SELECT sku FROM corral_products")).toEqual([]);
  await shop.health();
  expect(await Promise.race([deleting, "waiting"])).toBe("waiting");
  proxy.release();
  await deleting;
});
