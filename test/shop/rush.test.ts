import { request } from "node:http";
import { expect, test } from "vitest";
import { API_KEY } from "../support/app.js";
import { openSql, startShop } from "../support/shop.js";
import { flour } from "./fixtures.js";

const one = (sku) => ({ userId: "u1", items: [{ sku, quantity: 1 }] });

test("in a rush for one product the excess is refused, others are served, and who leaves orders nothing", async () => {
  const { api, guest, shop, url, server, database } = await startShop();
  for (const sku of ["hot", "other"]) await shop.catalog.put(sku, { ...flour, stock: 1_000 });
  const locker = await openSql(database);
  await locker("BEGIN; SELECT FROM corral_products WHERE sku = 'hot' FOR UPDATE");

  let open = 0;
  server.prependListener("request", (_req, res) => {
    open++;
    res.once("close", () => open--);
  });
  const statuses = [];
  const headers = { Authorization: `Bearer ${API_KEY}`, "Content-Type": "application/json" };
  const buyers = Array.from({ length: 520 }, () =>
    request(`${url}/v1/orders`, { method: "POST", headers, agent: false }, (reply) =>
      statuses.push(reply.statusCode),
    )
      .on("error", () => undefined)
      .end(JSON.stringify(one("hot"))),
  );
  await expect.poll(() => statuses).toEqual(Array(20).fill(503));
  expect((await api.post("/v1/orders").send(one("hot")).expect(503)).body.code).toBe("BUSY");
  expect((await guest.get("/readyz").expect(200)).body.stores.database).toBe("up");
  await api.post("/v1/orders").send(one("other")).expect(201);

  for (const buyer of buyers) buyer.destroy();
  await expect.poll(() => open).toBe(0);
  await locker("COMMIT");
  await api.post("/v1/orders").send(one("hot")).expect(201);
  expect((await shop.catalog.get("hot")).stock).toBe(999);
});
