import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import type { ScheduleDefinition } from "../../../src/queue/index.js";
import { Reply, route } from "../../http/route.js";
import { AnyJson, Instant, PageQuery, pageOf } from "../../http/schemas.js";
import {
  jobOptionFields,
  QueueItemPath,
  QueuePath,
  ranged,
  storedOptionFields,
  storedOptionsExample,
} from "./schemas.js";

const example = { cron: "0 9 * * MON", timeZone: "Europe/Istanbul", data: { dataset: "users" } };

const ignored = { description: "Ignored, so that a schedule which was read can be sent back" };

const Definition = z
  .strictObject({
    cron: z
      .string()
      .optional()
      .meta({ description: "Five fields, or six with seconds first, or a name such as `@daily`" }),
    timeZone: z.string().optional().meta({ description: "An IANA name. Default `UTC`" }),
    everyMs: ranged("everyMs", "The time between runs, in place of `cron`").nullable(),
    overlap: z.boolean().optional().meta({ description: "False skips a run while the last is unfinished" }),
    data: AnyJson.optional(),
    ...jobOptionFields,
    id: z.string().optional().meta(ignored),
    nextRunAt: z.string().optional().meta(ignored),
  })
  .meta({ id: "ScheduleDefinition", example });

const Schedule = z
  .object({
    id: z.string(),
    cron: z.string().meta({ description: "Empty for an interval" }),
    timeZone: z.string(),
    everyMs: z.int().nullable(),
    overlap: z.boolean(),
    data: AnyJson,
    ...storedOptionFields,
    nextRunAt: Instant,
  })
  .meta({
    id: "Schedule",
    example: {
      id: "weekly",
      ...example,
      everyMs: null,
      overlap: true,
      ...storedOptionsExample,
      nextRunAt: "2026-01-05T06:00:00.000Z",
    },
  });

const one = { path: "/queues/{name}/schedules/{id}", params: QueueItemPath };

export const queueScheduleRoutes = [
  route({
    id: "listSchedules",
    method: "get",
    path: "/queues/{name}/schedules",
    summary: "List a queue's schedules",
    params: QueuePath,
    query: PageQuery,
    replies: { 200: pageOf(Schedule) },
    handle: ({ kit, params, query }) => kit.queue(params.name).schedules.list(query),
  }),
  route({
    ...one,
    id: "getSchedule",
    method: "get",
    summary: "Read a schedule",
    replies: { 200: Schedule },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) =>
      found(await kit.queue(params.name).schedules.get(params.id), "such schedule"),
  }),
  route({
    ...one,
    id: "putSchedule",
    method: "put",
    summary: "Create or replace a schedule",
    description:
      "Each run adds one job, however many instances there are. " +
      "The runs that were missed while none was up add one job between them.",
    body: Definition,
    keepDigits: ["data"],
    audit: true,
    replies: { 200: Schedule, 201: Schedule },
    errors: ["OUT_OF_RANGE"],
    handle: async ({ kit, params, body }) => {
      const { created, schedule } = await kit
        .queue(params.name)
        .schedules.set(params.id, body as ScheduleDefinition);
      return new Reply(created ? 201 : 200, schedule);
    },
  }),
  route({
    ...one,
    id: "deleteSchedule",
    method: "delete",
    summary: "Remove a schedule",
    replies: { 204: null },
    handle: async ({ kit, params }) => {
      await kit.queue(params.name).schedules.remove(params.id);
    },
  }),
];
