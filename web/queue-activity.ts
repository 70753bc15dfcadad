import type { Queue } from "./api/types.js";
import { record, type Sample, samplesOf } from "./history.js";

/** A list and not an object, as a tab stores hundreds of these for each queue. */
export type Activity = [completed: number, failed: number, oldestWaitingMs: number];

const seriesOf = (name?: string) => (name === undefined ? "queues" : `queue:${name}`);

/** Adds a sample to the charts of the queue `name`, or without a name to those of all queues. */
export function recordActivity(queues: Queue[], name?: string): void {
  const total = (outcome: keyof Queue["totals"]) =>
    queues.reduce((sum, { totals }) => sum + totals[outcome], 0);
  const longestWait = Math.max(0, ...queues.map(({ oldestWaitingMs }) => oldestWaitingMs ?? 0));
  record<Activity>(seriesOf(name), [total("completed"), total("failed"), longestWait]);
}

export function activityOf(name?: string): Sample<Activity>[] {
  return samplesOf(seriesOf(name));
}
