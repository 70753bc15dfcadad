import { randomUUID } from "node:crypto";
import type { Database, Queryable } from "../postgres/database.js";
import { checkInteger, checkList } from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import { lockProducts } from "./catalog/queries.js";
import type { Effects } from "./effects.js";
import { formatPrice, fromUnits, toUnits } from "./price.js";
import { checkSku, checkText, MAX_STOCK, type Product, withStockChange } from "./product.js";
import { type IdempotencyOptions, once } from "./requests.js";
import type { Writer } from "./writer.js";

export interface NewOrder {
  userId: string;
  /** 1 to 1,000 lines. Lines with one SKU are added together. */
  items: { sku: string; quantity: number }[];
}

export interface Order {
  id: string;
  userId: string;
  total: string;
  /** With each product's name and unit price as they were at the time. */
  items: { sku: string; name: string; quantity: number; price: string }[];
  createdAt: string;
}

export interface OrderQuery extends PageOptions {
  /** Only this user's orders. */
  userId?: string;
}

const ORDER_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const COLUMNS = `id, user_id AS "userId", total, items,
  to_char(created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS "createdAt"`;

export class Orders {
  constructor(
    private readonly database: Database,
    private readonly writer: Writer,
  ) {}

  /** Takes the stock and records the order, all or nothing. */
  async place(order: NewOrder, { idempotencyKey }: IdempotencyOptions = {}): Promise<Order> {
    const userId = checkText("userId", order?.userId);
    const quantities = sumBySku(order.items);
    const request = { idempotencyKey, resource: "orders", body: [userId, [...quantities]] };
    return this.writer.write((tx, effects) =>
      once(tx, effects, request, async () => {
        const items = await takeStock(tx, effects, quantities);
        const units = items.reduce((sum, item) => sum + toUnits(item.price) * BigInt(item.quantity), 0n);
        const [id, total, createdAt] = [randomUUID(), fromUnits(units), new Date().toISOString()];
        await tx.query(
          `INSERT INTO corral_orders (id, user_id, total, items, created_at)
           VALUES ($1, $2, $3, $4::text::json, $5::text::timestamptz)`,
          [id, userId, total, JSON.stringify(items), createdAt],
        );
        effects.orderPlaced({ id, userId, items });
        return { id, userId, total, items, createdAt };
      }),
    );
  }

  async get(id: string): Promise<Order | null> {
    if (!ORDER_ID.test(id)) return null;
    const rows = await this.database.query<Order>(`SELECT ${COLUMNS} FROM corral_orders WHERE id = $1`, [id]);
    return rows.map(toOrder)[0] ?? null;
  }

  /** Newest first. */
  async list({ userId, ...page }: OrderQuery = {}): Promise<Page<Order>> {
    const limit = pageSize(page);
    const rows = await this.database.query<Order>(
      `SELECT ${COLUMNS} FROM corral_orders
       WHERE ($1::text IS NULL OR user_id = $1)
         AND ($2::uuid IS NULL OR place < (SELECT place FROM corral_orders WHERE id = $2))
       ORDER BY place DESC LIMIT $3`,
      [
        userId === undefined ? null : checkText("userId", userId),
        page.cursor === undefined ? null : decodeCursor(page.cursor, ORDER_ID),
        limit + 1,
      ],
    );
    return toPage(rows.map(toOrder), limit, ({ id }) => id);
  }
}

function toOrder(row: Order): Order {
  return { ...row, total: formatPrice(row.total) };
}

function sumBySku(items: NewOrder["items"]): Map<string, number> {
  if (checkList("items", items).length === 0) throw invalidInput("items", "must have at least one line");
  const quantities = new Map<string, number>();
  for (const [index, item] of items.entries()) {
    const sku = checkSku(`items.${index}.sku`, item?.sku);
    const earlier = quantities.get(sku) ?? 0;
    const quantity = checkInteger(`items.${index}.quantity`, item.quantity, 1, MAX_STOCK - earlier);
    quantities.set(sku, earlier + quantity);
  }
  return quantities;
}

async function takeStock(tx: Queryable, effects: Effects, quantities: Map<string, number>) {
  const skus = [...quantities.keys()];
  const products = new Map((await lockProducts(tx, skus)).map((product) => [product.sku, product]));
  const unknown = skus.find((sku) => !products.has(sku));
  if (unknown !== undefined) {
    throw new CorralError("UNKNOWN_SKU", `no product has the SKU "${unknown}". Nothing was ordered.`, {
      sku: unknown,
    });
  }
  const items = [...quantities].map(([sku, quantity]) => {
    const product = products.get(sku) as Product;
    if (product.stock !== null) effects.stockChanged(product, withStockChange(product, -quantity));
    return { sku, name: product.name, quantity, price: product.price };
  });
  await tx.query(
    `UPDATE corral_products SET stock = stock - quantity
     FROM unnest($1::text[], $2::integer[]) AS line (ordered, quantity)
     WHERE sku = ordered AND stock >= quantity`,
    [skus, [...quantities.values()]],
  );
  return items;
}
