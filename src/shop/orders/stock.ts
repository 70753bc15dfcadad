import type { Queryable } from "../../postgres/database.js";
import { CorralError } from "../../support/errors.js";
import { lockProducts } from "../catalog/queries.js";
import type { Effects } from "../effects.js";
import { MAX_STOCK, type Product, withStockChange } from "../product.js";
import type { Order } from "./order.js";

/** Gives the order's lines, and the SKUs whose stock is not counted. */
export async function takeStock(tx: Queryable, effects: Effects, quantities: Map<string, number>) {
  const skus = [...quantities.keys()];
  const products = new Map((await lockProducts(tx, skus)).map((product) => [product.sku, product]));
  const unknown = skus.find((sku) => !products.has(sku));
  if (unknown !== undefined) {
    throw new CorralError("UNKNOWN_SKU", `no product has the SKU "${unknown}". Nothing was ordered.`, {
      sku: unknown,
    });
  }
  const lines = [...quantities].map(([sku, quantity]) => ({
    product: products.get(sku) as Product,
    quantity,
  }));
  const counted = lines.filter(({ product }) => product.stock !== null);
  await changeStock(
    tx,
    effects,
    counted.map(({ product, quantity }) => [product, -quantity]),
  );
  return {
    items: lines.map(({ product: { sku, name, price }, quantity }) => ({ sku, name, quantity, price })),
    uncounted: skus.filter((sku) => products.get(sku)?.stock === null),
  };
}

/** A product that is gone, or whose stock was or is not counted, gets nothing back. */
export async function returnStock(tx: Queryable, effects: Effects, { items }: Order, uncounted: string[]) {
  const taken = new Map(items.map(({ sku, quantity }) => [sku, quantity]));
  for (const sku of uncounted) taken.delete(sku);
  const changes: [Product, number][] = [];
  for (const product of await lockProducts(tx, [...taken.keys()])) {
    if (product.stock === null) continue;
    changes.push([product, Math.min(taken.get(product.sku) as number, MAX_STOCK - product.stock)]);
  }
  await changeStock(tx, effects, changes);
}

async function changeStock(tx: Queryable, effects: Effects, changes: [Product, delta: number][]) {
  if (changes.length === 0) return;
  for (const [product, delta] of changes) effects.stockChanged(product, withStockChange(product, delta));
  await tx.query(
    `UPDATE corral_products SET stock = stock + delta
     FROM unnest($1::text[], $2::integer[]) AS line (changed, delta) WHERE sku = changed`,
    [changes.map(([{ sku }]) => sku), changes.map(([, delta]) => delta)],
  );
}
