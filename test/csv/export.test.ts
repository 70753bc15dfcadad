import { buffer } from "node:stream/consumers";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openShop, startShop } from "../support/shop.js";

const AWKWARD = [
  ...[
    "=1+1",
    "+1",
    "-x",
    "@a",
    "'",
    "''=a",
    "'t Smisje",
    "'007",
    "007",
    '="007"',
    "1.2E+11",
    "12.0",
    "Total",
    "sku",
    "# note",
    "#N/A",
    "{a}",
    "[]",
    '=""',
  ],
  ...[
    " ",
    "\t",
    "\r",
    "\n",
    "\r\n",
    "\u00a0",
    "\ufeff",
    "\ufffd",
    "\u0085",
    ",",
    ";",
    "|",
    '"',
    "\\",
    "＝",
    "é",
    "😀",
    "a",
  ],
];
const text = fc
  .array(fc.constantFrom(...AWKWARD), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join(""));
const product = fc.record({
  sku: text,
  name: text,
  price: fc.constantFrom("1.299", "12.345", "0.00", "1000.00", "8.20", "0.0001", "99999999999.9999"),
  category: fc.option(text),
  tags: fc.uniqueArray(text, { maxLength: 3 }),
  description: fc.option(fc.oneof(text, fc.constant(""))),
  stock: fc.option(fc.nat()),
});

test("an export imports back unchanged, and none of its cells is a formula", async () => {
  const { shop } = await openShop();
  const products = [
    ...new Map(fc.sample(product, { seed: 7, numRuns: 4_000 }).map((each) => [each.sku, each])).values(),
  ];
  await shop.database.query(
    "INSERT INTO corral_products SELECT * FROM json_populate_recordset(NULL::corral_products, $1)",
    [JSON.stringify(products)],
  );
  const everything = () =>
    shop.database.query(
      "SELECT sku, name, price, category, tags, description, stock FROM corral_products ORDER BY sku",
    );
  const before = await everything();

  const file = await buffer(shop.files.export());
  expect(
    parse(file, { bom: true })
      .flat()
      .filter((cell) => /^\s*[=+\-@＝]|^[\t\r]/.test(cell)),
  ).toEqual([]);
  expect(await shop.files.import(file)).toMatchObject({
    created: 0,
    updated: 0,
    unchanged: products.length,
    skipped: 0,
    errors: [],
  });
  await shop.database.query("DELETE FROM corral_products");
  await shop.files.import(file);
  expect(await everything()).toEqual(before);
});

test("the route sends a file to a caller with a key, and an empty catalog is a header", async () => {
  const { api, guest, shop } = await startShop();
  const header = "\ufeffsku,name,price,category,stock,tags,description\r\n";
  await guest.get("/v1/products/export").expect(401);
  await api.get("/v1/products/export").expect(200, header);
  expect(await shop.files.import(Buffer.from(header))).toMatchObject({ created: 0, skipped: 0 });

  await shop.catalog.put("007", { name: "=Flour", price: "1.299", tags: ["a,b", "c"], stock: 0 });
  await api
    .get("/v1/products/export")
    .expect("Content-Type", "text/csv; charset=utf-8")
    .expect("Content-Disposition", /^attachment; filename="?products.csv/)
    .expect(200, `${header}007,'=Flour,1.2990,,0,"a\\,b, c",\r\n`);
});

test("an export that cannot begin is an error reply, not an empty file", async () => {
  const { api, shop } = await startShop();
  await shop.close();
  await api.get("/v1/products/export").expect(503);
});
