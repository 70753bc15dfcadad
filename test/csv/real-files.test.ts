import { createReadStream, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fromUnits, toUnits } from "../../src/shop/price.js";
import { openShop, startShop } from "../support/shop.js";
import { sharedData } from "../support/stores.js";

const liquor = sharedData("bc-liquor/BC_Liquor_Store_Product_Price_List.csv");
const northwind = sharedData("northwind/products.csv");
const wooCommerce = sharedData("woocommerce/sample_products.csv");

test.skipIf(!liquor)("British Columbia's price list imports, and pages back through the cache", async () => {
  const { api, guest } = await startShop();
  const path =
    "/v1/products/import?sku=PRODUCT_SKU_NO&name=PRODUCT_LONG_NAME&price=CURRENT_DISPLAY_PRICE&category=PRODUCT_CLASS_NAME";
  const send = (more) =>
    api
      .post(path + more)
      .type("text/csv")
      .send(readFileSync(liquor));
  const errors = [{ line: 1531, column: "CURRENT_DISPLAY_PRICE", message: "The price is blank." }];
  expect((await send("").expect(422)).body.errors).toEqual(errors);
  expect((await send("&skipInvalid=true").expect(200)).body).toMatchObject({
    created: 6_143,
    updated: 0,
    unchanged: 0,
    skipped: 1,
    errors,
  });

  const { items: categories } = (await guest.get("/v1/categories").expect(200)).body;
  expect(categories).toHaveLength(7);
  for (const status of [/fwd=miss/, /hit/]) {
    const prices = [];
    for (const { name } of categories) {
      let cursor: string | undefined;
      do {
        const { body } = await guest
          .get("/v1/products")
          .query({ category: name, limit: 1_000, cursor })
          .expect("Cache-Status", status);
        prices.push(...body.items.map(({ price }) => toUnits(price)));
        cursor = body.next;
      } while (cursor);
    }
    expect([prices.length, fromUnits(prices.reduce((sum, units) => sum + units))]).toEqual([
      6_143,
      "867571.61",
    ]);
  }
});

test.skipIf(!northwind)("Northwind's products import without naming a column", async () => {
  const { shop } = await openShop();
  expect(await shop.files.import(createReadStream(northwind))).toMatchObject({ created: 77, skipped: 0 });
  const [totals] = await shop.database.query(
    "SELECT sum(price) AS prices, sum(stock) AS stock FROM corral_products",
  );
  expect(totals).toEqual({ prices: "2222.7100", stock: "3119" });
  expect((await shop.catalog.get("38")).name).toBe("Côte de Blaye");
});

test.skipIf(!wooCommerce)("WooCommerce's sample imports without naming a column", async () => {
  const { shop } = await openShop();
  const { created, errors, format } = await shop.files.import(readFileSync(wooCommerce));
  expect([format, created, errors.map(({ line }) => line)]).toEqual(["woocommerce", 22, [2, 3, 24]]);
  const [filled] = await shop.database.query(
    "SELECT count(category) AS categories, count(stock) AS stock FROM corral_products",
  );
  expect(filled).toEqual({ categories: "22", stock: "0" });
  expect(await shop.catalog.get("woo-beanie")).toMatchObject({
    name: "Beanie",
    price: "20.00",
    category: "Clothing > Accessories",
  });
});
