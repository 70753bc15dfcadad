import fc from "fast-check";
import { expect, test } from "vitest";
import { fold } from "../../src/shop/catalog/folding.js";
import { fingerprint } from "../../src/support/idempotency.js";
import { openShop, startShop } from "../support/shop.js";
import { everyPage, SEARCHES, skus, stockForSearch } from "./fixtures.js";

test("a search matches the starts of words, whatever their case and accents, and its signs are only text", async () => {
  const { shop, guest } = await startShop();
  await stockForSearch(shop);
  for (const [q, expected] of Object.entries(SEARCHES)) {
    expect([q, skus((await guest.get("/v1/products").query({ q }).expect(200)).body)]).toEqual([q, expected]);
  }
  expect((await shop.catalog.list({ q: " " })).items).toHaveLength(8);
});

test("Postgres folds every character as the process does, and as the indexes that exist were built", async () => {
  const { shop } = await openShop();
  const characters = Array.from({ length: 0xffff }, (_, at) => String.fromCharCode(at + 1)).filter(
    (each) => each < "\u0600" || /[\u1e00-\u2200\u3000-\u3100\uff00-\uffff]/.test(each),
  );
  const rows = await shop.database.query("SELECT corral_fold(each) AS key FROM unnest($1::text[]) AS each", [
    characters,
  ]);
  expect(rows.map(({ key }) => key)).toEqual(characters.map(fold));
  const text = characters.join("");
  expect(await shop.database.query("SELECT corral_fold($1) AS key", [text])).toEqual([{ key: fold(text) }]);
  expect(fingerprint(characters.map(fold))).toBe("u-yKkIiKAmS2neIMDVRWNG");
});

test("an exact SKU comes first and only once, at any page size", async () => {
  const { shop } = await openShop();
  for (const sku of ["A-1", "Rye", "rye", "Z-1"])
    await shop.catalog.put(sku, { name: "Rye", price: sku.length });
  for (const limit of [1, 2, 50]) {
    expect(await everyPage(shop, { q: "rye", limit })).toEqual(["rye", "A-1", "Rye", "Z-1"]);
    expect(await everyPage(shop, { q: "RYE", sort: "-price", limit })).toEqual(["Rye", "rye", "Z-1", "A-1"]);
  }
  expect(await everyPage(shop, { q: "rye", category: "none" })).toEqual([]);
});

test("any mix of search, sort and filters pages through what a plain scan finds", async () => {
  const { shop } = await openShop();
  const word = fc.constantFrom("Éclair", "eclair", "Zest", "apple", "Apple");
  const product = fc.record({
    name: fc.tuple(word, fc.option(word, { nil: "" })).map((words) => words.join(" ")),
    price: fc.constantFrom("2.00", "9.50", "10.00", "10.0001"),
    category: fc.constantFrom("one", "two", null),
    tags: fc.subarray(["x", "y"]),
    stock: fc.constantFrom(0, 3, null),
  });
  const products = fc
    .sample(product, { seed: 1, numRuns: 300 })
    .map((each, at) => ({ ...each, sku: `P${100 + at}`, name: at % 60 ? each.name : "rare" }));
  await shop.database.query(
    "INSERT INTO corral_products SELECT * FROM json_populate_recordset(NULL::corral_products, $1)",
    [JSON.stringify(products.map((each) => ({ ...each, category_key: each.category })))],
  );
  const query = fc.record(
    {
      q: fc.constantFrom("ecl", "APPLE z", "rare"),
      sort: fc.constantFrom("sku", "name", "price", "-price"),
      category: fc.constant("one"),
      tag: fc.constant("x"),
      minPrice: fc.constant(9.5),
      maxPrice: fc.constant("10"),
      inStock: fc.boolean(),
    },
    { requiredKeys: [] },
  );
  for (const each of [{ q: "rare" }, ...fc.sample(query, { seed: 2, numRuns: 30 })]) {
    const { q = "", sort, category, tag, minPrice = 0, maxPrice = 99, inStock } = each;
    const key = (one) => (sort === "name" ? fold(one.name) : sort?.includes("price") ? Number(one.price) : 0);
    const expected = products
      .filter((one) =>
        fold(q)
          .split(" ")
          .every((start) => ` ${fold(one.name)}`.includes(` ${start}`)),
      )
      .filter((one) => (!category || one.category === category) && (!tag || one.tags.includes(tag)))
      .filter((one) => Number(one.price) >= minPrice && Number(one.price) <= Number(maxPrice))
      .filter((one) => inStock === undefined || (one.stock !== 0) === inStock)
      .sort((a, b) => (key(a) < key(b) ? -1 : Number(key(a) > key(b))))
      .map(({ sku }) => sku);
    const found = await everyPage(shop, { ...each, limit: q === "rare" ? 1 : 23 });
    expect([each, found]).toEqual([each, sort === "-price" ? expected.reverse() : expected]);
  }
});

