import { z } from "zod";
import { JOB_STATES } from "../../../src/queue/job.js";
import { RANGES } from "../../../src/queue/limits.js";
import { AnyJson, Instant, Name } from "../../http/schemas.js";

/** An optional whole number, within the range that the library gives it. */
export function ranged(name: keyof typeof RANGES, description: string) {
  return z.int().min(RANGES[name][0]).max(RANGES[name][1]).optional().meta({ description });
}

export const QueuePath = z.object({ name: Name });
export const QueueItemPath = z.object({ name: Name, id: Name });

export const JobState = z.enum(JOB_STATES).meta({ id: "JobState" });

/** Spread into a request that adds jobs. */
export const jobOptionFields = {
  priority: ranged("priority", "A higher one goes first. Default 0"),
  maxAttempts: ranged("maxAttempts", "Deliveries before the job is dead. Default 3"),
  backoffMs: ranged("backoffMs", "The wait after the first failure, doubling with each. Default 1,000"),
  timeoutMs: ranged(
    "timeoutMs",
    "How long one attempt may run. An HTTP worker keeps to it itself. No limit by default",
  ),
};

/** Spread into a reply that shows them. */
export const storedOptionFields = {
  priority: z.int(),
  maxAttempts: z.int(),
  backoffMs: z.int(),
  timeoutMs: z.int().nullable(),
};

export const storedOptionsExample = { priority: 0, maxAttempts: 3, backoffMs: 1_000, timeoutMs: null };

export const jobExample = {
  id: "1767258000000001",
  state: "waiting",
  data: { dataset: "users" },
  attempts: 0,
  progress: null,
  result: null,
  error: null,
  ...storedOptionsExample,
  createdAt: "2026-01-01T09:00:00.000Z",
  runAt: null,
  leaseExpiresAt: null,
  finishedAt: null,
};

export const Job = z
  .object({
    id: z.string(),
    state: JobState,
    data: AnyJson,
    attempts: z.int().meta({ description: "Deliveries so far, the current one included" }),
    progress: AnyJson,
    result: AnyJson,
    error: z.string().nullable().meta({ description: "Why the latest failed attempt failed" }),
    ...storedOptionFields,
    createdAt: Instant,
    runAt: Instant.nullable().meta({ description: "When a delayed job is due" }),
    leaseExpiresAt: Instant.nullable(),
    finishedAt: Instant.nullable(),
  })
  .meta({ id: "Job", example: jobExample });
