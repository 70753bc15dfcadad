import { z } from "zod";
import { HOLDS } from "../../../src/queue/errors.js";
import { MAX_LOG_LINES } from "../../../src/queue/limits.js";
import type { AnyErrorCode } from "../../../src/support/errors.js";
import { route } from "../../http/route.js";
import { AnyJson, batchOf, Instant, Name } from "../../http/schemas.js";
import { Job, jobExample, QueueItemPath, QueuePath, ranged } from "./schemas.js";

const Token = z
  .string()
  .min(1)
  .max(256)
  .meta({ description: "Proves the lease. It comes with the reserved job" });
const token = `9d1e-3f6a8c1b7e42_1767258000000_30000.${jobExample.id}`;

const ReservedJob = Job.extend({ token: Token, leaseExpiresAt: Instant }).meta({
  id: "ReservedJob",
  example: { ...jobExample, state: "active", attempts: 1, leaseExpiresAt: "2026-01-01T09:00:30.000Z", token },
});

const report = {
  method: "post" as const,
  forWorkers: true,
  params: QueueItemPath,
  replies: { 200: Job },
  errors: ["NOT_FOUND", "LEASE_LOST", "JOB_CANCELLED"] as AnyErrorCode[],
  description:
    "Safe to repeat. A lease that has run out still counts, until the job goes to another or is dead.",
};

/** All that a worker in any language needs. */
export const queueLeaseRoutes = [
  route({
    id: "reserveJobs",
    method: "post",
    path: "/queues/{name}/reserve",
    summary: "Lease the next jobs, waiting for one if asked to",
    forWorkers: true,
    params: QueuePath,
    body: z
      .strictObject({
        count: ranged("count", "The most jobs to take. Default 1"),
        leaseMs: ranged("leaseMs", "The lease ends this long from now. Default 30,000"),
        waitMs: ranged("waitMs", "How long to wait for a first job. Default 0"),
      })
      .meta({ id: "JobReservation", example: { count: 1, leaseMs: 30_000, waitMs: 1_000 } }),
    replies: { 200: batchOf(ReservedJob) },
    errors: ["BUSY"],
    handle: async ({ kit, params, body, untilGone }) => ({
      items: await kit.queue(params.name).reserve({ ...body, signal: untilGone() }),
    }),
  }),
  route({
    ...report,
    id: "completeJob",
    path: "/queues/{name}/jobs/{id}/complete",
    summary: "Finish a reserved job",
    keepDigits: ["result"],
    body: z
      .strictObject({ token: Token, result: AnyJson.optional() })
      .meta({ id: "JobCompletion", example: { token, result: { rows: 120 } } }),
    handle: ({ kit, params, body }) => kit.queue(params.name).complete(params.id, body.token, body.result),
  }),
  route({
    ...report,
    id: "failJob",
    path: "/queues/{name}/jobs/{id}/fail",
    summary: "Fail a reserved job's attempt",
    body: z
      .strictObject({
        token: Token,
        error: z.string().optional().meta({ description: "Why. Past 4,096 characters the middle is cut" }),
        stack: z
          .string()
          .optional()
          .meta({ description: "A stack trace. Past 8,192 characters the middle is cut" }),
        retry: z.boolean().optional().meta({ description: "False makes the job dead at once" }),
      })
      .meta({ id: "JobFailure", example: { token, error: "The printer is offline", retry: true } }),
    handle: ({ kit, params, body: { token, error, ...options } }) =>
      kit.queue(params.name).fail(params.id, token, error, options),
  }),
  route({
    ...report,
    id: "extendJob",
    path: "/queues/{name}/jobs/{id}/extend",
    summary: "Renew a reserved job's lease, and report its progress",
    keepDigits: ["progress"],
    body: z
      .strictObject({
        token: Token,
        leaseMs: ranged("leaseMs", "The lease ends this long from now. By default, as it was reserved"),
        progress: AnyJson.optional(),
      })
      .meta({ id: "JobExtension", example: { token, leaseMs: 30_000, progress: 40 } }),
    handle: ({ kit, params, body: { token, ...options } }) =>
      kit.queue(params.name).extend(params.id, token, options),
  }),
  route({
    ...report,
    id: "releaseJob",
    path: "/queues/{name}/jobs/{id}/release",
    summary: "Give a reserved job back, at no cost of an attempt",
    body: z.strictObject({ token: Token }).meta({ id: "JobRelease", example: { token } }),
    handle: ({ kit, params, body }) => kit.queue(params.name).release(params.id, body.token),
  }),
  route({
    ...report,
    id: "retryJobLater",
    path: "/queues/{name}/jobs/{id}/retry-later",
    summary: "Have a reserved job run again later, at no cost of an attempt",
    body: z
      .strictObject({
        token: Token,
        delayMs: ranged("delayMs", "How long from now").unwrap(),
        hold: z
          .enum(HOLDS)
          .optional()
          .meta({ description: "Also holds back the job's group, or the queue, that long" }),
        countAttempt: z.boolean().optional().meta({ description: "Count this as a failed attempt" }),
        error: z.string().optional().meta({ description: "Why. It is recorded if the attempt counts" }),
      })
      .meta({ id: "JobRetryLater", example: { token, delayMs: 60_000, hold: "group" } }),
    handle: ({ kit, params, body: { token, delayMs, error, ...options } }) =>
      kit.queue(params.name).retryLater(params.id, token, delayMs, { ...options, cause: error }),
  }),
  route({
    ...report,
    id: "logJob",
    path: "/queues/{name}/jobs/{id}/logs",
    summary: "Add lines to a reserved job's log",
    description: "The newest 100 lines are kept. Past 1,000 characters the middle of a line is cut.",
    body: z
      .strictObject({ token: Token, lines: z.array(z.string()).max(MAX_LOG_LINES) })
      .meta({ id: "JobLogLines", example: { token, lines: ["Fetched 120 rows"] } }),
    handle: ({ kit, params, body }) => kit.queue(params.name).log(params.id, body.token, body.lines),
  }),
  route({
    ...report,
    id: "saveJobStep",
    path: "/queues/{name}/jobs/{id}/steps",
    summary: "Store the result of a reserved job's step",
    description:
      "Each later reserve brings it in `steps`. If the job has a step of this name, the first stays.",
    keepDigits: ["result"],
    body: z
      .strictObject({ token: Token, name: Name, result: AnyJson.optional() })
      .meta({ id: "JobStepResult", example: { token, name: "charge", result: { chargeId: "ch_1" } } }),
    handle: ({ kit, params, body }) =>
      kit.queue(params.name).saveStep(params.id, body.token, body.name, body.result),
  }),
  route({
    ...report,
    id: "sleepJob",
    path: "/queues/{name}/jobs/{id}/sleep",
    summary: "Put a reserved job to sleep, at no cost of an attempt",
    description:
      "Stop working on the job, unless the reply says `active`: then it has already slept under this name.",
    body: z
      .strictObject({ token: Token, name: Name, ms: ranged("ms", "How long").unwrap() })
      .meta({ id: "JobSleep", example: { token, name: "cool-off", ms: 60_000 } }),
    handle: ({ kit, params, body }) =>
      kit.queue(params.name).sleep(params.id, body.token, body.name, body.ms),
  }),
];
