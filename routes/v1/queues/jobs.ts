import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { route } from "../../http/route.js";
import { AnyJson, batchOf, pageFields, pageOf } from "../../http/schemas.js";
import { Job, JobState, jobOptionFields, QueueItemPath, QueuePath, ranged } from "./schemas.js";

const NewJob = z
  .strictObject({
    data: AnyJson,
    delayMs: ranged("delayMs", "How long the job is held back"),
    ...jobOptionFields,
  })
  .meta({ id: "NewJob", example: { data: { dataset: "users" } } });

export const queueJobRoutes = [
  route({
    id: "addJob",
    method: "post",
    path: "/queues/{name}/jobs",
    summary: "Add a job",
    params: QueuePath,
    body: NewJob,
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
    body: batchOf(NewJob),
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
    description: "Waiting jobs come in the order of delivery, and the others by their time, earliest first.",
    params: QueuePath,
    query: z.strictObject({
      state: JobState.optional().meta({ description: "`waiting` by default" }),
      ...pageFields,
    }),
    replies: { 200: pageOf(Job) },
    handle: ({ kit, params, query }) => kit.queue(params.name).listJobs(query),
  }),
  route({
    id: "getJob",
    method: "get",
    path: "/queues/{name}/jobs/{id}",
    summary: "Read a job",
    params: QueueItemPath,
    replies: { 200: Job },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => found(await kit.queue(params.name).getJob(params.id), "such job"),
  }),
  route({
    id: "deleteJob",
    method: "delete",
    path: "/queues/{name}/jobs/{id}",
    summary: "Remove a job, in any state",
    params: QueueItemPath,
    replies: { 204: null },
    handle: async ({ kit, params }) => {
      await kit.queue(params.name).removeJob(params.id);
    },
  }),
  route({
    id: "retryJob",
    method: "post",
    path: "/queues/{name}/jobs/{id}/retry",
    summary: "Start a dead job afresh",
    params: QueueItemPath,
    replies: { 200: Job },
    errors: ["NOT_FOUND", "WRONG_JOB_STATE"],
    handle: ({ kit, params }) => kit.queue(params.name).retryJob(params.id),
  }),
];
