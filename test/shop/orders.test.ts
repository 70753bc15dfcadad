import { expect, test } from "vitest";
import { openShop, startShop } from "../support/shop.js";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";
import { effectsOf, flour, messagesOf, pendingEffects } from "./fixtures.js";

const one = (sku) => ({ items: [{ sku, quantity: 1 }] });

test("an order takes the stock, adds up exactly, and has each of its effects", async () => {
  const { api, shop, kit } = await startShop();
  await shop.catalog.put("A", { name: "Rye", price: "0.10", stock: 5 });
  await shop.catalog.put("B", { name: "Yeast", price: "1.0051" });
  const items = [
    { sku: "B", quantity: 2 },
    { sku: "A", quantity: 1 },
    { sku: "A", quantity: 2 },
  ];
  const { body: order } = await api.post("/v1/orders").send({ userId: "u1", items }).expect(201);
  expect(order).toMatchObject({
    userId: "u1",
    total: "2.3102",
    items: [
      { sku: "B", name: "Yeast", quantity: 2, price: "1.0051" },
      { sku: "A", name: "Rye", quantity: 3, price: "0.10" },
    ],
  });
  expect([(await shop.catalog.get("A")).stock, (await shop.catalog.get("B")).stock]).toEqual([2, null]);
  await shop.catalog.delete("A");
  await api.get(`/v1/orders/${order.id}`).expect(200, order);

  await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 3, jobs: 1, messages: 1 });
  expect(await messagesOf(kit, "u1")).toEqual([{ type: "order.placed", orderId: order.id }]);
  expect((await api.get("/v1/queues/fulfilment/jobs?state=waiting")).body.items[0].data).toEqual({
    orderId: order.id,
  });
  expect((await api.get("/v1/leaderboards/bestsellers/entries/B").expect(200)).body.score).toBe(2);
});

test("units add up on a board that was defined with another mode", async () => {
  const { shop, kit } = await openShop();
  await kit.leaderboards.define("bestsellers", { period: "month" });
  await shop.catalog.put("A", flour);
  for (const userId of ["u1", "u1"]) await shop.orders.place({ userId, ...one("A") });
  await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 2, messages: 2 });
});

test("an order that cannot be filled says why", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", { ...flour, stock: 0 });
  const place = (order) => api.post("/v1/orders").send({ userId: "u1", ...order });
  expect((await place(one("A")).expect(409)).body).toMatchObject({
    code: "OUT_OF_STOCK",
    sku: "A",
    available: 0,
  });
  expect((await place(one("B")).expect(422)).body).toMatchObject({ code: "UNKNOWN_SKU", sku: "B" });
  await place({ items: [] }).expect(400);
  await place({ items: [{ sku: "A", quantity: 0 }] }).expect(400);
  expect((await api.post("/v1/orders").send(one("A")).expect(400)).body.errors[0].field).toBe("userId");
  await api.get("/v1/orders").expect(200, { items: [], next: null });
  await api.get("/v1/orders/nothing").expect(404);
});

test("a user places and reads their own orders alone, newest first", async () => {
  const { api, shop, signIn } = await startShop();
  await shop.catalog.put("A", flour);
  const [mine, theirs] = await Promise.all([signIn("u1"), signIn("u2")]);
  const orders = [];
  for (const user of [mine, theirs, mine])
    orders.push((await user.post("/v1/orders").send(one("A")).expect(201)).body);
  const { body } = await mine.get("/v1/orders?limit=1").expect(200);
  expect(body.items).toEqual([orders[2]]);
  await mine.get(`/v1/orders?limit=1&cursor=${body.next}`).expect(200, { items: [orders[0]], next: null });
  await mine.get(`/v1/orders/${orders[0].id}`).expect(200);
  await mine.get(`/v1/orders/${orders[1].id}`).expect(404);
  await mine.get("/v1/orders?userId=u2").expect(403);
  await mine
    .post("/v1/orders")
    .send({ userId: "u2", ...one("A") })
    .expect(403);
  await api.get("/v1/orders?userId=u2").expect(200, { items: [orders[1]], next: null });
  await api.get("/v1/orders").expect(200, { items: orders.toReversed(), next: null });
});

