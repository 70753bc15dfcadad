import assert from "node:assert/strict";
import { writePosition } from "../../dist/src/shop/catalog/sorts.js";
import { encodeCursor } from "../../dist/src/support/page.js";
import { chance, openShop, product, sharedCatalog } from "../fixtures/catalog.js";
import { ceiling } from "../harness/goals.js";
import { percentile } from "../harness/statistics.js";

const PRODUCTS = 1_000_000;
const PAGES = 300;
const WARM_UP_PAGES = 20;
const SORTS = ["sku", "name", "price", "-price"];

/** The page after a product that was picked at random, and so at any depth. */
function after(sort, { sku, name, price }) {
  const value = { sku: "", name }[sort] ?? price;
  return { sort, cursor: encodeCursor(writePosition(sort, { value, sku })) };
}

const wordsOf = ({ name }) => name.split(" ");

/** Each is made from a product, so common words are asked for as often as they occur. */
const QUERIES = {
  "one word": (one) => ({ q: wordsOf(one)[0] }),
  "a word and the start of another": (one) => ({ q: `${wordsOf(one)[2]} ${wordsOf(one)[1].slice(0, 4)}` }),
  "a word that 6% have, which lie together by SKU": (one) => ({ q: wordsOf(one)[2] }),
  "a whole name, with a word that all have": (one) => ({ q: one.name }),
  "a SKU": (one) => ({ q: one.sku.toLowerCase() }),
  "one word, sorted, at any depth": (one, number) => ({
    q: wordsOf(one)[1],
    ...after(SORTS[number % 4], one),
  }),
  "one word in a category": (one) => ({ q: wordsOf(one)[0], category: one.category }),
  "sorted, at any depth": (one, number) => after(SORTS[1 + (number % 3)], one),
  "sorted and filtered, at any depth": (one, number) => ({
    ...(number % 2 ? { category: one.category } : { tag: one.tags[0] }),
    ...{ minPrice: 5, maxPrice: 200, inStock: true },
    ...after(SORTS[1 + (number % 3)], one),
  }),
};

const uncached = (queryOf) => async (context) => {
  const size = Math.round(PRODUCTS * Math.min(1, context.time));
  const databaseUrl = await sharedCatalog(context, size);
  // Without a budget nothing is stored, so every page is a miss.
  const { catalog } = await openShop({ ...context, databaseUrl }, { catalog: { budgetBytes: 0 } });
  const times = [];
  let found = 0;
  for (let number = 0; number < WARM_UP_PAGES + PAGES * Math.min(1, context.time); number++) {
    const query = queryOf(product(Math.floor(chance(number, 9) * size)), number);
    const startedAt = performance.now();
    const { body, outcome } = await catalog.json.list(query);
    if (number >= WARM_UP_PAGES) times.push(performance.now() - startedAt);
    assert.equal(outcome, "bypass");
    found += Math.sign(JSON.parse(body).items.length);
  }
  assert(found > times.length / 2, "most pages were empty");
  return { p50Ms: percentile(times, 50), p95Ms: percentile(times, 95), slowestMs: Math.max(...times) };
};

export const trials = Object.entries(QUERIES).map(([name, queryOf]) => ({
  case: name,
  contender: "Corral",
  run: uncached(queryOf),
}));

export const needsPostgres = true;

export const goals = Object.keys(QUERIES).map((name) =>
  ceiling(`Uncached page of a million products, p95: ${name}`, name, "p95Ms", 50, " ms"),
);
