import { z } from "zod";
import type { AnyErrorCode } from "../../../src/support/errors.js";
import { route } from "../../http/route.js";
import { AnyJson, Name } from "../../http/schemas.js";
import { Job, JobState, NoQuery, QueueItemPath, QueuePath, ranged } from "./schemas.js";

const filterFields = {
  name: Name.optional().meta({ description: "Only jobs with this name" }),
  group: Name.optional().meta({ description: "Only jobs of this group" }),
};

const JobCount = z.object({ count: z.int() }).meta({ id: "JobCount", example: { count: 12 } });

const one = {
  params: QueueItemPath,
  replies: { 200: Job },
  errors: ["NOT_FOUND", "WRONG_JOB_STATE"] as AnyErrorCode[],
  audit: true,
};

const many = {
  method: "post" as const,
  description:
    "It works in short steps, so other callers go on. Jobs that come after it has begun are left alone.",
  params: QueuePath,
  query: NoQuery,
  replies: { 200: JobCount },
};

/** What an operator can do to jobs. */
export const queueOperationRoutes = [
  route({
    ...one,
    id: "updateJob",
    method: "patch",
    path: "/queues/{name}/jobs/{id}",
    summary: "Change a job that is not running",
    keepDigits: ["data"],
    body: z
      .strictObject({
        data: AnyJson.optional(),
        priority: ranged("priority", "A higher one goes first"),
        delayMs: ranged("delayMs", "It is due this long from now. 0 starts a delayed job now"),
      })
      .meta({ id: "JobChanges", example: { priority: 10 } }),
    handle: ({ kit, params, body }) => kit.queue(params.name).updateJob(params.id, body),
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
    ...one,
    id: "cancelJob",
    method: "post",
    path: "/queues/{name}/jobs/{id}/cancel",
    summary: "Cancel a job, and all that is left below it in a flow",
    description:
      "It ends as `dead` with `cancelled: true`. A running job stays `active` until its worker has heard.",
    handle: ({ kit, params }) => kit.queue(params.name).cancelJob(params.id),
  }),
  route({
    ...one,
    id: "retryJob",
    method: "post",
    path: "/queues/{name}/jobs/{id}/retry",
    summary: "Start a dead job afresh",
    handle: ({ kit, params }) => kit.queue(params.name).retryJob(params.id),
  }),
  route({
    ...many,
    id: "retryJobs",
    path: "/queues/{name}/retry-jobs",
    summary: "Retry the dead jobs that match, but none that was cancelled",
    body: z.strictObject(filterFields).meta({ id: "JobFilter", example: { name: "email" } }),
    audit: ({ params, body }) => ({ queue: params.name, filter: body }),
    handle: ({ kit, params, body }) => kit.queue(params.name).retryJobs(body),
  }),
  route({
    ...many,
    id: "removeJobs",
    path: "/queues/{name}/remove-jobs",
    summary: "Remove the jobs in one state that match",
    body: z
      .strictObject({
        state: JobState,
        ...filterFields,
        olderThanMs: ranged(
          "olderThanMs",
          "Only jobs that finished that long ago or, if unfinished, were added then",
        ),
      })
      .meta({ id: "JobRemoval", example: { state: "dead", olderThanMs: 86_400_000 } }),
    audit: ({ params, body }) => ({ queue: params.name, filter: body }),
    handle: ({ kit, params, body }) => kit.queue(params.name).removeJobs(body),
  }),
];
