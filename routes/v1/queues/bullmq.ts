import { z } from "zod";
import { route } from "../../http/route.js";
import { Name } from "../../http/schemas.js";
import { NoQuery, QueuePath } from "./schemas.js";

// No `from`: a request must not make the service connect to a server of the caller's choosing.
const Request = z
  .strictObject({
    source: Name.optional().meta({ description: "The name of BullMQ's queue. By default, this queue's" }),
    prefix: Name.optional().meta({ description: "BullMQ's `prefix`, with any braces. Default `bull`" }),
    timeZone: Name.optional().meta({ description: "The zone of patterns without `tz`. Default `UTC`" }),
    dryRun: z.boolean().optional().meta({ description: "Reports, and writes nothing" }),
  })
  .meta({ id: "BullMQImport", example: { source: "mail", dryRun: true } });

const Result = z
  .object({
    moved: z.object({ waiting: z.int(), delayed: z.int(), dead: z.int(), schedules: z.int() }),
    movedBefore: z.int().meta({ description: "The jobs and schedules that an earlier import brought" }),
    left: z
      .array(z.object({ reason: z.string(), ids: z.array(z.string()) }))
      .meta({ description: "What was not moved, with BullMQ's ids" }),
    changes: z
      .array(z.object({ change: z.string(), count: z.int() }))
      .meta({ description: "How what was moved differs from the original" }),
    notes: z.array(z.string()).meta({ description: "What to know of the queue as a whole" }),
  })
  .meta({
    id: "BullMQImportResult",
    example: {
      moved: { waiting: 1_204, delayed: 37, dead: 5, schedules: 2 },
      movedBefore: 0,
      left: [],
      changes: [],
      notes: [],
    },
  });

export const bullMQImportRoute = route({
  id: "importFromBullMQ",
  method: "post",
  path: "/queues/{name}/import-bullmq",
  summary: "Copy the jobs and schedulers of a paused BullMQ queue on the state server",
  description:
    "It answers at the end, and goes on if the client leaves. Check `left` for what it could not move. A repeat brings only what is new. The key must reach every queue.",
  resources: () => [undefined],
  params: QueuePath,
  query: NoQuery,
  body: Request,
  audit: ({ params, body }) => ({ queue: params.name, ...body }),
  replies: { 200: Result },
  errors: ["NOT_FOUND", "QUEUE_NOT_PAUSED"],
  handle: ({ kit, params, body: { source = params.name, ...options } }) =>
    kit.queues.importFromBullMQ(source, { ...options, to: params.name }),
});
