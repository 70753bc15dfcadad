import { OUTBOX_STEPS } from "../postgres/outbox/schema.js";
import type { SchemaStep } from "../postgres/schema-steps.js";
import { CATALOG_STEPS } from "./catalog/schema.js";
import { ORDER_STEPS } from "./orders/schema.js";

/** Schema version 1. A database that version 0.1 made has all of it already. */
const TABLES: SchemaStep = {
  name: "shop",
  statements: [
    // The "C" collation gives one order on every server, whatever its locale.
    `CREATE TABLE IF NOT EXISTS corral_products (
        sku text COLLATE "C" PRIMARY KEY,
        name text NOT NULL,
        price numeric(15, 4) NOT NULL CHECK (price >= 0),
        category text COLLATE "C",
        category_key text COLLATE "C",
        tags text[] NOT NULL DEFAULT '{}',
        description text,
        stock integer CHECK (stock >= 0)
      )`,
    "CREATE INDEX IF NOT EXISTS corral_products_by_category ON corral_products (category_key, sku)",
    "CREATE INDEX IF NOT EXISTS corral_products_by_tag ON corral_products USING gin (tags)",
    `CREATE TABLE IF NOT EXISTS corral_orders (
        id uuid PRIMARY KEY,
        place bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
        user_id text NOT NULL,
        total numeric NOT NULL,
        items json NOT NULL,
        created_at timestamptz NOT NULL
      )`,
    "CREATE INDEX IF NOT EXISTS corral_orders_by_user ON corral_orders (user_id, place)",
    `CREATE TABLE IF NOT EXISTS corral_requests (
        key text PRIMARY KEY,
        fingerprint text NOT NULL,
        reply json,
        expires_at timestamptz NOT NULL
      )`,
    "CREATE INDEX IF NOT EXISTS corral_requests_by_expiry ON corral_requests (expires_at)",
    "CREATE TABLE IF NOT EXISTS corral_migrations (version integer PRIMARY KEY)",
    "INSERT INTO corral_migrations VALUES (1) ON CONFLICT DO NOTHING",
  ],
};

/** In the order in which a write locks the tables, so that a migration does not deadlock with one. */
export const SHOP_STEPS: SchemaStep[] = [TABLES, ...CATALOG_STEPS, ...ORDER_STEPS, ...OUTBOX_STEPS];
