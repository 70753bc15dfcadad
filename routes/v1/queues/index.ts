import { z } from "zod";
import { type Route, route } from "../../http/route.js";
import { PageQuery, pageOf } from "../../http/schemas.js";
import { queueJobRoutes } from "./jobs.js";
import { queueLeaseRoutes } from "./leases.js";
import { queueScheduleRoutes } from "./schedules.js";
import { QueuePath, ranged } from "./schemas.js";

const Queue = z
  .object({
    name: z.string(),
    counts: z.object({
      waiting: z.int(),
      delayed: z.int(),
      active: z.int(),
      completed: z.int(),
      dead: z.int(),
    }),
    paused: z.boolean(),
    maxLength: z.int().nullable(),
    keepCompleted: z.int(),
    keepDead: z.int(),
  })
  .meta({
    id: "Queue",
    example: {
      name: "reports",
      counts: { waiting: 2, delayed: 0, active: 1, completed: 40, dead: 0 },
      paused: false,
      maxLength: null,
      keepCompleted: 1_000,
      keepDead: 10_000,
    },
  });

const Settings = z
  .strictObject({
    paused: z.boolean().optional().meta({ description: "A paused queue takes jobs and hands none out" }),
    maxLength: ranged(
      "maxLength",
      "The most jobs that may be waiting or delayed. Null is no limit",
    ).nullable(),
    keepCompleted: ranged("keepCompleted", "How many completed jobs are kept. At first 1,000"),
    keepDead: ranged("keepDead", "How many dead jobs are kept. At first 10,000"),
  })
  .meta({ id: "QueueSettings", example: { paused: false, maxLength: 100_000 } });

const one = { path: "/queues/{name}", params: QueuePath };

export const queueRoutes: Route[] = [
  route({
    id: "listQueues",
    method: "get",
    path: "/queues",
    summary: "List the queues that have been used",
    query: PageQuery,
    replies: { 200: pageOf(Queue) },
    handle: ({ kit, query }) => kit.queues.list(query),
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
    replies: { 200: Queue },
    handle: ({ kit, params, body }) => kit.queue(params.name).configure(body),
  }),
  route({
    ...one,
    id: "deleteQueue",
    method: "delete",
    summary: "Delete a queue's jobs, schedules and settings",
    replies: { 204: null },
    handle: ({ kit, params }) => kit.queue(params.name).delete(),
  }),
  ...queueJobRoutes,
  ...queueLeaseRoutes,
  ...queueScheduleRoutes,
];
