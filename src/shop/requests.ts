import type { Queryable } from "../postgres/database.js";
import {
  checkIdempotencyKey,
  fingerprint,
  IDEMPOTENCY_TTL_MS,
  idempotencyMismatch,
} from "../support/idempotency.js";
import type { Effects } from "./effects.js";

const PRUNE_SIZE = 5_000;

export interface IdempotencyOptions {
  /** For 24 hours, a repeat with this key gets the first result and changes nothing. */
  idempotencyKey?: string;
}

/** Runs `work` unless this request has succeeded before. A failure, or null for "not found", is not recorded. */
export async function once<Reply>(
  tx: Queryable,
  effects: Effects,
  { idempotencyKey, resource, body }: IdempotencyOptions & { resource: string; body: unknown },
  work: () => Promise<Reply>,
): Promise<Reply> {
  if (idempotencyKey === undefined) return work();
  const key = fingerprint([resource, checkIdempotencyKey(idempotencyKey)]);
  const print = fingerprint(body);
  // A concurrent repeat waits here, on the primary key, until the first has committed or failed.
  const [isFirst] = await tx.query(
    `INSERT INTO corral_requests AS old (key, fingerprint, expires_at)
     VALUES ($1, $2, now() + interval '${IDEMPOTENCY_TTL_MS} milliseconds')
     ON CONFLICT (key) DO UPDATE SET fingerprint = $2, expires_at = excluded.expires_at
     WHERE old.expires_at <= now() RETURNING 1`,
    [key, print],
  );
  if (isFirst) {
    const reply = await work();
    const text = JSON.stringify(reply);
    if (reply === null) await tx.query("DELETE FROM corral_requests WHERE key = $1", [key]);
    else await tx.query("UPDATE corral_requests SET reply = $2::text::json WHERE key = $1", [key, text]);
    return reply;
  }
  const [first] = await tx.query<{ fingerprint: string; reply: Reply }>(
    "SELECT fingerprint, reply FROM corral_requests WHERE key = $1",
    [key],
  );
  if (first?.fingerprint !== print) throw idempotencyMismatch();
  effects.isRepeat = true;
  return first.reply;
}

/** Deletes expired keys. Resolves true when there may be more. */
export async function pruneRequests(database: Queryable): Promise<boolean> {
  const rows = await database.query(
    `DELETE FROM corral_requests WHERE key = ANY (ARRAY (
       SELECT key FROM corral_requests WHERE expires_at <= now() LIMIT ${PRUNE_SIZE} FOR UPDATE SKIP LOCKED))
     RETURNING 1`,
  );
  return rows.length === PRUNE_SIZE;
}
