export const JOB_STATES = ["waiting", "delayed", "active", "completed", "dead"] as const;
export type JobState = (typeof JOB_STATES)[number];

export const BACKOFFS = ["exponential", "fixed"] as const;
export type JobBackoff = (typeof BACKOFFS)[number];

/** What a value is once it has been through JSON, as a job's data and a step's result have. A `Date` is text. */
export type AsJson<Value> = unknown extends Value
  ? Value
  : Value extends { toJSON(): infer Written }
    ? Written
    : Value extends Map<unknown, unknown> | Set<unknown>
      ? Record<string, never>
      : Value extends object
        ? { [Field in keyof Value]: AsJson<Value[Field]> }
        : Value;

/** The options that a queue object, a schedule, a flow's node and an add all take. */
export interface JobOptions {
  /** The kind of job. It picks the handler, where `work` is given several. */
  name?: string;
  /** The tenant. Groups take turns, and each can have limits of its own. */
  group?: string;
  /** A higher one goes first. From -1,000,000 to 1,000,000, and 0 by default. */
  priority?: number;
  /** Deliveries before the job is dead. Default 3. */
  maxAttempts?: number;
  /** `exponential`, the default, doubles the wait with each failure, up to a day, and adds up to 20%. */
  backoff?: JobBackoff;
  /** The wait after the first failure. Default 1,000. */
  backoffMs?: number;
  /** The longest wait after a failure. */
  maxBackoffMs?: number;
  /** How long a handler may run before its signal aborts and the attempt fails. No limit by default. */
  timeoutMs?: number;
}

/** When a job may start. Give one of the two. */
export interface JobStart {
  /** How long the job stays `delayed` before it joins the line. */
  delayMs?: number;
  /** When it joins the line: a `Date`, ISO 8601 text with a zone, or milliseconds. A past time means now. */
  runAt?: Date | string | number;
}

export interface AddJobOptions extends JobOptions, JobStart {
  /** While a job with this key is unfinished, an add adds nothing and returns that job. */
  key?: string;
  /** With `key`: the job starts this long after the last add, with the last add's data. */
  debounceMs?: number;
  /** With `debounceMs`: the job starts this long after the first add at the latest. */
  maxDebounceMs?: number;
  /** For 24 hours, a repeat with this key adds nothing and gets the first answer. */
  idempotencyKey?: string;
}

export interface NewJob<Data = unknown> extends AddJobOptions {
  /** Any JSON value, up to 1 MB. */
  data: Data;
}

/** No more than `limit` jobs start in any span of `windowMs`. */
export interface JobRateLimit {
  /** How many jobs may start. */
  limit: number;
  /** The length of the span. */
  windowMs: number;
}

/** A failed attempt. */
export interface JobFailure {
  /** Which attempt, from 1. */
  attempt: number;
  /** When it failed. */
  at: string;
  message: string;
  /** With the stacks of its causes. */
  stack: string | null;
}

/** A stored step, or a sleep. */
export interface JobStep {
  name: string;
  /** When it was stored. */
  at: string;
  /** What its work returned. Null for a sleep. */
  result: unknown;
  /** When a sleep ends. Null for a step. */
  wakeAt: string | null;
}

export interface Job<Data = unknown, Result = unknown> {
  /** 16 digits, given by the queue. */
  id: string;
  /** The kind of job, if the add gave one. */
  name: string | null;
  /** A job that sleeps, or waits for a retry or for its children, is `delayed`. */
  state: JobState;
  data: Data;
  /** Deliveries so far, the current one included. */
  attempts: number;
  /** The latest that a worker reported, or null. */
  progress: unknown;
  /** What its handler returned. Null until it has completed. */
  result: Result | null;
  /** Why the latest failed attempt failed. Null again once the job completes. */
  error: string | null;
  /** Set by `cancelJob`. The job is dead, or will be once its worker has stopped. */
  cancelled: boolean;
  /** While this job is unfinished, an add with this key adds nothing. */
  key: string | null;
  /** The tenant that it takes turns for. */
  group: string | null;
  /** A higher one goes first. */
  priority: number;
  /** Deliveries before it is dead. */
  maxAttempts: number;
  /** Whether the wait doubles with each failure. */
  backoff: JobBackoff;
  /** The wait after the first failure. */
  backoffMs: number;
  /** The longest wait after a failure. */
  maxBackoffMs: number | null;
  /** How long an attempt may run. Null is no limit. */
  timeoutMs: number | null;
  /** When it was added. Every time here is ISO 8601 text in UTC. */
  createdAt: string;
  /** When a delayed job is due. Null while it waits for its children, or for the job that has its key. */
  runAt: string | null;
  /** When its latest attempt began. */
  startedAt: string | null;
  /** When an active job is taken back, unless its lease is extended. */
  leaseExpiresAt: string | null;
  /** When it completed or died. */
  finishedAt: string | null;
  /** The schedule that added it. */
  scheduleId: string | null;
  /** The run of that schedule which it stands for. */
  scheduledAt: string | null;
  /** Its parent in a flow. */
  parent: { queue: string; id: string } | null;
  /** How many of its children have not finished. */
  pendingChildren: number;
  /** The W3C trace context of the add, if OpenTelemetry was tracing it. */
  traceparent: string | null;
  /** The newest 100 lines. */
  logs: string[];
  /** The newest 10. */
  failures: JobFailure[];
  /** The steps and sleeps that it has stored, oldest first. */
  steps: JobStep[];
}

export interface AddedJob<Data = unknown, Result = unknown> extends Job<Data, Result> {
  /** For an add with a `key`: whether an unfinished job had that key, and this is that job. */
  duplicate?: boolean;
}

export interface ReservedJob<Data = unknown> extends Job<Data, never> {
  /** Proves the lease to `complete`, `fail`, `extend` and the like. */
  token: string;
  /** Finish the job or extend its lease before this time. */
  leaseExpiresAt: string;
}

/** A child in a flow that died, was cancelled or was removed. */
export interface ChildFailure {
  /** Its place among the children, from 0. */
  index: number;
  queue: string;
  id: string;
  error: string;
}
