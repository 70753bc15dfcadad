import { expect, test } from "vitest";
import { openShop, openSql, startShop } from "../support/shop.js";
import { at } from "./read.js";

const mug = { sku: "A", name: "Mug", price: "9.00", category: null, tags: [], description: null, stock: 10 };
const upload = (api, file, query = {}, type = "text/csv") =>
  api.post("/v1/products/import").query(query).type(type).send(file);
const buy = (shop, quantity) => shop.orders.place({ userId: "u", items: [{ sku: "A", quantity }] });

test("a dry run names the columns, and shows the first rows old beside new", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", mug);
  const file = "SKU;Name;Price;VK\nB;grün;2;3\nA;Mug;8;11,50";
  const { body } = await upload(api, file, { dryRun: true }, "text/csv; charset=windows-1252").expect(200);
  expect(body).toMatchObject({
    format: "plain",
    columns: { used: { sku: "SKU", name: "Name", price: "Price" }, consulted: [], ignored: ["VK"] },
    warnings: [at(1, "looks like UTF-8")],
  });
  expect(body.sample).toEqual([
    {
      line: 2,
      outcome: "created",
      before: null,
      after: { ...mug, sku: "B", name: "grÃ¼n", price: "2.00", stock: null },
    },
    { line: 3, outcome: "updated", before: mug, after: { ...mug, price: "8.00" } },
  ]);
});

test("a refusal has the headers for a form, and the field in doubt can be left alone", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", mug);
  const file = "SKU,Stock,Cost price\nA,4,3.10";
  expect((await upload(api, file).expect(422)).body).toMatchObject({
    field: "price",
    headers: ["SKU", "Stock", "Cost price"],
  });
  expect((await upload(api, file, { price: "" }).expect(200)).body.columns.ignored).toEqual(["Cost price"]);
  expect(await shop.catalog.get("A")).toEqual({ ...mug, stock: 4 });

  const { body } = await upload(api, "SKU;Bestand;VK\nA;1;2").expect(422);
  expect(body.detail).toMatch(/would change nothing.*"Bestand", "VK"/);
});

test("a product that becomes uncounted is warned of", async () => {
  const { shop } = await openShop();
  await shop.catalog.put("A", { ...mug, stock: 0 });
  const { warnings } = await shop.files.import(Buffer.from("SKU,Stock\nA,"), { dryRun: true });
  expect(warnings).toEqual([at(2, "sold out, and becomes uncounted")]);
});

test("'in stock' keeps a count, and ends 'sold out'", async () => {
  const { shop } = await openShop();
  await shop.catalog.put("A", mug);
  const stockAfter = async (availability) => {
    await shop.files.import(Buffer.from(`id,availability\nA,${availability}`));
    return (await shop.catalog.get("A")).stock;
  };
  expect([
    await stockAfter("in_stock"),
    await stockAfter("out_of_stock"),
    await stockAfter("in_stock"),
  ]).toEqual([10, 0, null]);
});

test("a confirm is refused once an order has changed what the preview showed", async () => {
  const { api, shop } = await startShop();
  await shop.catalog.put("A", mug);
  const preview = async (file) => (await upload(api, file, { dryRun: true }).expect(200)).body.previewToken;
  const [stocks, prices] = ["sku,name,price,stock\nA,Mug,9,10\nB,Pot,1,1", "sku,price\nA,7"];
  const [ofStocks, ofPrices] = [await preview(stocks), await preview(prices)];
  await buy(shop, 4);

  await upload(api, stocks, { previewToken: ofStocks }).expect(412);
  await upload(api, "sku,price\nA,6", { previewToken: ofPrices }).expect(412);
  expect(await shop.database.query("SELECT sku, stock FROM corral_products")).toEqual([
    { sku: "A", stock: 6 },
  ]);
  await upload(api, prices, { previewToken: ofPrices }).expect(200);
  await upload(api, stocks, { previewToken: await preview(stocks) }).expect(200);
});

test("a sale between an import's look and its lock is neither confirmed away nor undone", async () => {
  const { shop, database } = await openShop();
  const [seller, watcher] = [await openSql(database), await openSql(database)];
  await shop.catalog.put("A", mug);
  async function importDuringSale(file, options) {
    await seller("BEGIN; UPDATE corral_products SET stock = stock - 1");
    const importing = shop.files.import(Buffer.from(file), options).catch((error) => error);
    const waiting =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    await expect.poll(() => watcher(waiting), { timeout: 15_000 }).toHaveLength(1);
    await seller("COMMIT");
    return importing;
  }
  const { previewToken } = await shop.files.import(Buffer.from("sku,stock\nA,20"), { dryRun: true });
  expect((await importDuringSale("sku,stock\nA,20", { previewToken })).code).toBe("PRECONDITION_FAILED");
  await importDuringSale("id,price,availability\nA,5,in_stock");
  expect(await shop.catalog.get("A")).toMatchObject({ price: "5.00", stock: 8 });
});
