// A queue's settings and status, to and from the hash `meta`.
import { checkFlag, checkOptionNames } from "../support/checks.js";
import type { JobRateLimit, JobState } from "./job.js";
import { DEFAULTS, type RANGES } from "./limits.js";
import { checkRange, checkRateLimit } from "./options.js";
import type { StoredStatus } from "./store/admin.js";
import { iso } from "./store/describe.js";

/** Kept in Redis, so they hold for every worker, and at once. Null is no limit. */
export interface QueueSettings {
  /** A paused queue takes jobs and hands none out. */
  paused: boolean;
  /** Adds are refused while this many jobs are waiting or delayed. */
  maxLength: number | null;
  /** How many completed jobs are kept. Default 1,000. */
  keepCompleted: number;
  /** How many dead jobs are kept. Default 10,000. */
  keepDead: number;
  /** How long completed jobs are kept. */
  keepCompletedMs?: number | null;
  /** How long dead jobs are kept. */
  keepDeadMs?: number | null;
  /** How many events are kept. 0, the default, records none. */
  keepEvents?: number;
  /** How many jobs may be active at once. */
  concurrency?: number | null;
  /** How many jobs may start in any span of time. */
  rateLimit?: JobRateLimit | null;
  /** How many jobs of each group may be active at once. With 1, a group's jobs run strictly one after another. */
  groupConcurrency?: number | null;
  /** How many jobs of each group may start in any span of time. */
  groupRateLimit?: JobRateLimit | null;
}

export interface QueueStatus extends Required<QueueSettings> {
  name: string;
  /** Whether the queue holds anything: a job now or in the past, a schedule or a setting. */
  exists: boolean;
  /** The jobs in each state. Of finished ones, only those that are kept. */
  counts: Record<JobState, number>;
  /** How many of the dead jobs were cancelled. */
  cancelled: number;
  /** Completed jobs and failed attempts since the queue was made. Retention does not lower them. */
  totals: { completed: number; failed: number };
  /** The longest wait among the jobs that are first in a line. Null if none waits. */
  oldestWaitingMs: number | null;
  /** Until when a `RetryLaterError` holds the whole queue back. */
  heldUntil: string | null;
}

/** The text to store, or false to store nothing. */
type Encode = (name: string, value: never) => string | false;

const count: Encode = (name, value) => String(checkRange(name as keyof typeof RANGES, value));
const limit: Encode = (name, value) => value !== null && count(name, value);
const rate: Encode = (name, value) => value !== null && JSON.stringify(checkRateLimit(name, value));

const ENCODERS: Record<keyof QueueSettings, Encode> = {
  paused: (name, value) => checkFlag(name, value) && "1",
  maxLength: limit,
  keepCompleted: count,
  keepDead: count,
  keepCompletedMs: limit,
  keepDeadMs: limit,
  keepEvents: (name, value) => value !== 0 && count(name, value),
  concurrency: limit,
  rateLimit: rate,
  groupConcurrency: limit,
  groupRateLimit: rate,
};

export function encodeSettings(settings: Partial<QueueSettings>): string {
  checkOptionNames(settings, Object.keys(ENCODERS));
  const changes = Object.entries(ENCODERS).flatMap(([name, encode]) => {
    const value = settings[name as keyof QueueSettings];
    return value === undefined ? [] : [[name, encode(name, value as never)]];
  });
  return JSON.stringify(Object.fromEntries(changes));
}

export function decodeStatus(
  name: string,
  [counts, metaJson, oldestWaitingMs, now]: StoredStatus,
): QueueStatus {
  const [waiting, delayed, active, completed, dead] = counts;
  const meta: Record<string, string> = JSON.parse(metaJson);
  const read = <Fallback>(field: string, fallback: Fallback) =>
    meta[field] ? JSON.parse(meta[field]) : fallback;
  return {
    name,
    exists: Object.keys(meta).length > 0,
    counts: { waiting, delayed, active, completed, dead },
    // An earlier release drops or retries a cancelled job without counting it out.
    cancelled: Math.min(read("cancelled", 0), dead),
    totals: { completed: read("completedTotal", 0), failed: read("failedTotal", 0) },
    oldestWaitingMs,
    heldUntil: read("heldUntil", 0) > now ? iso(read("heldUntil", 0)) : null,
    paused: "paused" in meta,
    maxLength: read("maxLength", null),
    keepCompleted: read("keepCompleted", DEFAULTS.keepCompleted),
    keepDead: read("keepDead", DEFAULTS.keepDead),
    keepCompletedMs: read("keepCompletedMs", null),
    keepDeadMs: read("keepDeadMs", null),
    keepEvents: read("keepEvents", 0),
    concurrency: read("concurrency", null),
    rateLimit: read("rateLimit", null),
    groupConcurrency: read("groupConcurrency", null),
    groupRateLimit: read("groupRateLimit", null),
  };
}
