import { expect, test } from "vitest";
import type { ShopOptions } from "../../src/shop/index.js";
import { encodeCursor } from "../../src/support/page.js";
import { gate } from "../support/gate.js";
import { openShop } from "../support/shop.js";
import { keysMatching, newDatabase, newPrefix, openKit, openKits } from "../support/stores.js";
import { flour, skus, stockUp } from "./fixtures.js";
import { tapDatabase } from "./wire.js";

/** Two instances of one shop. The reader's queries pass through the tap. */
async function twoInstances(catalog?: ShopOptions["catalog"]) {
  const database = await newDatabase();
  const tap = await tapDatabase(database);
  const [one, two] = openKits(2);
  const writer = (await openShop({ kit: one, database, catalog })).shop;
  const reader = (await openShop({ kit: two, database: tap.url, catalog })).shop;
  /** Begins a read, and resolves once it has been served or is waiting for a load. */
  async function beginRead(read) {
    const decided = () => two.cache.stats().hits + two.cache.stats().misses;
    const before = decided();
    const result = read(reader);
    await expect.poll(decided).toBeGreaterThan(before);
    return { result };
  }
  return { writer, reader, tap, beginRead };
}

test("a write reaches every page that shows the product, and no other", async () => {
  const { writer, reader } = await twoInstances();
  await stockUp(writer, "salt", 1);
  const shown = async () => {
    const queries = {
      all: {},
      flour: { category: "flour" },
      sugar: { category: "SUGAR", limit: 20 },
      campaign: { tag: "campaign" },
      fine: { tag: "fine" },
      both: { category: "sugar", tag: "fine" },
    };
    const where = [];
    for (const [name, query] of Object.entries(queries)) {
      if (skus(await reader.catalog.list(query)).includes("A")) where.push(name);
    }
    const categories = (await reader.catalog.categories()).items.map(({ name }) => name);
    return { where, categories, category: (await reader.catalog.get("A"))?.category };
  };
  const absent = { where: [], categories: ["salt"], category: undefined };
  await reader.catalog.list({ category: "salt" });
  expect(await shown()).toEqual(absent);
  await writer.catalog.put("A", flour);
  expect(await shown()).toEqual({
    where: ["all", "flour", "campaign"],
    categories: ["flour", "salt"],
    category: "flour",
  });
  await writer.catalog.patch("A", { category: "Sugar", tags: ["fine"] });
  expect(await shown()).toEqual({
    where: ["all", "sugar", "fine", "both"],
    categories: ["salt", "Sugar"],
    category: "Sugar",
  });
  await writer.catalog.delete("A");
  expect(await shown()).toEqual(absent);
  expect((await reader.catalog.json.list({ category: "salt" })).outcome).toBe("hit");
});

test("an order leaves the pages cached, until it takes the last unit", async () => {
  const { writer, reader } = await twoInstances();
  await writer.catalog.put("A", { ...flour, stock: 2 });
  const order = () => writer.orders.place({ userId: "u1", items: [{ sku: "A", quantity: 1 }] });
  const inStock = async () => (await reader.catalog.list({ category: "flour" })).items[0].inStock;
  expect(await inStock()).toBe(true);
  await order();
  expect((await reader.catalog.json.list({ category: "flour" })).outcome).toBe("hit");
  expect((await reader.catalog.get("A")).stock).toBe(1);
  await order();
  expect(await inStock()).toBe(false);
  await writer.catalog.changeStock("A", 1);
  expect(await inStock()).toBe(true);
});

const writes = {
  "a new price": [(shop) => shop.catalog.patch("A", { price: 12 }), "12.00"],
  "a delete": [(shop) => shop.catalog.delete("A"), undefined],
  "an import": [(shop) => shop.files.import(Buffer.from("sku,price\nA,12\n")), "12.00"],
};
const reads = {
  product: async (shop) => (await shop.catalog.get("A"))?.price,
  "category page": async (shop) => (await shop.catalog.list({ category: "flour" })).items[0]?.price,
  "tag page": async (shop) => (await shop.catalog.list({ tag: "campaign" })).items[0]?.price,
};

