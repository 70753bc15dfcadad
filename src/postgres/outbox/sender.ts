import type { Role } from "../../redis/failures.js";
import { CorralError, type ErrorListener, hasCode } from "../../support/errors.js";
import type { Toolkit } from "../../toolkit.js";
import type { Database } from "../database.js";
import { applyBatch, firstBatch, MAX_BATCH_ROWS, targetOf } from "./apply.js";
import { type Failure, markDelivered, markFailed } from "./rows.js";
import type { OutboxRow } from "./stored.js";

/** A long lane on a slow link stops after this, so that the others get their next turn. */
const MAX_TURN_MS = 50;
const MAX_ERROR_LENGTH = 500;

interface Outcome {
  delivered: string[];
  failed: { row: OutboxRow; error: unknown }[];
}

/** Applies outbox rows to Redis, and records on each which run of the server took it, or why it failed. */
export class Sender {
  /** Each role's server, as `Replay` last identified it. */
  readonly servers: Record<Role, string> = { state: "", cache: "" };
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly kit: Toolkit,
    private readonly database: Database,
    private readonly onError: ErrorListener,
  ) {}

  /** Resolves once the invalidations have been tried, and records that in the background. It never rejects. */
  async invalidate(rows: OutboxRow[]): Promise<void> {
    const server = this.servers.cache;
    const applied = this.apply(rows.map((row) => [row]));
    const recorded = applied
      .then((outcome) => this.record(outcome, server))
      .catch(this.onError)
      .finally(() => this.underWay.delete(recorded));
    this.underWay.add(recorded);
    await applied;
  }

  /** Applies each lane in order, up to its first failure. Gives the number of rows delivered. */
  async send(role: Role, lanes: OutboxRow[][]): Promise<number> {
    // Taken first: a server that takes a row and then restarts must not be recorded under its new name.
    const server = this.servers[role];
    const outcome = await this.apply(lanes);
    await this.record(outcome, server);
    return outcome.delivered.length;
  }

  async settled(): Promise<void> {
    await Promise.all(this.underWay);
  }

  private async apply(lanes: OutboxRow[][]): Promise<Outcome> {
    const outcome: Outcome = { delivered: [], failed: [] };
    await Promise.all(lanes.map((rows) => this.applyLane(rows, outcome)));
    return outcome;
  }

  private async applyLane(rows: OutboxRow[], outcome: Outcome): Promise<void> {
    const endsAt = performance.now() + MAX_TURN_MS;
    let batchSize = MAX_BATCH_ROWS;
    for (let next = 0; next < rows.length && (next === 0 || performance.now() < endsAt); ) {
      const batch = firstBatch(rows.slice(next, next + batchSize));
      try {
        await applyBatch(this.kit, batch);
      } catch (error) {
        if (batch.length > 1 && !isLostConnection(error)) {
          // One at a time shows which row is at fault, and lets those before it through.
          batchSize = 1;
          continue;
        }
        // A mismatch means that the key has been used: the effect has landed, perhaps through another version.
        if (!hasCode(error, "IDEMPOTENCY_MISMATCH")) {
          outcome.failed.push({ row: batch[0], error });
          return;
        }
      }
      for (const { id } of batch) outcome.delivered.push(id);
      next += batch.length;
    }
  }

  private async record({ delivered, failed }: Outcome, server: string): Promise<void> {
    await markDelivered(this.database, delivered, server);
    await markFailed(this.database, failed.map(toFailure));
    if (failed[0]) this.onError(describeFailure(failed[0], failed.length - 1));
  }
}

function isLostConnection(error: unknown): boolean {
  return hasCode(error, "REDIS_UNAVAILABLE", "REDIS_NO_REPLY", "CLOSED");
}

function toFailure({ row, error }: Outcome["failed"][number]): Failure {
  const text = error instanceof Error ? error.message : String(error);
  const storable = text.slice(0, MAX_ERROR_LENGTH).toWellFormed().replaceAll("\0", "");
  return { id: row.id, error: storable, holds: !isLostConnection(error) };
}

/** Of the effect's data it quotes only ids, such as `orderId`: the rest may not belong in a log. */
function describeFailure({ row: { id, effect }, error }: Outcome["failed"][number], others: number) {
  const target = targetOf(effect);
  const ids = Object.entries(Object((effect as { data?: unknown }).data))
    .filter(([field, value]) => /(^id|_id|Id)$/.test(field) && typeof value !== "object")
    .map(([field, value]) => `, ${field} ${value}`);
  const cause = error instanceof CorralError ? error : new CorralError("INTERNAL", String(error));
  return new CorralError(
    cause.code,
    `the outbox could not apply the ${effect.kind}${target === null ? "" : ` for ${JSON.stringify(target)}`} ` +
      `(effect ${id}${ids.join("").slice(0, MAX_ERROR_LENGTH)})${others > 0 ? `, nor ${others} more` : ""}, ` +
      `and will try again: ${cause.detail}`,
    { effectId: id, kind: effect.kind, target },
    error,
  );
}
