import { z } from "zod";
import { type Route, route } from "../../http/route.js";
import { Instant, PageQuery, pageOf } from "../../http/schemas.js";
import { visiblePage } from "../../http/visible-page.js";
import { bullMQImportRoute } from "./bullmq.js";
import { queueEventRoutes } from "./events.js";
import { flowRoutes } from "./flows.js";
import { queueGroupRoutes } from "./groups.js";
import { queueJobRoutes } from "./jobs.js";
import { queueLeaseRoutes } from "./leases.js";
import { queueOperationRoutes } from "./operations.js";
import { queueScheduleRoutes } from "./schedules.js";
import { JobRateLimit, QueuePath, ranged } from "./schemas.js";

const Queue = z
  .object({
    name: z.string(),
    exists: z.boolean().meta({ description: "Whether it has had a job, or has a schedule or a setting" }),
    counts: z.object({
      waiting: z.int(),
      delayed: z.int(),
      active: z.int(),
      completed: z.int(),
      dead: z.int(),
    }),
    cancelled: z.int().meta({ description: "How many of the dead jobs were cancelled" }),
    totals: z
      .object({ completed: z.int(), failed: z.int() })
      .meta({ description: "Completed jobs and failed attempts. Retention does not lower them" }),
    oldestWaitingMs: z
      .int()
      .nullable()
      .meta({ description: "The longest wait among the jobs that are first in a line" }),
    heldUntil: Instant.nullable().meta({
      description: "Until when a job that asked to run later holds the queue",
    }),
    paused: z.boolean(),
    maxLength: z.int().nullable(),
    keepCompleted: z.int(),
    keepDead: z.int(),
    keepCompletedMs: z.int().nullable(),
    keepDeadMs: z.int().nullable(),
    keepEvents: z.int(),
    concurrency: z.int().nullable(),
    rateLimit: JobRateLimit.nullable(),
    groupConcurrency: z.int().nullable(),
    groupRateLimit: JobRateLimit.nullable(),
  })
  .meta({
    id: "Queue",
    example: {
      name: "reports",
      exists: true,
      counts: { waiting: 2, delayed: 0, active: 1, completed: 40, dead: 0 },
      cancelled: 0,
      totals: { completed: 40, failed: 3 },
      oldestWaitingMs: 120,
      heldUntil: null,
      paused: false,
      maxLength: null,
      keepCompleted: 1_000,
      keepDead: 10_000,
      keepCompletedMs: null,
      keepDeadMs: null,
      keepEvents: 0,
      concurrency: null,
      rateLimit: null,
      groupConcurrency: 1,
      groupRateLimit: null,
    },
  });

const Settings = z
  .strictObject({
    paused: z.boolean().optional().meta({ description: "A paused queue takes jobs and hands none out" }),
    maxLength: ranged("maxLength", "The most jobs that may be waiting or delayed").nullable(),
    keepCompleted: ranged("keepCompleted", "How many completed jobs are kept. At first 1,000"),
    keepDead: ranged("keepDead", "How many dead jobs are kept. At first 10,000"),
    keepCompletedMs: ranged("keepCompletedMs", "How long completed jobs are kept").nullable(),
    keepDeadMs: ranged("keepDeadMs", "How long dead jobs are kept").nullable(),
    keepEvents: ranged("keepEvents", "How many events are kept. At first 0, which records none"),
    concurrency: ranged("concurrency", "How many jobs may be active at once, across all workers").nullable(),
    rateLimit: JobRateLimit.nullish(),
    groupConcurrency: ranged(
      "groupConcurrency",
      "How many jobs of each group may be active at once",
    ).nullable(),
    groupRateLimit: JobRateLimit.nullish(),
  })
  .meta({
    id: "QueueSettings",
    description: "What is left out stays as it is, and null lifts a limit",
    example: { paused: false, maxLength: 100_000 },
  });

const one = { path: "/queues/{name}", params: QueuePath };

export const queueRoutes: Route[] = [
  route({
    id: "listQueues",
    method: "get",
    path: "/queues",
    summary: "List the queues that have been used",
    query: PageQuery,
    replies: { 200: pageOf(Queue) },
    filtered: true,
    handle: (call) => visiblePage(call, (page) => call.kit.queues.list(page)),
  }),
  route({
    ...one,
    id: "getQueue",
    method: "get",
    summary: "Read a queue's counts and settings",
    description: "Any name is a queue, empty until used.",
    replies: { 200: Queue },
    handle: ({ kit, params }) => kit.queue(params.name).status(),
  }),
  route({
    ...one,
    id: "updateQueue",
    method: "patch",
    summary: "Pause or resume a queue, or change its limits",
    body: Settings,
    audit: ({ params, body }) => ({ ...params, ...body }),
    replies: { 200: Queue },
    handle: ({ kit, params, body }) => kit.queue(params.name).configure(body),
  }),
  route({
    ...one,
    id: "deleteQueue",
    method: "delete",
    summary: "Delete a queue's jobs, schedules and settings",
    replies: { 204: null },
    errors: ["BUSY"],
    handle: ({ kit, params }) => kit.queue(params.name).delete(),
  }),
  ...queueJobRoutes,
  ...queueOperationRoutes,
  ...queueLeaseRoutes,
  ...queueGroupRoutes,
  ...queueScheduleRoutes,
  ...queueEventRoutes,
  ...flowRoutes,
  bullMQImportRoute,
];
