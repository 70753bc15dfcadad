import { isDeepStrictEqual } from "node:util";
import type { Job, Queue } from "../../queue/index.js";
import { MAX_BATCH_COST } from "../../redis/batch.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { CorralError, hasCode } from "../../support/errors.js";
import { inSpanContinuing } from "../../support/tracing.js";
import type { Toolkit } from "../../toolkit.js";
import type { Effect, OutboxRow } from "./stored.js";

type EffectOf<Kind> = Extract<Effect, { kind: Kind }>;

/** Rows of one kind, for one queue or channel, that reach Redis in one script: all land, or none. */
export type Batch = [OutboxRow, ...OutboxRow[]];

export const MAX_BATCH_ROWS = 100;
const MAX_PAGES_SEARCHED = 100;

/** The queue, channel or board of an effect. */
export function targetOf(effect: Effect): string | null {
  const { queue, channel, board } = effect as { queue?: string; channel?: string; board?: string };
  return queue ?? channel ?? board ?? null;
}

/** As many of the first `rows` as can travel together. */
export function firstBatch(rows: OutboxRow[]): Batch {
  const { effect: first } = rows[0] as OutboxRow;
  let bytes = 0;
  const end = rows.findIndex(({ effect, size }, index) => {
    bytes += size;
    const isAlike =
      (effect.kind === "job" || effect.kind === "notification") &&
      effect.kind === first.kind &&
      effect.traceparent === first.traceparent &&
      targetOf(effect) === targetOf(first);
    return index > 0 && (!isAlike || bytes > MAX_BATCH_COST);
  });
  return (end === -1 ? rows : rows.slice(0, end)) as Batch;
}

/** Applying a batch again changes nothing. Its span continues the trace of the transaction that wrote it. */
export function applyBatch(kit: Toolkit, batch: Batch): Promise<unknown> {
  const { kind, traceparent } = batch[0].effect;
  return inSpanContinuing(traceparent, `outbox ${kind}`, {}, () => apply(kit, batch));
}

const keyOf = ({ id, effect }: OutboxRow) => effect.idempotencyKey ?? id;

async function apply(kit: Toolkit, batch: Batch): Promise<unknown> {
  const { effect } = batch[0];
  const idempotencyKey = keyOf(batch[0]);
  switch (effect.kind) {
    case "invalidation":
      return Promise.all([kit.cache.invalidate(effect.keys), kit.cache.invalidateTag(effect.tags)]);
    case "score":
      return kit
        .leaderboard(effect.board, { mode: "add" })
        .submit(effect.member, effect.score, { idempotencyKey });
    case "scores":
      return submitScores(kit, effect, idempotencyKey);
    case "job":
      return addJobs(kit.queue(effect.queue), batch);
    case "cancellation":
      return cancelJob(kit.queue(effect.queue), effect);
    case "notification":
      return publish(kit, effect.channel, batch);
    default:
      throw new CorralError("INVALID_SETTING", "this Corral does not know that kind of effect. Upgrade it.");
  }
}

async function submitScores(kit: Toolkit, effect: EffectOf<"scores">, idempotencyKey: string) {
  const { board, mode, at, items } = effect;
  const leaderboard = kit.leaderboard(board, mode ? { mode } : {});
  try {
    // A caller's own key may come again in a direct submit, which must get the first reply.
    if (effect.idempotencyKey) await leaderboard.submitMany(items, { at, idempotencyKey });
    else await leaderboard.submitWithoutReply(items, { at, idempotencyKey });
  } catch (error) {
    // Scores that name their period have nothing to correct once it has ended.
    if (!hasCode(error, "PERIOD_CLOSED")) throw error;
  }
}

function addJobs(queue: Queue, batch: Batch): Promise<unknown> {
  const optionsOf = (row: OutboxRow) => {
    const { maxAttempts, options } = row.effect as EffectOf<"job">;
    return { maxAttempts, ...options, idempotencyKey: keyOf(row) };
  };
  const dataOf = (row: OutboxRow) => (row.effect as EffectOf<"job">).data;
  if (batch.length === 1) return queue.add(dataOf(batch[0]), optionsOf(batch[0]));
  return queue.addMany(batch.map((row) => ({ ...optionsOf(row), data: dataOf(row) })));
}

async function publish(kit: Toolkit, channel: string, batch: Batch): Promise<void> {
  for (const row of batch) {
    const { data } = row.effect as EffectOf<"notification">;
    await kit.notifications.publish(channel, data, { idempotencyKey: keyOf(row) });
  }
}

async function cancelJob(queue: Queue, { key, data }: EffectOf<"cancellation">): Promise<void> {
  const job = (await queue.findJob(key)) ?? (await searchByData(queue, data));
  try {
    if (job) await queue.cancelJob(job.id);
  } catch (error) {
    if (!hasCode(error, "WRONG_JOB_STATE", "NOT_FOUND")) throw error;
  }
}

/** A job that version 0.1 added has no key. */
async function searchByData(queue: Queue, data: unknown): Promise<Job | undefined> {
  for (const state of ["delayed", "waiting", "active"] as const) {
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES_SEARCHED; pages++) {
      const { items, next } = await queue.listJobs({ state, limit: MAX_ITEMS, cursor });
      const job = items.find((each) => each.key === null && isDeepStrictEqual(each.data, data));
      if (job) return job;
      if (next === null) break;
      cursor = next;
    }
  }
  return undefined;
}
