import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { openShop, openSql, startShop } from "../support/shop.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { effectsOf, flour } from "./fixtures.js";
import { delivered, ids, orderOf, stockOf } from "./order-helpers.js";

test("a cancel returns only the stock that the order took", async () => {
  const { shop, kit } = await openShop();
  const skus = ["counted", "counted since", "counted then", "deleted", "full", "never"];
  for (const sku of skus)
    await shop.catalog.put(sku, { ...flour, stock: /since|never/.test(sku) ? null : 5 });
  const { id } = await shop.orders.place(orderOf(...skus));
  await shop.catalog.patch("counted since", { stock: 7 });
  await shop.catalog.patch("counted then", { stock: null });
  await shop.catalog.patch("full", { stock: 2 ** 31 - 2 });
  await shop.catalog.delete("deleted");
  await shop.orders.cancel(id);
  const stocks = await Promise.all(skus.map(async (sku) => (await shop.catalog.get(sku))?.stock));
  expect(stocks).toEqual([5, 7, null, undefined, 2 ** 31 - 1, null]);
  await delivered(shop);
  expect((await kit.leaderboard("bestsellers").top()).map(({ score }) => score)).toEqual(Array(6).fill(0));
});

test("of a cancel and a fulfil that race, one wins", async () => {
  const { shop, database } = await openShop();
  await shop.catalog.put("A", { ...flour, stock: 2 });
  const { id } = await shop.orders.place(orderOf("A"));
  const [locker, sql] = await Promise.all([openSql(database), openSql(database)]);
  await locker("BEGIN; SELECT FROM corral_orders FOR UPDATE");
  const racing = Promise.allSettled([shop.orders.fulfil(id), shop.orders.cancel(id)]);
  const waiting =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(() => sql(waiting)).toHaveLength(2);
  await locker("COMMIT");
  const outcomes = (await racing).map(({ value, reason }) => value?.status ?? reason.code);
  const { status } = await shop.orders.get(id);
  expect(outcomes.toSorted()).toEqual(["WRONG_ORDER_STATE", status]);
  expect(await stockOf(shop, "A")).toBe(status === "cancelled" ? 2 : 0);
});

test("a user cancels their own order while it is young, and a key always", async () => {
  const { api, shop, signIn } = await startShop({ orders: { cancelWindowMs: 60_000 } });
  await shop.catalog.put("A", flour);
  const [young, old] = [await shop.orders.place(orderOf("A")), await shop.orders.place(orderOf("A"))];
  const age = ({ id }) =>
    shop.database.query("UPDATE corral_orders SET created_at = now() - interval '61 seconds' WHERE id = $1", [
      id,
    ]);
  const [owner, stranger] = await Promise.all([signIn("u1"), signIn("u2")]);
  await stranger.post(`/v1/orders/${young.id}/cancel`).expect(404);
  expect((await owner.post(`/v1/orders/${young.id}/fulfil`)).status).toBeOneOf([401, 403]);
  await owner.post(`/v1/orders/${young.id}/cancel`).expect(200);
  await Promise.all([age(young), age(old)]);
  await owner.post(`/v1/orders/${young.id}/cancel`).expect(200);
  expect((await owner.post(`/v1/orders/${old.id}/cancel`).expect(403)).body.cancelWindowMs).toBe(60_000);
  await api.post(`/v1/orders/${old.id}/cancel`).expect(200);
});

test("an order that is placed and cancelled without Redis is settled by another instance", async () => {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  const settings = { prefix: newPrefix(), timeoutMs: 10_000 };
  const gone = await openShop({ kit: openKit({ ...settings, redis: proxy.url }), onError: () => undefined });
  proxy.cut();
  await gone.shop.catalog.put("A", { ...flour, stock: 2 });
  await gone.shop.orders.cancel((await gone.shop.orders.place(orderOf("A"))).id);
  await gone.shop.close();

  const { shop, kit } = await openShop({
    kit: openKit({ ...settings, redis: redis.url }),
    database: gone.database,
  });
  const expectSettled = async () => {
    await expect
      .poll(() => effectsOf(kit, "A", "u1").catch(String))
      .toEqual({ units: 0, jobs: 0, messages: 2 });
    await delivered(shop);
    expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 0, jobs: 0, messages: 2 });
  };
  await expectSettled();
  await redis.restart();
  await expectSettled();
});

test("an order whose total has moved is refused with the new one, and takes nothing", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", { ...flour, price: "10.05", stock: 4 });
  const place = (expectedTotal) =>
    api
      .post("/v1/orders")
      .set("Idempotency-Key", "k")
      .send({ ...orderOf("A"), expectedTotal });
  expect((await place("20.00").expect(409)).body).toMatchObject({ code: "PRICE_CHANGED", total: "20.10" });
  expect(await stockOf(shop, "A")).toBe(4);
  const { body } = await place(20.1).expect(201);
  await shop.catalog.patch("A", { price: 12 });
  await place("20.1000").expect(201, body);
  await place("24.00").expect(422);
});

test("an order's fields are checked, and its metadata keeps its digits", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", flour);
  for (const [field, value] of [
    ["expectedTotal", "20,00"],
    ["expectedTotal", -1],
    ["reference", "x".repeat(257)],
    ["reference", "a\0"],
    ["metadata", ["street"]],
  ]) {
    const { body } = await api
      .post("/v1/orders")
      .send({ ...orderOf("A"), [field]: value })
      .expect(400);
    expect(body.errors[0].field).toBe(field);
  }
  await api
    .post("/v1/orders")
    .send({ ...orderOf("A"), metadata: { note: "x".repeat(8_192) } })
    .expect(413);
  expect((await shop.orders.list()).items).toEqual([]);

  const metadata = '"metadata":{"erp":1234567890123456789}';
  const text = JSON.stringify(orderOf("A")).replace(/}$/, `,${metadata}}`);
  const place = () => api.post("/v1/orders").type("json").set("Idempotency-Key", "k").send(text).expect(201);
  for (const reply of [await place(), await place(), await api.get("/v1/orders")])
    expect(reply.text).toContain(metadata);
});

test("orders are listed from since, up to until, page by page", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", flour);
  const placed = [];
  for (const day of ["01", "02", "03", "04"]) {
    const { id } = await shop.orders.place(orderOf("A"));
    await shop.database.query("UPDATE corral_orders SET created_at = $2 WHERE id = $1", [
      id,
      `2026-03-${day}T00:00Z`,
    ]);
    placed.push(id);
  }
  const list = async (query) => (await api.get("/v1/orders").query(query).expect(200)).body;
  const between = { since: "2026-03-02", until: "2026-03-04T03:00:00+03:00", status: "placed", limit: 1 };
  const first = await list(between);
  const second = await list({ ...between, cursor: first.next });
  expect([ids(first), ids(second), second.next]).toEqual([[placed[2]], [placed[1]], null]);
  expect(ids(await shop.orders.list({ until: new Date("2026-03-02") }))).toEqual([placed[0]]);
  for (const since of ["yesterday", "2026-02-30", "2026-03-02T09:30", "0000-01-01", "2026-03-02T25:00Z"]) {
    expect((await api.get("/v1/orders").query({ since }).expect(400)).body.errors[0].field).toBe("since");
  }
  await api.get("/v1/orders?status=shipped").expect(400);
});
