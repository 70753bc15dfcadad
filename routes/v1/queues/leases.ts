import { z } from "zod";
import type { AnyErrorCode } from "../../../src/support/errors.js";
import { route } from "../../http/route.js";
import { AnyJson, batchOf, Instant } from "../../http/schemas.js";
import { Job, jobExample, QueueItemPath, QueuePath, ranged } from "./schemas.js";

const Token = z
  .string()
  .min(1)
  .max(256)
  .meta({ description: "Proves the lease. It comes with the reserved job" });
const token = `9d1e-3f6a8c1b7e42.${jobExample.id}`;
const leaseMs = ranged("leaseMs", "The lease ends this long from now. Default 30,000");

const ReservedJob = Job.extend({ token: Token, leaseExpiresAt: Instant }).meta({
  id: "ReservedJob",
  example: { ...jobExample, state: "active", attempts: 1, leaseExpiresAt: "2026-01-01T09:00:30.000Z", token },
});

const report = {
  method: "post" as const,
  params: QueueItemPath,
  replies: { 200: Job },
  errors: ["NOT_FOUND", "LEASE_LOST"] as AnyErrorCode[],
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
    params: QueuePath,
    body: z
      .strictObject({
        count: ranged("count", "The most jobs to take. Default 1"),
        leaseMs,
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
        error: z.string().optional().meta({ description: "Why. The first 4,096 characters are kept" }),
        retry: z.boolean().optional().meta({ description: "False makes the job dead at once" }),
      })
      .meta({ id: "JobFailure", example: { token, error: "The printer is offline", retry: true } }),
    handle: ({ kit, params, body: { token, error, retry } }) =>
      kit.queue(params.name).fail(params.id, token, error, { retry }),
  }),
  route({
    ...report,
    id: "extendJob",
    path: "/queues/{name}/jobs/{id}/extend",
    summary: "Renew a reserved job's lease, and report its progress",
    body: z
      .strictObject({ token: Token, leaseMs, progress: AnyJson.optional() })
      .meta({ id: "JobExtension", example: { token, leaseMs: 30_000, progress: 40 } }),
    handle: ({ kit, params, body: { token, ...options } }) =>
      kit.queue(params.name).extend(params.id, token, options),
  }),
];
