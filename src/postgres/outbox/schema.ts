import type { SchemaStep } from "../schema-steps.js";

/** A database that version 0.1 made has the first step's objects already. */
export const OUTBOX_STEPS: SchemaStep[] = [
  {
    name: "outbox",
    statements: [
      `CREATE TABLE IF NOT EXISTS corral_outbox (
        id uuid PRIMARY KEY,
        role text NOT NULL,
        effect json NOT NULL,
        attempts integer NOT NULL DEFAULT 0,
        due_at timestamptz NOT NULL,
        delivered_to text,
        delivered_at timestamptz,
        first_delivered_at timestamptz
      )`,
      "CREATE INDEX IF NOT EXISTS corral_outbox_pending ON corral_outbox (due_at) WHERE delivered_to IS NULL",
      `CREATE INDEX IF NOT EXISTS corral_outbox_delivered ON corral_outbox (role, delivered_to, delivered_at)
        WHERE delivered_to IS NOT NULL`,
    ],
  },
];