test.each(Object.keys(writes))("a load that began before %s is given to no later read", async (change) => {
  const [write, expected] = writes[change];
  const { writer, reader, tap, beginRead } = await twoInstances();
  for (const read of Object.values(reads)) {
    await writer.catalog.put("A", flour);
    await writer.writer.write(async (_, effects) => effects.catalogChanged());
    const held = tap.holdNextRead();
    const first = read(reader);
    await held.entered;
    await write(writer);
    const second = await beginRead(read);
    held.open();
    await first;
    expect([await second.result, await read(reader), await read(writer)]).toEqual([
      expected,
      expected,
      expected,
    ]);
  }
});

test("a background refresh that began before a write is not stored", async () => {
  const { writer, reader, tap, beginRead } = await twoInstances({
    ttlMs: 60_000,
    jitterMs: 0,
    refreshAheadMs: 59_950,
  });
  const read = reads["category page"];
  await writer.catalog.put("A", flour);
  await read(reader);
  const held = tap.holdNextRead();
  await expect.poll(() => read(reader).then(() => tap.reads)).toBe(2);
  await held.entered;
  await writer.catalog.patch("A", { price: 12 });
  const second = await beginRead(read);
  held.open();
  expect([await second.result, await read(reader), await read(writer)]).toEqual(Array(3).fill("12.00"));
});

test("with early refresh, readers are served from the cache while the page reloads", async () => {
  const { writer, reader, tap } = await twoInstances({ ttlMs: 60_000, jitterMs: 0, refreshAheadMs: 59_000 });
  await stockUp(writer, "flour", 2);
  const read = () => reader.catalog.json.list({ category: "flour" });
  await read();
  const held = tap.holdNextRead();
  await expect.poll(() => read().then(() => tap.reads)).toBe(2);
  const during = await Promise.all(Array.from({ length: 100 }, read));
  expect(new Set(during.map(({ outcome }) => outcome))).toEqual(new Set(["hit"]));
  expect(tap.reads).toBe(2);
  held.open();
  await expect.poll(async () => (await read()).ttlMs).toBeGreaterThan(during[0].ttlMs);
});

test("pages that are warmed together expire across 60 to 70 seconds", async () => {
  const { writer, reader } = await twoInstances();
  await writer.database.query(
    `INSERT INTO corral_products (sku, name, price, category, category_key)
     SELECT n, 'Rye', 1, 'c' || n, 'c' || n FROM generate_series(1, 100) AS n`,
  );
  const startedAt = Date.now();
  await writer.warm();
  const pages = await Promise.all(
    Array.from({ length: 100 }, (_, index) => reader.catalog.json.list({ category: `c${index + 1}` })),
  );
  const lives = pages.map(({ ttlMs }) => ttlMs);
  expect(new Set(pages.map(({ outcome }) => outcome))).toEqual(new Set(["hit"]));
  expect(Math.min(...lives)).toBeGreaterThanOrEqual(60_000 - (Date.now() - startedAt) - 1);
  expect(Math.max(...lives)).toBeLessThanOrEqual(70_000);
  expect(Math.max(...lives) - Math.min(...lives)).toBeGreaterThan(7_000);
});

test("made-up limits and cursors do not fill the cache, and a made-up category is soon forgotten", async () => {
  const prefix = newPrefix();
  const { shop, kit } = await openShop({ kit: openKit({ prefix }) });
  await stockUp(shop, "flour", 3);
  for (let limit = 1; limit <= 1_000; limit += 9) await shop.catalog.list({ limit });
  for (let index = 0; index < 20; index++) {
    expect((await shop.catalog.list({ cursor: encodeCursor(`a${index}`) })).items).toHaveLength(3);
  }
  expect((await keysMatching(kit.connections.cache, `${prefix}:*products:list:*`)).length).toBeLessThan(8);
  expect((await shop.catalog.json.list({ category: "nothing" })).ttlMs).toBeLessThanOrEqual(10_000);
});

test("a flood of different pages leaves connections for an order", async () => {
  const { writer, reader, tap } = await twoInstances();
  await writer.catalog.put("A", { ...flour, stock: 1 });
  const held = gate();
  tap.beforeAnswer = held.wait;
  const flood = Array.from({ length: 40 }, (_, index) => reader.catalog.list({ category: `c${index}` }));
  await expect.poll(() => tap.reads).toBeGreaterThanOrEqual(6);
  await reader.orders.place({ userId: "u1", items: [{ sku: "A", quantity: 1 }] });
  expect(tap.reads).toBe(6);
  held.open();
  expect((await Promise.all(flood)).flatMap(skus)).toEqual([]);
});

