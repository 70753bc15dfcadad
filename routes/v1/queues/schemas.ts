import { z } from "zod";
import { BACKOFFS, JOB_STATES } from "../../../src/queue/job.js";
import { RANGES } from "../../../src/queue/limits.js";
import { AnyJson, Instant, Name } from "../../http/schemas.js";

/** A whole number, within the range that the library gives it. */
function within(name: keyof typeof RANGES) {
  return z.int().min(RANGES[name][0]).max(RANGES[name][1]);
}

/** The same, optional. */
export function ranged(name: keyof typeof RANGES, description: string) {
  return within(name).optional().meta({ description });
}

export const QueuePath = z.object({ name: Name });
export const QueueItemPath = z.object({ name: Name, id: Name });

export const JobState = z.enum(JOB_STATES).meta({ id: "JobState" });

const Backoff = z.enum(BACKOFFS);

export const JobRateLimit = z
  .strictObject({
    limit: within("limit"),
    windowMs: within("windowMs"),
  })
  .meta({
    id: "JobRateLimit",
    description: "No more than `limit` jobs start in any span of `windowMs`",
    example: { limit: 100, windowMs: 1_000 },
  });

/** A reply shows an option that is not set as null, and what a reply holds may be sent back. */
export function unsettable<Schema extends z.ZodType>(schema: Schema, description: string) {
  return schema.nullish().meta({ description }) as unknown as z.ZodOptional<Schema>;
}

/** Spread into a request that adds jobs. */
export const jobOptionFields = {
  name: unsettable(Name, "The kind of job"),
  group: unsettable(Name, "The tenant. Groups take turns"),
  priority: ranged("priority", "A higher one goes first. Default 0"),
  maxAttempts: ranged("maxAttempts", "Deliveries before the job is dead. Default 3"),
  backoff: Backoff.optional().meta({
    description: "`exponential`, the default, doubles the wait with each failure",
  }),
  backoffMs: ranged("backoffMs", "The wait after the first failure. Default 1,000"),
  maxBackoffMs: unsettable(within("maxBackoffMs"), "The longest wait after a failure"),
  timeoutMs: unsettable(
    within("timeoutMs"),
    "How long one attempt may run. No `extend` passes it. No limit by default",
  ),
};

export const jobStartFields = {
  delayMs: ranged("delayMs", "How long the job is held back"),
  runAt: unsettable(Instant, "When it may start, in place of `delayMs`. A past time means now"),
};

/** Spread into a reply that shows them. */
export const storedOptionFields = {
  name: z.string().nullable(),
  group: z.string().nullable(),
  priority: z.int(),
  maxAttempts: z.int(),
  backoff: Backoff,
  backoffMs: z.int(),
  maxBackoffMs: z.int().nullable(),
  timeoutMs: z.int().nullable(),
};

export const storedOptionsExample = {
  name: null,
  group: null,
  priority: 0,
  maxAttempts: 3,
  backoff: "exponential",
  backoffMs: 1_000,
  maxBackoffMs: null,
  timeoutMs: null,
};

export const jobExample = {
  id: "1767258000000001",
  state: "waiting",
  data: { dataset: "users" },
  attempts: 0,
  progress: null,
  result: null,
  error: null,
  cancelled: false,
  key: null,
  ...storedOptionsExample,
  createdAt: "2026-01-01T09:00:00.000Z",
  runAt: null,
  startedAt: null,
  leaseExpiresAt: null,
  finishedAt: null,
  scheduleId: null,
  scheduledAt: null,
  parent: null,
  pendingChildren: 0,
  traceparent: null,
  logs: [],
  failures: [],
  steps: [],
};

const FailedAttempt = z.object({
  attempt: z.int(),
  at: Instant,
  message: z.string(),
  stack: z.string().nullable(),
});

const Step = z.object({
  name: z.string(),
  at: Instant,
  result: AnyJson,
  wakeAt: Instant.nullable().meta({ description: "When a sleep ends. Null for a step" }),
});

export const Job = z
  .object({
    id: z.string(),
    state: JobState,
    data: AnyJson,
    attempts: z.int().meta({ description: "Deliveries so far, the current one included" }),
    progress: AnyJson,
    result: AnyJson,
    error: z.string().nullable().meta({ description: "Why the latest failed attempt failed" }),
    cancelled: z.boolean().meta({ description: "It is dead, or will be once its worker has stopped" }),
    key: z.string().nullable(),
    ...storedOptionFields,
    createdAt: Instant,
    runAt: Instant.nullable().meta({
      description: "When a delayed job is due. Null while it waits for other jobs",
    }),
    startedAt: Instant.nullable().meta({ description: "When its latest attempt began" }),
    leaseExpiresAt: Instant.nullable(),
    finishedAt: Instant.nullable(),
    scheduleId: z.string().nullable(),
    scheduledAt: Instant.nullable().meta({ description: "The run of the schedule that it stands for" }),
    parent: z.object({ queue: z.string(), id: z.string() }).nullable(),
    pendingChildren: z.int(),
    traceparent: z.string().nullable().meta({ description: "The W3C trace context of the add" }),
    logs: z.array(z.string()).meta({ description: "The newest 100 lines" }),
    failures: z.array(FailedAttempt).meta({ description: "The newest 10" }),
    steps: z.array(Step),
    duplicate: z
      .boolean()
      .optional()
      .meta({ description: "In the reply to an add with a `key`: whether this job already had that key" }),
  })
  .meta({ id: "Job", example: jobExample });

/** For a route that would do more than was meant if it ignored `?name=` or `?dryRun=`. */
export const NoQuery = z.strictObject({});
