// The stored form of an effect. Version 0.1 wrote and delivers the kinds invalidation, score, job and
// notification. It ignores `options`, `idempotencyKey` and `traceparent`.
import type { ScoreMode, ScoreSubmission } from "../../leaderboard/index.js";
import type { AddJobOptions } from "../../queue/index.js";
import type { Role } from "../../redis/failures.js";

export type Effect = { traceparent?: string; idempotencyKey?: string } & (
  | { kind: "invalidation"; keys: string[]; tags: string[] }
  | { kind: "score"; board: string; member: string; score: number }
  | { kind: "scores"; board: string; mode?: ScoreMode; at?: string; items: ScoreSubmission[] }
  | { kind: "job"; queue: string; data: unknown; maxAttempts?: number; options?: AddJobOptions }
  | { kind: "cancellation"; queue: string; key: string; data: unknown }
  | { kind: "notification"; channel: string; data: unknown }
);

/**
 * Who may deliver a row. Version 0.1 takes every row of the roles `state` and `cache`, in any order, and
 * marks even those that it does not understand as delivered. So all other rows get a role of their own.
 */
export type Readers = "every version" | "this version";

export const rolesOf = (role: Role) => [role, `${role}.v2`] as const;

export interface NewRow {
  /** The effect's idempotency key in Redis. Random, so that a new database does not repeat an old one's. */
  id: string;
  role: string;
  lane: string;
  /** As JSON text. */
  effect: string;
}

export interface OutboxRow {
  id: string;
  effect: Effect;
  /** The length of its JSON text. */
  size: number;
}

export function toNewRow(id: string, effect: Effect, readers: Readers): NewRow {
  const [shared, own] = rolesOf(effect.kind === "invalidation" ? "cache" : "state");
  // Postgres's text cannot hold a NUL. Two lanes that become one only keep more order than they must.
  const lane = laneOf(effect).join("\n").replaceAll("\0", "");
  return { id, role: readers === "every version" ? shared : own, lane, effect: JSON.stringify(effect) };
}

export function toRow({ id, effect }: { id: string; effect: string }): OutboxRow {
  return { id, effect: JSON.parse(effect), size: effect.length };
}

/** A lane is a line of effects that are applied in order. `LANE` in schema.ts says the same in SQL. */
function laneOf(effect: Effect): string[] {
  switch (effect.kind) {
    case "invalidation":
      return [];
    case "score":
      return ["score", effect.board, effect.member];
    case "scores":
      return ["score", effect.board, effect.items[0]?.member ?? ""];
    case "job":
      return effect.options?.group ? ["job", effect.queue, effect.options.group] : ["job", effect.queue];
    case "cancellation":
      return ["job", effect.queue];
    case "notification":
      return ["notification", effect.channel];
  }
}