test("a cold search costs one query across instances, and a write reaches it", async () => {
  const database = await newDatabase();
  const tap = await tapDatabase(database);
  const shops = await Promise.all(
    openKits(2).map(async (kit) => (await openShop({ kit, database: tap.url })).shop),
  );
  await shops[0].catalog.put("A", { ...flour, stock: 1 });
  const queries = [{ q: "rye" }, { q: "rye", category: "flour" }, { sort: "name", tag: "campaign" }];
  const found = () =>
    Promise.all(
      shops.flatMap(({ catalog }) =>
        queries.map((query) => catalog.list({ ...query, inStock: true }).then(skus)),
      ),
    );
  tap.reads = 0;
  expect([await found(), await found(), tap.reads]).toEqual([Array(6).fill(["A"]), Array(6).fill(["A"]), 3]);
  await shops[1].orders.place({ userId: "u1", items: [{ sku: "A", quantity: 1 }] });
  expect(await found()).toEqual(Array(6).fill([]));
});

test("a basket costs one query for all its misses, then none, and a write reaches it", async () => {
  const { writer, reader, tap } = await twoInstances();
  await writer.files.import(Buffer.from("sku,name,price\nA,a,1\nB,b,1\nC,c,1"));
  const prices = async () => (await reader.catalog.getMany(["C", "X", "A", "B"])).map(({ price }) => price);
  expect([await prices(), await prices(), tap.reads]).toEqual([
    Array(3).fill("1.00"),
    Array(3).fill("1.00"),
    1,
  ]);
  await writer.catalog.patch("A", { price: 2 });
  expect(await prices()).toEqual(["1.00", "2.00", "1.00"]);
});

test("a flood of searches leaves connections and loads to the category pages", async () => {
  const { writer, reader, tap } = await twoInstances();
  await writer.catalog.put("A", flour);
  const held = gate();
  tap.beforeAnswer = held.wait;
  const refused = [];
  const search = (_, index) =>
    reader.catalog.list({ q: `w${index}` }).catch(({ code }) => refused.push(code));
  const flood = Array.from({ length: 200 }, search);
  await expect.poll(() => [tap.reads, refused]).toEqual([3, Array(136).fill("BUSY")]);
  tap.beforeAnswer = undefined;
  expect(skus(await reader.catalog.list({ category: "flour" }))).toEqual(["A"]);
  expect(skus(await reader.catalog.list({ category: "flour", sort: "price" }))).toEqual(["A"]);
  held.open();
  await Promise.all(flood);
});

test("a sorted category page is stored when searches have used up their budget", async () => {
  const { shop } = await openShop({ catalog: { budgetBytes: 2_000 } });
  await shop.catalog.put("A", flour);
  const outcomeOf = async (query) => (await shop.catalog.json.list(query)).outcome;
  for (const q of ["a", "b", "c", "d"]) await outcomeOf({ q });
  expect(await outcomeOf({ q: "e" })).toBe("bypass");
  const sorted = { category: "flour", sort: "-price", inStock: true };
  expect([await outcomeOf(sorted), await outcomeOf(sorted)]).toEqual(["loaded", "hit"]);
});

test("real cursors, searches and baskets fill the cache only up to the budget, and are no load errors", async () => {
  const prefix = newPrefix();
  const { shop, kit } = await openShop({ kit: openKit({ prefix }), catalog: { budgetBytes: 20_000 } });
  const all = Array.from({ length: 100 }, (_, index) => `S${100 + index}`);
  await shop.files.import(
    Buffer.from(`sku,name,price,category\n${all.map((sku) => `${sku},Rye,1,flour\n`).join("")}`),
  );
  for (const [index, sku] of all.slice(0, 30).entries()) {
    expect((await shop.catalog.list({ cursor: encodeCursor(sku), limit: 1_000 })).items).toHaveLength(
      99 - index,
    );
    expect((await shop.catalog.list({ q: "rye", maxPrice: 1 + index })).items).toHaveLength(50);
  }
  expect(await shop.catalog.getMany(all)).toHaveLength(100);
  await shop.catalog.list({ cursor: encodeCursor("S100-gone") });

  const stored = async (kind) =>
    (await keysMatching(kit.connections.cache, `${prefix}:*products:${kind}:*`)).length;
  expect([await stored("list"), await stored("search"), await stored("sku")]).toEqual([2, 3, 23]);
  expect((await shop.catalog.json.list({ category: "flour" })).outcome).toBe("loaded");
  expect(kit.cache.stats().loadErrors).toBe(0);
});
