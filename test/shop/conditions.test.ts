import { expect, test } from "vitest";
import { etagOf } from "../../src/shop/index.js";
import { openShop, openSql, startShop } from "../support/shop.js";
import { flour } from "./fixtures.js";

const PATH = "/v1/products/A";

test("a write with the ETag of before an order is a 412, and one with today's passes", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", { ...flour, stock: 10 });
  const { body, headers } = await api.get(PATH);
  await shop.orders.place({ userId: "u", items: [{ sku: "A", quantity: 4 }] });
  const writes = [
    () => api.put(PATH).send(body),
    () => api.patch(PATH).send({ stock: 9 }),
    () => api.post(`${PATH}/stock`).send({ delta: 2 }),
    () => api.delete(PATH),
  ];
  for (const write of writes) await write().set("If-Match", headers.etag).expect(412);
  expect((await api.get(PATH)).body.stock).toBe(6);

  let { etag } = (await api.get(PATH)).headers;
  for (const write of writes) {
    const reply = await write().set("If-Match", `"other", ${etag}`);
    expect(reply.ok).toBe(true);
    etag = reply.headers.etag;
  }
  for (const write of writes) await write().set("If-Match", "*").expect(412);
});

test("of parallel creations with If-None-Match: *, one succeeds", async () => {
  const { api } = await startShop();
  const create = (_, stock) =>
    api
      .put(PATH)
      .set("If-None-Match", "*")
      .send({ ...flour, stock });
  const replies = await Promise.all(Array.from({ length: 8 }, create));
  expect(replies.map(({ status }) => status).sort()).toEqual([201, ...Array(7).fill(412)]);
  await api.get(PATH).expect(200, replies.find(({ ok }) => ok).body);
});

test("the condition is checked against the row that the write locks", async () => {
  const { shop, database } = await openShop();
  const [seller, watcher] = [await openSql(database), await openSql(database)];
  const { product } = await shop.catalog.put("A", { ...flour, stock: 10 });
  await seller("BEGIN; UPDATE corral_products SET stock = 6");
  const writing = shop.catalog.put("A", product, { ifMatch: etagOf(product) }).catch((error) => error);
  const waiting =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(() => watcher(waiting), { timeout: 15_000 }).toHaveLength(1);
  await seller("COMMIT");
  expect((await writing).code).toBe("PRECONDITION_FAILED");
});