test("repeats of one idempotency key get one order, and keys are per caller", async () => {
  const { shop, kit, signIn } = await startShop();
  await shop.catalog.put("A", { ...flour, stock: 2 });
  const [first, second] = await Promise.all([signIn("u1"), signIn("u2")]);
  const place = (user, order) => user.post("/v1/orders").set("Idempotency-Key", "k").send(order);
  const replies = await Promise.all(Array.from({ length: 12 }, () => place(first, one("A")).expect(201)));
  expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
  expect((await place(first, one("B")).expect(422)).body.code).toBe("IDEMPOTENCY_MISMATCH");
  expect((await place(second, one("A")).expect(201)).body.id).not.toBe(replies[0].body.id);
  await place(first, one("A")).expect(201, replies[0].body);
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 2, messages: 1 });
});

test("orders that name the same products in opposite orders do not deadlock", async () => {
  const { shop } = await openShop();
  for (const sku of ["B", "A"]) await shop.catalog.put(sku, { ...flour, stock: 30 });
  const items = [...one("A").items, ...one("B").items];
  await Promise.all(
    Array.from({ length: 30 }, (_, index) =>
      shop.orders.place({ userId: "u1", items: index % 2 ? items : items.toReversed() }),
    ),
  );
  expect((await shop.catalog.list()).items.map(({ inStock }) => inStock)).toEqual([false, false]);
});

test("the largest order, which sells out products with many tags, has all its effects", async () => {
  const { shop, kit } = await openShop();
  await shop.database.query(
    `INSERT INTO corral_products (sku, name, price, tags, stock)
     SELECT n, 'Rye', 1, ARRAY['a' || n, 'b' || n], 1 FROM generate_series(1, 1000) AS n`,
  );
  await shop.catalog.list({ tag: "a1" });
  const items = Array.from({ length: 1_000 }, (_, index) => ({ sku: String(index + 1), quantity: 1 }));
  expect((await shop.orders.place({ userId: "u1", items })).total).toBe("1000.00");
  expect((await shop.catalog.list({ tag: "a1" })).items[0].inStock).toBe(false);
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect((await kit.leaderboard("bestsellers").list()).total).toBe(1_000);
});

test.each([4, 1_000])("an order of %i lines leaves under 2 kB in Redis, and counts once", async (lines) => {
  const prefix = newPrefix();
  const { shop, kit } = await openShop({ kit: openKit({ prefix }) });
  await shop.database.query(
    "INSERT INTO corral_products (sku, name, price) SELECT n, 'Rye', 1 FROM generate_series(1, 1000) AS n",
  );
  const items = Array.from({ length: lines }, (_, index) => ({ sku: String(index + 1), quantity: 1 }));
  const { state } = kit.connections;
  const delivered = () => expect.poll(() => pendingEffects(shop)).toBe(0);
  async function bytesAfter(orders: number) {
    for (let count = 0; count < orders; count++) await shop.orders.place({ userId: "u1", items });
    await delivered();
    // The standings grow with the catalog, and not with the orders.
    const keys = (await keysMatching(state, `${prefix}:*`)).filter((key) => !/:cache:|:all:/.test(key));
    const measure = (key) => state.command<number>("MEMORY", "USAGE", key, "SAMPLES", 0);
    return (await Promise.all(keys.map(measure))).reduce((sum, bytes) => sum + bytes);
  }
  const first = await bytesAfter(1);
  expect(((await bytesAfter(5)) - first) / 5).toBeLessThan(2_000);

  await shop.database.query("UPDATE corral_outbox SET delivered_to = NULL, due_at = now()");
  await delivered();
  expect(await effectsOf(kit, "1", "u1")).toEqual({ units: 6, jobs: 6, messages: 6 });
});
