import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { MAX_STOCK } from "../../src/shop/product.js";
import { MAX_ITEMS } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import type { Caller } from "../http/callers.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name, pageFields, pageOf } from "../http/schemas.js";
import { Price } from "./products.js";

const NewOrder = z
  .strictObject({
    userId: Name.optional().meta({
      description: "Required with an API key. A cookie orders for its own user",
    }),
    items: z
      .array(z.strictObject({ sku: Name, quantity: z.int().min(1).max(MAX_STOCK) }))
      .min(1)
      .max(MAX_ITEMS),
  })
  .meta({ id: "NewOrder", example: { userId: "user123", items: [{ sku: "FL-001", quantity: 2 }] } });

const Order = z
  .object({
    id: z.string(),
    userId: z.string(),
    total: Price,
    items: z.array(z.object({ sku: z.string(), name: z.string(), quantity: z.int(), price: Price })),
    createdAt: Instant,
  })
  .meta({
    id: "Order",
    example: {
      id: "0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34",
      userId: "user123",
      total: "61.98",
      items: [{ sku: "FL-001", name: "Strong white flour, 25 kg", quantity: 2, price: "30.99" }],
      createdAt: "2026-03-02T09:30:00.000Z",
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
    idempotent: true,
    replies: { 201: Order },
    errors: ["OUT_OF_STOCK", "UNKNOWN_SKU"],
    handle: ({ shop, caller, body, idempotencyKey }) =>
      shop.orders.place({ ...body, userId: userOf(caller, body.userId) ?? "" }, { idempotencyKey }),
  }),
  route({
    id: "listOrders",
    method: "get",
    path: "/orders",
    summary: "List orders, newest first",
    access: "keyOrUser",
    query: z.strictObject({
      userId: Name.optional().meta({ description: "Only this user's. A cookie always gets its own alone" }),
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
    params: z.object({ id: Name }),
    replies: { 200: Order },
    errors: ["NOT_FOUND"],
    handle: async ({ shop, caller, params }) => {
      const order = await shop.orders.get(params.id);
      const isVisible = caller.kind !== "user" || order?.userId === caller.userId;
      return found(isVisible ? order : null, "order with this id");
    },
  }),
];
