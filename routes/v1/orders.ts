import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { ORDER_STATUSES } from "../../src/shop/orders/order.js";
import { MAX_STOCK } from "../../src/shop/product.js";
import { MAX_ITEMS, MAX_NAME_LENGTH } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import type { Caller } from "../http/callers.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name, pageFields, pageOf } from "../http/schemas.js";
import { Price } from "./products.js";

/** About a second's worth of orders for one product. Any more would only wait until their clients left. */
const MAX_WAITING = 500;

const Metadata = z.record(z.string(), z.unknown());
const OrderPath = z.object({ id: Name });
const Time = z.string().max(64);

const NewOrder = z
  .strictObject({
    userId: Name.optional().meta({
      description: "Required with an API key. A cookie orders for its own user",
    }),
    items: z
      .array(z.strictObject({ sku: Name, quantity: z.int().min(1).max(MAX_STOCK) }))
      .min(1)
      .max(MAX_ITEMS),
    expectedTotal: z.union([z.string(), z.number()]).nullish().meta({
      description:
        "The total that the buyer saw. If it is no longer right, the reply is 409 with the new `total`",
    }),
    reference: z.string().nullish().meta({
      description: "The buyer's own name for the order, such as a purchase order's number",
      minLength: 1,
      maxLength: MAX_NAME_LENGTH,
    }),
    metadata: Metadata.nullish().meta({ description: "Kept with the order, such as an address. Up to 8 kB" }),
  })
  .meta({ id: "NewOrder", example: { userId: "user123", items: [{ sku: "FL-001", quantity: 2 }] } });

const Order = z
  .object({
    id: z.string(),
    userId: z.string(),
    status: z.enum(ORDER_STATUSES),
    total: Price,
    items: z.array(z.object({ sku: z.string(), name: z.string(), quantity: z.int(), price: Price })),
    reference: z.string().nullable(),
    metadata: Metadata.nullable(),
    createdAt: Instant,
    fulfilledAt: Instant.nullable(),
    cancelledAt: Instant.nullable(),
  })
  .meta({
    id: "Order",
    example: {
      id: "0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34",
      userId: "user123",
      status: "placed",
      total: "61.98",
      items: [{ sku: "FL-001", name: "Strong white flour, 25 kg", quantity: 2, price: "30.99" }],
      reference: "PO-8841",
      metadata: { deliverTo: "Back door" },
      createdAt: "2026-03-02T09:30:00.000Z",
      fulfilledAt: null,
      cancelledAt: null,
    },
  });

/** A backend names any user. A cookie stands for its own, and may name no other. */
function userOf(caller: Caller, named: string | undefined): string | undefined {
  if (caller.kind !== "user") return named;
  if (named === undefined || named === caller.userId) return caller.userId;
  throw new CorralError("FORBIDDEN", "a session may place and read its own user's orders alone.");
}

export const orderRoutes: Route[] = [
  route({
    id: "placeOrder",
    method: "post",
    path: "/orders",
    summary: "Place an order",
    description:
      "Takes the stock of every line or of none. Soon after, the units are added to the board `bestsellers`, " +
      "the queue `fulfilment` gets a job, and the user's channel gets `order.placed`.",
    access: "keyOrUser",
    body: NewOrder,
    keepDigits: ["metadata"],
    idempotent: true,
    replies: { 201: Order },
    errors: ["OUT_OF_STOCK", "UNKNOWN_SKU", "PRICE_CHANGED", "BUSY"],
    handle: ({ shop, caller, body, idempotencyKey, clientLeft }) =>
      shop.orders.place(
        { ...body, userId: userOf(caller, body.userId) ?? "" },
        { idempotencyKey, signal: clientLeft(), maxWaiting: MAX_WAITING },
      ),
  }),
  route({
    id: "listOrders",
    method: "get",
    path: "/orders",
    summary: "List orders, newest first",
    access: "keyOrUser",
    query: z.strictObject({
      userId: Name.optional().meta({ description: "Only this user's. A cookie always gets its own alone" }),
      status: z.enum(ORDER_STATUSES).optional(),
      since: Time.optional().meta({ description: "Placed at or after this ISO time, or this date in UTC" }),
      until: Time.optional().meta({ description: "Placed before this ISO time, or this date in UTC" }),
      ...pageFields,
    }),
    replies: { 200: pageOf(Order) },
    handle: ({ shop, caller, query }) => shop.orders.list({ ...query, userId: userOf(caller, query.userId) }),
  }),
  route({
    id: "getOrder",
    method: "get",
    path: "/orders/{id}",
    summary: "Read an order",
    description: "With a cookie, another user's order is not found.",
    access: "keyOrUser",
    params: OrderPath,
    replies: { 200: Order },
    errors: ["NOT_FOUND"],
    handle: async ({ shop, caller, params }) => {
      const order = await shop.orders.get(params.id);
      const isVisible = caller.kind !== "user" || order?.userId === caller.userId;
      return found(isVisible ? order : null, "order with this id");
    },
  }),
  route({
    id: "cancelOrder",
    method: "post",
    path: "/orders/{id}/cancel",
    summary: "Cancel an order",
    description:
      "Returns the stock that the order took. Soon after, its units leave `bestsellers`, its job is cancelled, " +
      "and the user's channel gets `order.cancelled`. A repeat changes nothing. With a cookie, a user may " +
      "cancel their own order for 30 minutes by default, and then gets 403.",
    access: "keyOrUser",
    params: OrderPath,
    replies: { 200: Order },
    errors: ["NOT_FOUND", "WRONG_ORDER_STATE"],
    handle: async ({ shop, caller, params }) =>
      found(await shop.orders.cancel(params.id, { userId: userOf(caller, undefined) }), "order with this id"),
  }),
  route({
    id: "fulfilOrder",
    method: "post",
    path: "/orders/{id}/fulfil",
    summary: "Mark an order as fulfilled",
    description: "After this it cannot be cancelled. A repeat changes nothing.",
    params: OrderPath,
    replies: { 200: Order },
    errors: ["NOT_FOUND", "WRONG_ORDER_STATE"],
    handle: async ({ shop, params }) => found(await shop.orders.fulfil(params.id), "order with this id"),
  }),
];
