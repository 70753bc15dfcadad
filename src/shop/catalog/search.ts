import type { Queryable } from "../../postgres/database.js";
import { type Page, toPage } from "../../support/page.js";
import { formatPrice } from "../price.js";
import { foldSql } from "./folding.js";
import { LISTED_COLUMNS, type ListedProduct } from "./queries.js";
import type { Filters } from "./query.js";
import { type Position, type ProductSort, SORTS, writePosition } from "./sorts.js";
import { PRODUCT_WORDS, startsQuery, wholeSkuQuery, wordsOf } from "./words.js";

/** How far a search walks the sort's index, for each product that it wants, and at most. */
const WALK_PER_ITEM = 60;
const MAX_WALK = 10_000;
/** A word that is rarer than this among the first rows will not fill the page, so the walk is not made. */
const PROBE_ROWS = 400;
const PROBE_MATCHES = 4;

/** A page that is searched, sorted, or filtered by price or stock. */
export interface Search extends Filters {
  q?: string | undefined;
  sort: ProductSort;
  after?: Position | undefined;
  size: number;
}

type Found = ListedProduct & { isExact?: boolean };

/** One query, whose cost does not depend on how deep the page lies. */
export async function selectSearchPage(database: Queryable, search: Search): Promise<Page<ListedProduct>> {
  const statement = new SearchStatement(search);
  const rows = await database.query<Found>(statement.text(), statement.params);
  const found = rows.map((row) => ({ ...row, price: formatPrice(row.price) }));
  const { items, next } = toPage(found, search.size, (last) =>
    writePosition(
      search.sort,
      last.isExact
        ? { value: "", sku: "" }
        : { value: SORTS[search.sort]?.valueOf(last) ?? "", sku: last.sku },
    ),
  );
  return { items: items.map(({ isExact, ...product }) => product), next };
}

class SearchStatement {
  readonly params: unknown[] = [];
  /** Conditions that the sort's own index answers. */
  private readonly onIndex: string[] = [];
  private readonly offIndex: string[] = [];
  private readonly afterCursor: string = "true";
  private readonly order: string;
  private readonly limit: number;

  constructor(private readonly search: Search) {
    const { category, tag, minPrice, maxPrice, inStock, after, size } = search;
    const sort = SORTS[search.sort];
    const forPrice = sort?.key === "price" ? this.onIndex : this.offIndex;
    if (category !== undefined) this.onIndex.push(`category_key = ${this.bind(category)}`);
    if (tag !== undefined) this.offIndex.push(`tags @> ARRAY[${this.bind(tag)}::text]`);
    if (minPrice !== undefined) forPrice.push(`price >= ${this.bind(minPrice)}::numeric`);
    if (maxPrice !== undefined) forPrice.push(`price <= ${this.bind(maxPrice)}::numeric`);
    if (inStock !== undefined) this.offIndex.push(inStock ? "(stock > 0 OR stock IS NULL)" : "stock = 0");

    const keys = sort ? [sort.key, "sku"] : ["sku"];
    if (after?.sku) {
      const values = [...(sort ? [sort.keyOf(this.bind(after.value))] : []), this.bind(after.sku)];
      this.afterCursor = `(${keys}) ${sort?.isDescending ? "<" : ">"} (${values})`;
    }
    this.order = keys.map((key) => (sort?.isDescending ? `${key} DESC` : key)).join(", ");
    // The one more shows that another page follows.
    this.limit = size + 1;
  }

  text(): string {
    if (this.search.q !== undefined) return this.searching(this.search.q);
    return `SELECT ${LISTED_COLUMNS} FROM corral_products
      WHERE ${all(...this.onIndex, ...this.offIndex, this.afterCursor)} ORDER BY ${this.order} LIMIT ${this.limit}`;
  }

  /**
   * A common word fills the page within a short walk of the sort's index. A rare one is quick to gather from
   * the word index and sort. The planner would choose by guessing that matches are spread evenly, and walk
   * half the catalog to reach "flour" by name. So this probes the first rows, walks a bounded way if the word
   * is common there, and gathers if that fell short.
   */
  private searching(q: string): string {
    const { onIndex, offIndex, afterCursor, order, limit } = this;
    const words = wordsOf(q);
    // A subquery hides the words from the planner, which then always gathers through the index.
    const has = (tsQuery: string | null) =>
      `${PRODUCT_WORDS} @@ (SELECT ${this.bind(tsQuery)}::text::tsquery)`;
    const matches = all(...offIndex, has(startsQuery(words)), "sku IS DISTINCT FROM (SELECT sku FROM exact)");
    // Costs a fifth of splitting a row into words, and passes over nearly all that do not match.
    const mayMatch = `${foldSql("searched")} LIKE ALL (${this.bind(words.map((word) => `%${word}%`))}::text[])`;
    const columns = "sku, name, price, category, tags, stock";
    const walk = (rows: number, wanted: number) => `SELECT ${columns} FROM (
        SELECT ${columns}, concat_ws(' ', sku, name, category, tags) AS searched
        FROM corral_products WHERE ${all(...onIndex, afterCursor)} ORDER BY ${order} LIMIT ${rows}
      ) AS near WHERE ${all(mayMatch, matches)} LIMIT ${wanted}`;
    return `SELECT ${LISTED_COLUMNS}, "isExact" FROM (
      WITH exact AS (
        SELECT ${columns} FROM corral_products WHERE ${all(...onIndex, ...offIndex, has(wholeSkuQuery(q)))}
        ORDER BY sku <> ${this.bind(q)}, sku LIMIT 1
      ), probed AS (
        ${walk(PROBE_ROWS, PROBE_MATCHES)}
      ), walked AS (
        SELECT * FROM (${walk(Math.min(PROBE_ROWS + WALK_PER_ITEM * limit, MAX_WALK), limit)}) AS far
        WHERE (SELECT count(*) FROM probed) = ${PROBE_MATCHES}
      ), gathered AS (
        SELECT * FROM (
          SELECT ${columns} FROM corral_products WHERE ${all(...onIndex, afterCursor, matches)} OFFSET 0
        ) AS every ORDER BY ${order} LIMIT ${limit}
      )
      SELECT *, true AS "isExact" FROM exact WHERE ${this.search.after === undefined}
      UNION ALL SELECT *, false FROM walked WHERE (SELECT count(*) FROM walked) = ${limit}
      UNION ALL SELECT *, false FROM gathered WHERE (SELECT count(*) FROM walked) < ${limit}
    ) AS found ORDER BY "isExact" DESC, ${order} LIMIT ${limit}`;
  }

  private bind(value: unknown): string {
    return `$${this.params.push(value)}`;
  }
}

function all(...conditions: string[]): string {
  return conditions.join(" AND ");
}
