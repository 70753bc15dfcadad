import { checkInteger, checkList, warnOfUnknownOptions } from "../../support/checks.js";
import { invalidInput } from "../../support/errors.js";
import { toJson } from "../../support/json.js";
import { formatPrice } from "../price.js";
import { checkSku, checkText, MAX_STOCK } from "../product.js";

export const ORDER_STATUSES = ["placed", "fulfilled", "cancelled"] as const;

/** An order starts as `placed`, and becomes `fulfilled` or `cancelled` for good. */
export type OrderStatus = (typeof ORDER_STATUSES)[number];

const MAX_METADATA_BYTES = 8 * 1024;

export interface NewOrder {
  /** Who orders. It also names the channel that hears of the order. */
  userId: string;
  /** 1 to 1,000 lines. Lines with one SKU are added together. */
  items: { sku: string; quantity: number }[];
  /** The total that the buyer saw. If a price has moved, the order is refused with PRICE_CHANGED and the new `total`. */
  expectedTotal?: string | number | null;
  /** The buyer's own name for the order, such as a purchase order's number. Up to 256 characters. */
  reference?: string | null;
  /** A JSON object of up to 8 kB that is kept with the order, such as an address. */
  metadata?: Record<string, unknown> | null;
}

export interface Order {
  /** A UUID. */
  id: string;
  /** Who ordered. */
  userId: string;
  /** `placed`, then `fulfilled` or `cancelled`. */
  status: OrderStatus;
  /** The exact sum of the lines, as a decimal. */
  total: string;
  /** With each product's name and unit price as they were at the time. */
  items: { sku: string; name: string; quantity: number; price: string }[];
  /** As it was given, or null. */
  reference: string | null;
  /** As it was given, or null. */
  metadata: Record<string, unknown> | null;
  /** When it was placed. */
  createdAt: string;
  /** Null unless it is `fulfilled`. */
  fulfilledAt: string | null;
  /** Null unless it is `cancelled`. */
  cancelledAt: string | null;
}

export interface CheckedOrder {
  userId: string;
  quantities: Map<string, number>;
  expectedTotal: string | null;
  reference: string | null;
  /** As JSON text, which keeps the digits of a long number. */
  metadata: string | null;
}

/** A total may be larger than any price. */
const TOTAL = /^\d{1,30}(\.\d{1,4}0{0,20})?$/;

export function checkOrder(order: NewOrder): CheckedOrder {
  const userId = checkText("userId", order?.userId);
  warnOfUnknownOptions("orders.place", order, ["userId", "items", "expectedTotal", "reference", "metadata"]);
  const { expectedTotal = null, reference = null, metadata = null } = order;
  return {
    userId,
    quantities: sumBySku(order.items),
    expectedTotal: expectedTotal === null ? null : checkTotal(expectedTotal),
    reference: reference === null ? null : checkText("reference", reference),
    metadata: metadata === null ? null : checkMetadata(metadata),
  };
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

function checkTotal(total: unknown): string {
  const text = typeof total === "number" ? String(total) : total;
  if (typeof text === "string" && TOTAL.test(text)) return formatPrice(text);
  throw invalidInput("expectedTotal", "must be an amount with at most four decimals, such as 61.98");
}

function checkMetadata(metadata: unknown): string {
  const text = toJson("metadata", metadata, MAX_METADATA_BYTES);
  if (!text.startsWith("{")) throw invalidInput("metadata", "must be an object");
  return text;
}
