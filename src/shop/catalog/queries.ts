import type { Queryable } from "../../postgres/database.js";
import { type Page, toPage } from "../../support/page.js";
import type { PagePlace } from "../keys.js";
import { formatPrice } from "../price.js";
import { categoryKey, PRODUCT_COLUMNS, type Product, toProduct } from "../product.js";

/** A product as lists show it: without a count, so that an order does not end the cached page. */
export interface ListedProduct extends Omit<Product, "description" | "stock"> {
  /** True too when stock is not counted. */
  inStock: boolean;
}

/** A category that has products. */
export interface Category {
  /** One of the spellings that its products use. */
  name: string;
  /** How many products it has. */
  count: number;
}

/** One list of the catalog: its rows from `after` on, that one included, and what they are sorted by. */
export interface List<Item> {
  select(database: Queryable, place: PagePlace, limit: number): Promise<Item[]>;
  placeOf(item: Item): string;
}

export const LISTED_COLUMNS = `sku, name, price, category, tags, stock IS DISTINCT FROM 0 AS "inStock"`;

export const productList: List<ListedProduct> = {
  async select(database, { category, tag, after }, limit) {
    const rows = await database.query<ListedProduct>(
      `SELECT ${LISTED_COLUMNS} FROM corral_products
       WHERE ($1::text IS NULL OR category_key = $1) AND ($2::text IS NULL OR tags @> ARRAY[$2]) AND sku >= $3
       ORDER BY sku LIMIT $4`,
      [category ?? null, tag ?? null, after ?? "", limit],
    );
    return rows.map((row) => ({ ...row, price: formatPrice(row.price) }));
  },
  placeOf: ({ sku }) => sku,
};

export const categoryList: List<Category> = {
  select: (database, { after }, limit) =>
    database.query(
      `SELECT min(category) AS name, count(*)::integer AS count FROM corral_products
       WHERE category_key >= $1 GROUP BY category_key ORDER BY category_key LIMIT $2`,
      [after ?? "", limit],
    ),
  placeOf: ({ name }) => categoryKey(name),
};

/** One query. `cursorExists` is false for a cursor that was made up, or whose item has left the list. */
export async function selectPage<Item>(database: Queryable, list: List<Item>, place: PagePlace) {
  const rows = await list.select(database, place, place.size + 2);
  const startsAtCursor = rows[0] !== undefined && list.placeOf(rows[0]) === place.after;
  const page: Page<Item> = toPage(startsAtCursor ? rows.slice(1) : rows, place.size, list.placeOf);
  return { page, cursorExists: startsAtCursor || place.after === undefined };
}

export async function selectProduct(database: Queryable, sku: string): Promise<Product | undefined> {
  const sql = `SELECT ${PRODUCT_COLUMNS} FROM corral_products WHERE sku = $1`;
  return (await database.query<Product>(sql, [sku])).map(toProduct)[0];
}

/** By SKU, those that exist. */
export async function selectProducts(database: Queryable, skus: string[]): Promise<Map<string, Product>> {
  const sql = `SELECT ${PRODUCT_COLUMNS} FROM corral_products WHERE sku = ANY ($1::text[])`;
  return new Map((await database.query<Product>(sql, [skus])).map((row) => [row.sku, toProduct(row)]));
}

/** Locks in SKU order, so that two orders for the same products cannot deadlock. */
export async function lockProducts(tx: Queryable, skus: string[]): Promise<Product[]> {
  const sql = `SELECT ${PRODUCT_COLUMNS} FROM corral_products WHERE sku = ANY ($1::text[]) ORDER BY sku FOR UPDATE`;
  return (await tx.query<Product>(sql, [skus])).map(toProduct);
}

function values({ sku, name, price, category, tags, description, stock }: Product): unknown[] {
  return [sku, name, price, category, tags, description, stock, category && categoryKey(category)];
}

/** False if the SKU is taken. */
export async function insertProduct(tx: Queryable, product: Product): Promise<boolean> {
  const inserted = await tx.query(
    `INSERT INTO corral_products (${PRODUCT_COLUMNS}, category_key)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING 1`,
    values(product),
  );
  return inserted.length > 0;
}

export async function updateProduct(tx: Queryable, product: Product): Promise<void> {
  await tx.query(
    `UPDATE corral_products SET (name, price, category, tags, description, stock, category_key)
     = ($2, $3, $4, $5, $6, $7, $8) WHERE sku = $1`,
    values(product),
  );
}

export async function deleteProduct(tx: Queryable, sku: string): Promise<Product | undefined> {
  const sql = `DELETE FROM corral_products WHERE sku = $1 RETURNING ${PRODUCT_COLUMNS}`;
  return (await tx.query<Product>(sql, [sku])).map(toProduct)[0];
}
