import type { Connection } from "../../redis/connection.js";
import type { Role } from "../../redis/failures.js";
import { hasCode } from "../../support/errors.js";
import { fingerprint } from "../../support/idempotency.js";
import type { Queryable } from "../database.js";
import type { Sender } from "./sender.js";
import { rolesOf } from "./stored.js";

/** Rows that one statement of housekeeping may touch. */
const SWEEP_SIZE = 5_000;

/** By then a server has saved a row, or passed it to its replicas. */
const SAVED = "now() - interval '15 minutes'";
/** Redis forgets an idempotency key after a day, so an older row could be applied twice. */
const PAST_REPLAY = "now() - interval '23 hours'";
/** Delivered to a server other than $2. Two ranges, since an index cannot serve <>. */
const ELSEWHERE = "role = ANY ($1::text[]) AND (delivered_to < $2 OR delivered_to > $2)";
const HERE = "role = ANY ($1::text[]) AND delivered_to = $2";

/**
 * Makes pending again what one role's server may have forgotten, and deletes what it no longer can.
 * The rows say who took them, so a restart is found even if no instance was there to see it.
 */
export class Replay {
  /** When the server connected. It stays set until a check that began after that has gone through. */
  private connection: { at: number } | undefined = { at: performance.now() };

  constructor(
    private readonly role: Role,
    private readonly redis: Connection,
    private readonly database: Queryable,
    private readonly sender: Sender,
    /** Called after a connection, and when rows were reopened. */
    private readonly catchUp: () => unknown,
  ) {}

  /** Until then new rows must wait, or they would overtake older ones that the server has lost. */
  get isDone(): boolean {
    return this.connection === undefined;
  }

  connected(): void {
    this.connection = { at: performance.now() };
  }

  /** Resolves true when there is more to do at once. */
  async check(): Promise<boolean> {
    if (!this.redis.isUp) return false;
    const { connection } = this;
    const runs = await this.runsOfMasters();
    const server = fingerprint(runs);
    this.sender.servers[this.role] = server;
    // Without INFO a restart looks like any other new connection, so each is taken for one.
    const doubtedMs = connection && runs.includes("null") ? performance.now() - connection.at : null;
    const hasReopened = await this.reopen(server, doubtedMs);
    if (hasReopened) this.connection ??= { at: performance.now() };
    if (connection || hasReopened) await this.catchUp();
    if (hasReopened) return true;
    if (this.connection === connection) this.connection = undefined;
    return (await this.prune(server)) === SWEEP_SIZE;
  }

  /** These change with every restart and failover. Version 0.1 spells them alike, or each would undo the other's marks. */
  private async runsOfMasters(): Promise<string[]> {
    const runs = this.redis.nodes("master").map(async (node) => {
      const info = await this.redis
        .commandOn<string>(node, "INFO", "server", "replication")
        .catch((error) => {
          if (hasCode(error, "REDIS_DENIED", "REDIS_ERROR")) return "";
          throw error;
        });
      return String(info.match(/^(run_id|master_replid):\w+/gm));
    });
    return (await Promise.all(runs)).sort();
  }

  /** Whether there was anything to reopen, be it by this instance or by one that holds the rows just now. */
  private async reopen(server: string, doubtedMs: number | null): Promise<boolean> {
    const lost = `SELECT id FROM corral_outbox
      WHERE (${ELSEWHERE} AND first_delivered_at > ${PAST_REPLAY})
         OR (${HERE} AND delivered_at < now() - $3::float8 * interval '1 millisecond' AND first_delivered_at > ${SAVED})`;
    const rows = await this.database.query(
      `WITH reopened AS (
         UPDATE corral_outbox SET delivered_to = NULL, attempts = 0, due_at = now()
         WHERE id = ANY (ARRAY (${lost} LIMIT ${SWEEP_SIZE} FOR UPDATE SKIP LOCKED)))
       SELECT 1 FROM (${lost} LIMIT ${SWEEP_SIZE}) AS found HAVING count(*) > 0`,
      [rolesOf(this.role), server, doubtedMs],
    );
    return rows.length > 0;
  }

  private async prune(server: string): Promise<number> {
    const rows = await this.database.query(
      `DELETE FROM corral_outbox WHERE id = ANY (ARRAY (
         SELECT id FROM corral_outbox
         WHERE (${HERE} AND delivered_at < ${SAVED}) OR (${ELSEWHERE} AND first_delivered_at <= ${PAST_REPLAY})
         LIMIT ${SWEEP_SIZE} FOR UPDATE SKIP LOCKED))
       RETURNING 1`,
      [rolesOf(this.role), server],
    );
    return rows.length;
  }
}
