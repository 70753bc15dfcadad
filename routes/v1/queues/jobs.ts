import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { RANGES } from "../../../src/queue/limits.js";
import { route } from "../../http/route.js";
import { AnyJson, batchOf, Name, pageFields, pageOf, queryInteger } from "../../http/schemas.js";
import {
  Job,
  JobState,
  jobOptionFields,
  jobStartFields,
  QueueItemPath,
  QueuePath,
  ranged,
  unsettable,
} from "./schemas.js";

const NewJob = z
  .strictObject({
    data: AnyJson,
    ...jobStartFields,
    ...jobOptionFields,
    key: unsettable(
      Name,
      "While a job with this key is unfinished, an add adds nothing and returns that job",
    ),
    debounceMs: ranged("debounceMs", "With `key`: start this long after the last add, with its data"),
    maxDebounceMs: ranged(
      "maxDebounceMs",
      "With `debounceMs`: start this long after the first add at the latest",
    ),
  })
  .meta({ id: "NewJob", example: { data: { dataset: "users" } } });

const NewBatchJob = NewJob.extend({
  idempotencyKey: Name.optional().meta({
    description:
      "For 24 hours, an item with this key adds nothing. Every caller of the queue shares these keys",
  }),
}).meta({ id: "NewBatchJob", example: { data: { dataset: "users" } } });

export const queueJobRoutes = [
  route({
    id: "addJob",
    method: "post",
    path: "/queues/{name}/jobs",
    summary: "Add a job",
    params: QueuePath,
    body: NewJob,
    keepDigits: ["data"],
    idempotent: true,
    replies: { 201: Job },
    errors: ["QUEUE_FULL"],
    handle: ({ kit, params, body: { data, ...options }, idempotencyKey }) =>
      kit.queue(params.name).add(data, { ...options, idempotencyKey }),
  }),
  route({
    id: "addJobs",
    method: "post",
    path: "/queues/{name}/jobs/batch",
    summary: "Add jobs in order, all or none",
    params: QueuePath,
    body: batchOf(NewBatchJob),
    keepDigits: ["data"],
    idempotent: true,
    replies: { 201: batchOf(Job) },
    errors: ["QUEUE_FULL"],
    handle: async ({ kit, params, body, idempotencyKey }) => ({
      items: await kit.queue(params.name).addMany(body.items, { idempotencyKey }),
    }),
  }),
  route({
    id: "listJobs",
    method: "get",
    path: "/queues/{name}/jobs",
    summary: "List the jobs in one state",
    description:
      "Waiting jobs come in the order of delivery, with each group's after those without one, and the others by " +
      "their time, earliest first. A filtered page may be short or empty: go on while `next` is not null.",
    params: QueuePath,
    query: z.strictObject({
      state: JobState.optional().meta({ description: "`waiting` by default" }),
      name: Name.optional().meta({ description: "Only jobs with this name" }),
      group: Name.optional().meta({ description: "Only jobs of this group" }),
      order: z.enum(["asc", "desc"]).optional().meta({ description: "`desc` lists from the other end" }),
      ...pageFields,
    }),
    replies: { 200: pageOf(Job) },
    handle: ({ kit, params, query }) => kit.queue(params.name).listJobs(query),
  }),
  route({
    id: "getJob",
    method: "get",
    path: "/queues/{name}/jobs/{id}",
    summary: "Read a job, waiting for its result if asked to",
    forWorkers: true,
    params: QueueItemPath,
    query: z.strictObject({
      waitMs: queryInteger(...RANGES.waitMs)
        .optional()
        .meta({ description: "How long to wait for the job to finish. After that it is given as it stands" }),
    }),
    replies: { 200: Job },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params, query: { waitMs }, untilGone }) => {
      const options = waitMs ? { waitMs, signal: untilGone() } : {};
      return found(await kit.queue(params.name).getJob(params.id, options), "such job");
    },
  }),
  route({
    id: "findJob",
    method: "get",
    path: "/queues/{name}/keys/{key}",
    summary: "Read the newest kept job that has a key",
    params: z.object({ name: Name, key: Name }),
    replies: { 200: Job },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) =>
      found(await kit.queue(params.name).findJob(params.key), "job with that key"),
  }),
];
