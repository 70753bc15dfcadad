import { setTimeout as pause } from "node:timers/promises";
import type { Job, Queue, WorkOptions } from "../queue/index.js";
import { checkInteger, checkOptionNames, HOUR_MS, SECOND_MS } from "../support/checks.js";
import { CorralError, hasCode, invalidInput } from "../support/errors.js";

/** Jobs also come from other queues and processes, so the worker's own events would not tell of every change. */
const POLL_MS = 2;

/** How to run a queue until it is empty. */
export interface DrainOptions extends Pick<WorkOptions, "concurrency"> {
  /** After this long, `drain` rejects with `WAIT_TIMEOUT`. Default 30,000. */
  timeoutMs?: number;
}

/** A job, as its last attempt saw it. */
export type DrainedJob<Data = unknown> = Pick<Job<Data>, "id" | "name" | "data" | "attempts">;

/** The jobs that ended during a `drain`, in the order of their ending. */
export interface DrainResult<Data = unknown, Result = unknown> {
  /** Each with what the handler returned. */
  completed: (DrainedJob<Data> & { result: Result })[];
  /** Each with what the handler threw in the last attempt. */
  dead: (DrainedJob<Data> & { error: unknown })[];
}

/**
 * Runs a queue's jobs until none is waiting, delayed or running. When only delayed ones are left, the one
 * that is due first starts at once. A job that dies does not make it reject: look at `dead`.
 */
export async function drain<Data, Result>(
  queue: Queue<Data, Result>,
  handler: Parameters<Queue<Data, Result>["work"]>[0],
  options: DrainOptions = {},
): Promise<DrainResult<Data, Result>> {
  checkOptionNames(options, ["concurrency", "timeoutMs"]);
  const { concurrency, timeoutMs = 30 * SECOND_MS } = options;
  checkInteger("timeoutMs", timeoutMs, 1, HOUR_MS);
  if (typeof queue?.work !== "function") throw invalidInput("queue", "must be what kit.queue(name) gives");

  const ended: DrainResult<Data, Result> = { completed: [], dead: [] };
  // A handler that is still running at the end has timed out, and is not waited for.
  const worker = queue.work(handler, { concurrency, drainMs: 0 });
  worker.on("completed", (job, result) => ended.completed.push({ ...summaryOf(job), result }));
  worker.on("dead", (job, error) => ended.dead.push({ ...summaryOf(job), error }));
  try {
    await untilEmpty(queue, timeoutMs);
  } finally {
    await worker.close();
  }
  return ended;
}

async function untilEmpty<Data, Result>(queue: Queue<Data, Result>, timeoutMs: number): Promise<void> {
  const timeout = AbortSignal.timeout(timeoutMs);
  for (;;) {
    const { paused, counts } = await queue.status();
    const { waiting, delayed, active } = counts;
    if (waiting + delayed + active === 0) return;
    if (paused) throw invalidInput("queue", "is paused, so its jobs would never run");
    if (timeout.aborted) {
      throw new CorralError(
        "WAIT_TIMEOUT",
        `the queue "${queue.name}" still has ${waiting} waiting, ${delayed} delayed and ${active} running jobs after ` +
          `${timeoutMs} ms. Look for a handler that never ends or keeps adding jobs, a rate limit, or children in another queue.`,
      );
    }
    if (waiting + active === 0) await startFirstDelayed(queue);
    await pause(POLL_MS);
  }
}

async function startFirstDelayed<Data, Result>(queue: Queue<Data, Result>): Promise<void> {
  const [job] = (await queue.listJobs({ state: "delayed", limit: 1 })).items;
  // Jobs that wait for other jobs have no time, and come last.
  if (!job?.runAt) return;
  await queue.updateJob(job.id, { delayMs: 0 }).catch((error) => {
    // It came due by itself meanwhile.
    if (!hasCode(error, "WRONG_JOB_STATE", "NOT_FOUND")) throw error;
  });
}

function summaryOf<Data>({ id, name, data, attempts }: DrainedJob<Data>): DrainedJob<Data> {
  return { id, name, data, attempts };
}