test("a word whose products lie in far-apart runs is paged through whole", async () => {
  const { shop } = await openShop();
  await shop.database.query(
    `INSERT INTO corral_products (sku, name, price)
     SELECT 1000 + at, CASE WHEN at % 1500 < 7 THEN 'МУКА' ELSE 'Сахар' END, 1 FROM generate_series(0, 3100) AS at`,
  );
  const runs = [1000, 2500, 4000].flatMap((first) => [0, 1, 2, 3, 4, 5, 6].map((at) => `${first + at}`));
  for (const limit of [2, 10, 50]) expect(await everyPage(shop, { q: "мук", limit })).toEqual(runs);
});

test("the longest names and SKUs fit the indexes and a cursor", async () => {
  const { shop, guest } = await startShop();
  const long = (seed) =>
    String.fromCodePoint(...fc.sample(fc.integer({ min: 0x20000, max: 0x2a000 }), { seed, numRuns: 256 }));
  for (const seed of [1, 2])
    await shop.catalog.put(long(seed), { name: long(3), category: long(4), price: 1 });
  const page = (cursor) => guest.get("/v1/products").query({ sort: "name", limit: 1, cursor }).expect(200);
  expect((await page((await page(undefined)).body.next)).body).toMatchObject({ items: [{}], next: null });
});

test("a bad query is refused with its field's name", async () => {
  const { shop, guest } = await startShop();
  await stockForSearch(shop);
  const { next } = await shop.catalog.list({ sort: "name", limit: 1 });
  const bad = {
    "q=%00": "q",
    [`q=${[..."abcdefghijklmnopq"].join("+")}`]: "q",
    "sort=stock": "sort",
    "minPrice=cheap": "minPrice",
    "minPrice=5&maxPrice=4": "minPrice",
    "inStock=maybe": "inStock",
    [`sort=price&cursor=${next}`]: "cursor",
    [`cursor=${next}`]: "cursor",
    "sku=a&sort=name": "sort",
    [Array(201).fill("sku=a").join("&")]: "sku",
  };
  for (const [query, field] of Object.entries(bad)) {
    expect((await guest.get(`/v1/products?${query}`).expect(400)).body.errors[0].field).toBe(field);
  }
});

test("a basket comes in the order asked, without the unknown, and takes filters", async () => {
  const { shop, guest } = await startShop();
  await stockForSearch(shop);
  const basket = await shop.catalog.getMany(["SU-1", "nothing", "CR-1", "SU-1"]);
  expect(basket).toEqual([await shop.catalog.get("SU-1"), await shop.catalog.get("CR-1")]);
  expect(await shop.catalog.getMany([])).toEqual([]);
  const items = basket.map((product) => ({ ...product, inStock: true }));
  await guest.get("/v1/products?sku=SU-1&sku=nothing&sku=CR-1").expect(200, { items, next: null });
  expect(skus((await guest.get("/v1/products?sku=CR-1")).body)).toEqual(["CR-1"]);
  expect(skus((await guest.get("/v1/products?sku=SU-1&sku=CR-1&category=DAIRY")).body)).toEqual(["CR-1"]);
});
