import { z } from "zod";
import { route } from "../../http/route.js";
import { Instant, Name, PageQuery, pageOf } from "../../http/schemas.js";
import { JobRateLimit, QueuePath, ranged } from "./schemas.js";

const Group = z
  .object({
    name: z.string(),
    counts: z.object({ waiting: z.int(), delayed: z.int(), active: z.int() }),
    concurrency: z.int().nullable(),
    rateLimit: JobRateLimit.nullable(),
    paused: z.boolean(),
    heldUntil: Instant.nullable().meta({
      description: "Until when a job that asked to run later holds the group",
    }),
  })
  .meta({
    id: "JobGroup",
    example: {
      name: "tenant-7",
      counts: { waiting: 12, delayed: 0, active: 2 },
      concurrency: 2,
      rateLimit: null,
      paused: false,
      heldUntil: null,
    },
  });

const Settings = z
  .strictObject({
    concurrency: ranged("concurrency", "How many of its jobs may be active at once").nullable(),
    rateLimit: JobRateLimit.nullish(),
    paused: z.boolean().optional().meta({ description: "A paused group takes jobs and starts none" }),
  })
  .meta({
    id: "JobGroupSettings",
    description: "What is left out stays as it is, and null leaves a limit to the queue's settings",
    example: { concurrency: 2 },
  });

const one = { path: "/queues/{name}/groups/{group}", params: z.object({ name: Name, group: Name }) };

export const queueGroupRoutes = [
  route({
    id: "listJobGroups",
    method: "get",
    path: "/queues/{name}/groups",
    summary: "List the groups that have unfinished jobs or settings",
    params: QueuePath,
    query: PageQuery,
    replies: { 200: pageOf(Group) },
    handle: ({ kit, params, query }) => kit.queue(params.name).groups.list(query),
  }),
  route({
    ...one,
    id: "getJobGroup",
    method: "get",
    summary: "Read a group's counts and own limits",
    description: "Any name is a group, empty until used.",
    replies: { 200: Group },
    handle: ({ kit, params }) => kit.queue(params.name).groups.get(params.group),
  }),
  route({
    ...one,
    id: "updateJobGroup",
    method: "patch",
    summary: "Pause or resume a group, or change its own limits",
    body: Settings,
    audit: ({ params, body }) => ({ ...params, ...body }),
    replies: { 200: Group },
    handle: ({ kit, params, body }) => kit.queue(params.name).groups.configure(params.group, body),
  }),
];
