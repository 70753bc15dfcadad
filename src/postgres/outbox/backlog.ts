import { isoText, isUuid } from "../columns.js";
import type { Queryable } from "../database.js";
import { targetOf } from "./apply.js";

/** What waits in the outbox, across all instances. */
export interface OutboxStatus {
  /** How many committed effects have not reached Redis yet. */
  pending: number;
  /** How long the oldest of them has waited, or null if there is none. */
  oldestAgeMs: number | null;
  /** How many of them failed at their last try. Those that only wait behind one are not counted. */
  failingCount: number;
  /** The oldest 100 that are failing. */
  failing: FailingEffect[];
}

/** An effect that the relay keeps trying. */
export interface FailingEffect {
  /** For `discard`. */
  id: string;
  /** Such as `job`, `notification`, `scores` or `invalidation`. */
  kind: string;
  /** Its queue, channel or board. Null for an invalidation. */
  target: string | null;
  /** How often it has failed. */
  attempts: number;
  /** The last failure, such as `QUEUE_FULL: …`. */
  error: string;
  /** When it was recorded. */
  createdAt: string;
  /** It is not tried again before this. */
  nextTryAt: string;
}

const MAX_LISTED = 100;

/** An operator's view of the outbox. */
export class OutboxBacklog {
  /** @internal */
  constructor(private readonly table: Queryable) {}

  /** How many effects are pending, how old the oldest is, and which ones are failing. */
  async status(): Promise<OutboxStatus> {
    const [counts] = await this.table.query<Omit<OutboxStatus, "failing">>(
      `SELECT count(*)::integer AS pending,
         round(extract(epoch FROM clock_timestamp() - min(created_at)) * 1000)::float8 AS "oldestAgeMs",
         count(error)::integer AS "failingCount"
       FROM corral_outbox WHERE delivered_to IS NULL`,
    );
    return { ...counts, failing: counts?.failingCount ? await this.failing() : [] } as OutboxStatus;
  }

  /** Gives up a pending effect, so that those behind it can go. Tells whether there was one. */
  async discard(id: string): Promise<boolean> {
    if (!isUuid(id)) return false;
    const sql = "DELETE FROM corral_outbox WHERE id = $1 AND delivered_to IS NULL RETURNING 1";
    return (await this.table.query(sql, [id])).length > 0;
  }

  private async failing(): Promise<FailingEffect[]> {
    const rows = await this.table.query<FailingEffect & { effect: string }>(
      `SELECT id::text, effect::text, attempts, error,
         ${isoText("created_at")} AS "createdAt", ${isoText("due_at")} AS "nextTryAt"
       FROM (SELECT * FROM corral_outbox WHERE delivered_to IS NULL AND error IS NOT NULL
             ORDER BY seq LIMIT ${MAX_LISTED}) AS oldest ORDER BY seq`,
    );
    return rows.map(({ effect: text, ...row }) => {
      const effect = JSON.parse(text);
      return { ...row, kind: String(effect.kind), target: targetOf(effect) };
    });
  }
}
