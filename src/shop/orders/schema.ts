import type { SchemaStep } from "../../postgres/schema-steps.js";

/** What orders add to `corral_orders`. Add to the end. */
export const ORDER_STEPS: SchemaStep[] = [
  {
    name: "order status",
    statements: [
      // `uncounted` lists the SKUs of which the order took no stock, so that a cancel returns none.
      `ALTER TABLE corral_orders
        ADD status text NOT NULL DEFAULT 'placed',
        ADD status_at timestamptz,
        ADD reference text,
        ADD metadata json,
        ADD uncounted text[] NOT NULL DEFAULT '{}'`,
    ],
  },
  { name: "corral_orders_by_status", table: "corral_orders", index: "(status, place)" },
  { name: "corral_orders_by_time", table: "corral_orders", index: "(created_at)" },
];
