import { expect } from "vitest";
import { startShop } from "../support/shop.js";
import { MARKUP, openDashboard, test } from "./page.js";

async function startStockedShop(options = {}) {
  const service = await startShop(options);
  const products = { A: ["Crème fraîche", "4.00"], B: ["Crème brûlée", "9.00"], C: ["Salt", "1.00"] };
  for (const [sku, [name, price]] of Object.entries(products)) {
    await service.api.put(`/v1/products/${sku}`).send({ name, price, stock: 10 }).expect(201);
  }
  const order = (userId: string) => service.shop.orders.place({ userId, items: [{ sku: "A", quantity: 2 }] });
  return { ...service, order };
}

test("a search, its order and an open product outlast a reload", async () => {
  const { url } = await startStockedShop();
  const { page, link, dialog, column, enter, visit } = await openDashboard(url);
  await visit("catalog");
  await page.getByLabel("Sort by").selectOption("Highest price");
  await enter("Search", "creme");
  await expect.poll(() => column("Products", "SKU")).toEqual(["B", "A"]);
  await link("B").click();
  await page.reload();
  await dialog.getByText("Crème brûlée").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(() => column("Products", "SKU")).toEqual(["B", "A"]);
  expect(await page.getByLabel("Search").inputValue()).toBe("creme");
});

test("orders are filtered and cancelled, and one that was settled meanwhile says so", async () => {
  const { url, api, shop, order } = await startStockedShop();
  const [first, second] = [await order(MARKUP), await order("bob")];
  const { link, button, dialog, column, enter, confirm, sees, visit } = await openDashboard(url, {
    failures: /409/,
  });
  await visit("orders");
  await expect.poll(() => column("Orders", "User")).toEqual(["bob", MARKUP]);
  await enter("User id", MARKUP);
  await expect.poll(() => column("Orders", "User")).toEqual([MARKUP]);
  await link(first.id).click();
  await button("Cancel order").click();
  await confirm("Cancel order");
  await sees(/^Cancelled$/);
  expect((await api.get("/v1/products/A")).body.stock).toBe(8);

  await visit("orders", { id: second.id });
  await button("Fulfil").click();
  await shop.orders.cancel(second.id);
  await dialog.getByRole("button", { name: "Fulfil" }).click();
  await sees("The order was cancelled, so it cannot be fulfilled");
});

test("the outbox shows a failing effect, which can be given up", async () => {
  const { url, kit, shop, order } = await startStockedShop({ onError() {} });
  await kit.queue("fulfilment").add(1);
  await kit.queue("fulfilment").configure({ maxLength: 1 });
  await order("ann");
  const { button, column, confirm, sees, visit } = await openDashboard(url);
  await visit("outbox");
  await expect
    .poll(() => column("Failing effects", "Error"))
    .toEqual([expect.stringContaining("QUEUE_FULL")]);
  await button("Give up").click();
  await confirm("Give up");
  await sees("No effect is failing");
  expect(await shop.outbox.status()).toMatchObject({ pending: 0 });
});
