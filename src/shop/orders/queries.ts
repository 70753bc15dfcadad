import { isoText, isUuid } from "../../postgres/columns.js";
import type { Queryable } from "../../postgres/database.js";
import { keepDigits } from "../../support/exact-numbers.js";
import { formatPrice } from "../price.js";
import type { Order, OrderStatus } from "./order.js";

const timeOf = (status: OrderStatus) => `CASE status WHEN '${status}' THEN ${isoText("status_at")} END`;

const COLUMNS = `id, user_id AS "userId", status, total, items, reference, metadata::text,
  ${isoText("created_at")} AS "createdAt",
  ${timeOf("fulfilled")} AS "fulfilledAt", ${timeOf("cancelled")} AS "cancelledAt"`;

/** Null leaves a filter out. `after` is the id of the last order of the page before. */
export interface OrderFilter {
  userId: string | null;
  status: OrderStatus | null;
  since: string | null;
  until: string | null;
  after: string | null;
}

type OrderRow = Omit<Order, "metadata"> & { metadata: string | null };

function toOrder(row: OrderRow): Order {
  return withMetadata({ ...row, total: formatPrice(row.total) }, row.metadata);
}

export function withMetadata(order: Omit<Order, "metadata">, json: string | null): Order {
  return keepDigits({ ...order, metadata: JSON.parse(json ?? "null") }, "metadata", json);
}

export async function insertOrder(tx: Queryable, order: OrderRow, uncounted: string[]): Promise<void> {
  const { id, userId, total, items, reference, metadata, createdAt } = order;
  await tx.query(
    `INSERT INTO corral_orders (id, user_id, total, items, reference, metadata, created_at, uncounted)
     VALUES ($1, $2, $3, $4::text::json, $5, $6::text::json, $7::text::timestamptz, $8::text[])`,
    [id, userId, total, JSON.stringify(items), reference, metadata, createdAt, uncounted],
  );
}

export async function selectOrder(database: Queryable, id: string, lock: "" | "FOR UPDATE" = "") {
  if (!isUuid(id)) return null;
  const [row] = await database.query<OrderRow>(`SELECT ${COLUMNS} FROM corral_orders WHERE id = $1 ${lock}`, [
    id,
  ]);
  return row ? toOrder(row) : null;
}

export async function selectOrders(
  database: Queryable,
  filter: OrderFilter,
  limit: number,
): Promise<Order[]> {
  const rows = await database.query<OrderRow>(
    `SELECT ${COLUMNS} FROM corral_orders
     WHERE ($1::text IS NULL OR user_id = $1)
       AND ($2::text IS NULL OR status = $2)
       AND ($3::text IS NULL OR created_at >= $3::timestamptz)
       AND ($4::text IS NULL OR created_at < $4::timestamptz)
       AND ($5::uuid IS NULL OR place < (SELECT place FROM corral_orders WHERE id = $5))
     ORDER BY place DESC LIMIT $6`,
    [filter.userId, filter.status, filter.since, filter.until, filter.after, limit],
  );
  return rows.map(toOrder);
}

/** Also gives the SKUs of which the order took no stock. */
export async function setStatus(tx: Queryable, id: string, status: OrderStatus) {
  const [row] = await tx.query<OrderRow & { uncounted: string[] }>(
    `UPDATE corral_orders SET status = $2, status_at = $3::text::timestamptz WHERE id = $1
     RETURNING ${COLUMNS}, uncounted`,
    [id, status, new Date().toISOString()],
  );
  const { uncounted, ...order } = row as NonNullable<typeof row>;
  return { order: toOrder(order), uncounted };
}
