import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { Reply, route } from "../../http/route.js";
import { AnyJson, Instant, PageQuery, pageOf } from "../../http/schemas.js";
import {
  jobOptionFields,
  QueueItemPath,
  QueuePath,
  storedOptionFields,
  storedOptionsExample,
} from "./schemas.js";

const example = { cron: "0 9 * * MON", timeZone: "Europe/Istanbul", data: { dataset: "users" } };

const Definition = z
  .strictObject({
    cron: z
      .string()
      .meta({ description: "Five fields, or six with seconds first, or a name such as `@daily`" }),
    timeZone: z.string().optional().meta({ description: "An IANA name. Default `UTC`" }),
    data: AnyJson.optional(),
    ...jobOptionFields,
  })
  .meta({ id: "ScheduleDefinition", example });

const Schedule = z
  .object({
    id: z.string(),
    cron: z.string(),
    timeZone: z.string(),
    data: AnyJson,
    ...storedOptionFields,
    nextRunAt: Instant,
  })
  .meta({
    id: "Schedule",
    example: { id: "weekly", ...example, ...storedOptionsExample, nextRunAt: "2026-01-05T06:00:00.000Z" },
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
    replies: { 200: Schedule, 201: Schedule },
    errors: ["OUT_OF_RANGE"],
    handle: async ({ kit, params, body }) => {
      const { created, schedule } = await kit.queue(params.name).schedules.set(params.id, body);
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
