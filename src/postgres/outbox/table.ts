import { randomUUID } from "node:crypto";
import type { Role } from "../../redis/failures.js";
import { type Effect, roleOf } from "../../shop/effects.js";
import type { Queryable } from "../database.js";

export interface OutboxRow {
  /** The effect's idempotency key in Redis. Random, so that a new database does not repeat an old one's. */
  id: string;
  effect: Effect;
}

export const CLAIM_SIZE = 200;
/** Rows that one statement of housekeeping may touch. */
export const SWEEP_SIZE = 5_000;

/** Delivered to a server other than $2. Two ranges, since an index cannot serve <>. */
const DELIVERED_ELSEWHERE = "role = $1 AND (delivered_to < $2 OR delivered_to > $2)";

/** The writer delivers its own rows. They fall due for the relay only after it has had time to. */
export async function insertRows(tx: Queryable, effects: Effect[]): Promise<OutboxRow[]> {
  const rows = effects.map((effect) => ({ id: randomUUID(), role: roleOf(effect), effect }));
  if (rows.length === 0) return rows;
  await tx.query(
    `INSERT INTO corral_outbox (id, role, effect, due_at)
     SELECT id, role, effect, clock_timestamp() + interval '2 seconds'
     FROM json_to_recordset($1::text::json) AS given (id uuid, role text, effect json)`,
    [JSON.stringify(rows)],
  );
  return rows;
}

/** Takes due rows by moving their next try back: that is both the claim and the backoff. */
export function claimRows(database: Queryable, role: Role): Promise<OutboxRow[]> {
  return database.query(
    `UPDATE corral_outbox
     SET attempts = attempts + 1, due_at = now() + least(attempts + 1, 10) * interval '1 second'
     WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox WHERE delivered_to IS NULL AND due_at <= now() AND role = $1
       ORDER BY due_at LIMIT ${CLAIM_SIZE} FOR UPDATE SKIP LOCKED))
     RETURNING id, effect`,
    [role],
  );
}

/** The newest invalidations that are not known to have reached the cache. */
export function pendingInvalidations(database: Queryable): Promise<OutboxRow[]> {
  return database.query(
    `SELECT id, effect FROM corral_outbox WHERE delivered_to IS NULL AND role = 'cache'
     ORDER BY due_at DESC LIMIT ${CLAIM_SIZE}`,
  );
}

/** A row that another statement holds is left to it, and at worst delivered again. */
export async function markDelivered(database: Queryable, ids: string[], server: string): Promise<void> {
  if (ids.length === 0) return;
  await database.query(
    `UPDATE corral_outbox
     SET delivered_to = $2, delivered_at = now(), first_delivered_at = coalesce(first_delivered_at, now())
     WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox WHERE id = ANY ($1::text[]::uuid[]) FOR UPDATE SKIP LOCKED))`,
    [ids, server],
  );
}

/** The invalidations that `server` may have missed: those sent to another, and the unsent if asked. */
export async function missedInvalidations(database: Queryable, server: string, unsentToo: boolean) {
  const rows = await database.query<{ id: string }>(
    `SELECT id FROM corral_outbox
     WHERE (${DELIVERED_ELSEWHERE}) OR ($3 AND role = $1 AND delivered_to IS NULL) LIMIT ${SWEEP_SIZE}`,
    ["cache", server, unsentToo],
  );
  return rows.map(({ id }) => id);
}

/** Makes the rows that went to an earlier state server pending again. Redis forgets their ids after a day. */
export async function reopenRows(database: Queryable, server: string): Promise<number> {
  const rows = await database.query(
    `UPDATE corral_outbox SET delivered_to = NULL, attempts = 0, due_at = now()
     WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox
       WHERE ${DELIVERED_ELSEWHERE} AND first_delivered_at > now() - interval '23 hours'
       LIMIT ${SWEEP_SIZE} FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    ["state", server],
  );
  return rows.length;
}

/** Deletes the rows that `server` has held for long enough to have saved them, and those past replay. */
export async function pruneRows(database: Queryable, role: Role, server: string): Promise<number> {
  const rows = await database.query(
    `DELETE FROM corral_outbox WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox
       WHERE (role = $1 AND delivered_to = $2 AND delivered_at < now() - interval '15 minutes')
          OR (${DELIVERED_ELSEWHERE} AND first_delivered_at <= now() - interval '23 hours')
       LIMIT ${SWEEP_SIZE} FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
    [role, server],
  );
  return rows.length;
}
