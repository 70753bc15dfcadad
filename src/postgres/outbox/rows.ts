import type { Database, Queryable } from "../database.js";
import { FREE, LANE, PENDING_INVALIDATION } from "./schema.js";
import { type NewRow, type OutboxRow, toRow } from "./stored.js";

/** Anything that runs SQL. What it gives back is not read. */
export interface SqlClient {
  /** Runs one statement. `text` holds `$1` once, and `values` one string. */
  query(text: string, values: string[]): PromiseLike<unknown>;
}

export interface Failure {
  id: string;
  error: string;
  /** Whether the row's lane goes to the slow round. A lost connection is not the row's own fault. */
  holds: boolean;
}

export const NOTICE_CHANNEL = "corral_outbox";
export const INVALIDATIONS_PER_CLAIM = 200;
const FOLLOWERS_HELD_PER_FAILURE = 20;

/** The table's statistics are always behind, so the planner would sort a whole lane to give its first rows. */
export function relayQuery<Row>(database: Database, sql: string, params: unknown[]): Promise<Row[]> {
  return database.housekeep?.<Row>(sql, params) ?? database.query<Row>(sql, params);
}

const insert = (dueAt: string) => `
  INSERT INTO corral_outbox (id, role, lane, effect, size, due_at)
  SELECT id, role, lane, effect::json, octet_length(effect), ${dueAt}
  FROM ROWS FROM (json_to_recordset($1::text::json) AS (id uuid, role text, lane text, effect text))
  WITH ORDINALITY ORDER BY ordinality`;

/** For a transaction whose commit this process will not see. Postgres sends the notice at the commit. */
export async function insertAndNotify(client: SqlClient, rows: NewRow[]): Promise<void> {
  const sql = `WITH inserted AS (${insert("now()")}) SELECT pg_notify('${NOTICE_CHANNEL}', '')::text`;
  if (rows.length > 0) await client.query(sql, [JSON.stringify(rows)]);
}

/** For a writer that applies its own invalidations. They fall due for the relay only after it has had time to. */
export async function insertRows(client: SqlClient, rows: NewRow[]): Promise<void> {
  const dueAt = "CASE WHEN role LIKE 'cache%' THEN clock_timestamp() + interval '2 seconds' ELSE now() END";
  if (rows.length > 0) await client.query(insert(dueAt), [JSON.stringify(rows)]);
}

/** Takes due invalidations by moving their next try back. */
export async function claimInvalidations(database: Queryable): Promise<OutboxRow[]> {
  const rows = await database.query<NewRow>(
    `UPDATE corral_outbox SET due_at = now() + interval '2 seconds'
     WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox WHERE ${PENDING_INVALIDATION} AND due_at <= now()
       ORDER BY due_at LIMIT ${INVALIDATIONS_PER_CLAIM} FOR UPDATE SKIP LOCKED))
     RETURNING id::text, effect::text`,
  );
  return rows.map(toRow);
}

/** The newest invalidations that are not known to have reached the cache. */
export async function pendingInvalidations(database: Queryable): Promise<OutboxRow[]> {
  const rows = await database.query<NewRow>(
    `SELECT id::text, effect::text FROM corral_outbox WHERE ${PENDING_INVALIDATION}
     ORDER BY due_at DESC LIMIT ${INVALIDATIONS_PER_CLAIM}`,
  );
  return rows.map(toRow);
}

/** A row that another statement holds is left to it, and at worst delivered again. */
export async function markDelivered(database: Database, ids: string[], server: string): Promise<void> {
  if (ids.length === 0) return;
  await relayQuery(
    database,
    `UPDATE corral_outbox
     SET delivered_to = $2, delivered_at = now(), first_delivered_at = coalesce(first_delivered_at, now()),
       held_at = NULL, error = NULL
     WHERE id = ANY (ARRAY (
       SELECT id FROM corral_outbox WHERE id = ANY ($1::text[]::uuid[]) FOR UPDATE SKIP LOCKED))`,
    [ids, server],
  );
}

/** Sets each row's next try, 1 to 10 s ahead. Those next in its lane are held too, so the quick round passes it by. */
export async function markFailed(database: Database, failures: Failure[]): Promise<void> {
  if (failures.length === 0) return;
  await relayQuery(
    database,
    `WITH given AS (
       SELECT * FROM json_to_recordset($1::text::json) AS (id uuid, error text, holds boolean)
     ), failed AS (
       UPDATE corral_outbox AS own
       SET attempts = attempts + 1, due_at = now() + least(attempts + 1, 10) * interval '1 second',
         (error, held_at) = (
           SELECT error, CASE WHEN holds AND role LIKE 'state%' THEN now() END FROM given WHERE id = own.id)
       WHERE num_nonnulls(delivered_to) = 0 AND id = ANY (ARRAY (
         SELECT id FROM corral_outbox WHERE id = ANY (ARRAY (SELECT id FROM given)) FOR UPDATE SKIP LOCKED))
       RETURNING id AS failed_id, held_at IS NOT NULL AS holds, ${LANE} AS name
     )
     UPDATE corral_outbox SET held_at = now() WHERE id = ANY (ARRAY (
       SELECT id FROM failed, LATERAL (
         SELECT id FROM corral_outbox WHERE ${FREE} AND ${LANE} = name AND id <> failed_id
         ORDER BY seq LIMIT ${FOLLOWERS_HELD_PER_FAILURE} FOR UPDATE SKIP LOCKED) AS follower
       WHERE holds))`,
    [JSON.stringify(failures)],
  );
}
