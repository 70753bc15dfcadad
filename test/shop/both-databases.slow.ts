import { join } from "node:path";
import { expect, test } from "vitest";
import { EmbeddedDatabase } from "../../dist/cli/embedded/pglite.js";
import { tempFolder } from "../support/command.js";
import { startShop } from "../support/shop.js";
import { newDatabase } from "../support/stores.js";
import { effectsOf, flour, messagesOf } from "./fixtures.js";
import { delivered, ids, orderOf, stockOf } from "./order-helpers.js";

test.each([
  ["Postgres", newDatabase],
  ["the embedded database", () => EmbeddedDatabase.open(join(tempFolder(), "data"))],
])("on %s, an order is cancelled or fulfilled, once, and is listed by its status", async (_, open) => {
  const { api, shop, kit } = await startShop({ database: await open() });
  await shop.catalog.put("A", { ...flour, stock: 4 });
  const extras = { reference: "PO-1", metadata: { street: "Mühlgasse\0 1" } };
  const kept = (
    await api
      .post("/v1/orders")
      .send({ ...orderOf("A"), ...extras })
      .expect(201)
  ).body;
  const dropped = await shop.orders.place(orderOf("A"));
  expect(kept).toMatchObject({ status: "placed", ...extras, fulfilledAt: null, cancelledAt: null });
  await api.get(`/v1/orders/${kept.id}`).expect(200, kept);
  expect((await shop.catalog.list()).items[0].inStock).toBe(false);

  const cancels = await Promise.all(
    [1, 2, 3, 4].map(() => api.post(`/v1/orders/${dropped.id}/cancel`).expect(200)),
  );
  expect(new Set(cancels.map(({ text }) => text)).size).toBe(1);
  expect(cancels[0].body).toEqual({ ...dropped, status: "cancelled", cancelledAt: expect.any(String) });
  expect([await stockOf(shop, "A"), (await shop.catalog.list()).items[0].inStock]).toEqual([2, true]);
  const { body: fulfilled } = await api.post(`/v1/orders/${kept.id}/fulfil`).expect(200);
  expect(fulfilled).toEqual({ ...kept, status: "fulfilled", fulfilledAt: expect.any(String) });
  await api.post(`/v1/orders/${kept.id}/fulfil`).expect(200, fulfilled);
  expect((await api.post(`/v1/orders/${kept.id}/cancel`).expect(409)).body).toMatchObject({
    code: "WRONG_ORDER_STATE",
    orderStatus: "fulfilled",
  });
  await api.post(`/v1/orders/${dropped.id}/fulfil`).expect(409);
  for (const action of ["cancel", "fulfil"]) await api.post(`/v1/orders/nothing/${action}`).expect(404);

  await delivered(shop);
  expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 1, messages: 3 });
  expect((await kit.queue("fulfilment").listJobs()).items[0].data).toEqual({ orderId: kept.id });
  expect(await kit.queue("fulfilment").findJob(dropped.id)).toMatchObject({ state: "dead", cancelled: true });
  expect((await messagesOf(kit, "u1"))[2]).toEqual({ type: "order.cancelled", orderId: dropped.id });
  const listed = async (status) => ids((await api.get(`/v1/orders?status=${status}`).expect(200)).body);
  expect(await Promise.all(["placed", "fulfilled", "cancelled"].map(listed))).toEqual([
    [],
    [kept.id],
    [dropped.id],
  ]);

  await kit.queue("fulfilment").configure({ maxLength: 1 });
  await shop.orders.place(orderOf("A"));
  const failing = async () => (await api.get("/v1/outbox").expect(200)).body.failing;
  await expect.poll(failing).toMatchObject([{ kind: "job", target: "fulfilment" }]);
  const effect = `/v1/outbox/effects/${(await failing())[0].id}`;
  await api.delete(effect).expect(204);
  await api.delete(effect).expect(404);
});
