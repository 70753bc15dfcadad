import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { CHILD_FAILURE_CHOICES, type FlowNode, layOut } from "../../../src/queue/flows/tree.js";
import type { AddedFlow, Flow } from "../../../src/queue/index.js";
import { route } from "../../http/route.js";
import { AnyJson, Name } from "../../http/schemas.js";
import { JobState, jobExample, jobOptionFields, jobStartFields, QueueItemPath } from "./schemas.js";

const nodeFields = {
  queue: Name,
  data: AnyJson.optional(),
  ...jobOptionFields,
  ...jobStartFields,
  onChildFailure: z
    .enum(CHILD_FAILURE_CHOICES)
    .optional()
    .meta({ description: "With `fail`, the default, a child that dies makes this job dead" }),
};

// The library checks the levels below the root, in a loop. A recursive schema would overflow on a deep body.
const NewFlow = z
  .strictObject({
    ...nodeFields,
    children: z
      .array(z.looseObject({ queue: Name }))
      .optional()
      .meta({ description: "Each is a `NewFlow` too" }),
  })
  .meta({
    id: "NewFlow",
    example: {
      queue: "reports",
      data: { month: "2026-01" },
      children: [{ queue: "exports", data: { part: 1 } }],
    },
  });

const root = { id: jobExample.id, queue: "reports" };
const child = { id: jobExample.id, queue: "exports", children: [] };

const Added: z.ZodType<AddedFlow> = z
  .object({ id: z.string(), queue: z.string(), children: z.array(z.lazy(() => Added)) })
  .meta({ id: "AddedFlow", example: { ...root, children: [child] } });

const Tree: z.ZodType<Flow> = z
  .object({
    id: z.string(),
    queue: z.string(),
    name: z.string().nullable(),
    state: JobState.nullable().meta({
      description: "Null for a job that is gone and has told its parent nothing",
    }),
    children: z.array(z.lazy(() => Tree)),
  })
  .meta({
    id: "Flow",
    example: { ...root, name: null, state: "delayed", children: [{ ...child, name: null, state: "active" }] },
  });

const Children = z
  .object({
    items: z.array(
      z.object({
        queue: z.string(),
        id: z.string(),
        state: z
          .enum(["pending", "completed", "dead"])
          .meta({ description: "`dead` is also cancelled or removed" }),
        result: AnyJson,
        error: z.string().nullable(),
      }),
    ),
  })
  .meta({
    id: "FlowChildren",
    example: {
      items: [{ queue: "exports", id: child.id, state: "completed", result: { rows: 120 }, error: null }],
    },
  });

function visiblePart(flow: Flow, maySee: (queue: string) => boolean): Flow {
  const children = flow.children.filter(({ queue }) => maySee(queue));
  return { ...flow, children: children.map((each) => visiblePart(each, maySee)) };
}

export const flowRoutes = [
  route({
    id: "addFlow",
    method: "post",
    path: "/flows",
    summary: "Add a tree of jobs, in which a parent runs after its children",
    description:
      "Up to 10,000 jobs and 100 levels, whole or not at all. The key must reach every queue in it.",
    area: "queues",
    resources: ({ body }) => [...layOut(body as FlowNode).counts.keys()],
    body: NewFlow,
    keepDigits: ["data"],
    idempotent: true,
    replies: { 201: Added },
    errors: ["QUEUE_FULL"],
    handle: ({ kit, body, idempotencyKey }) => kit.flows.add(body as FlowNode, { idempotencyKey }),
  }),
  route({
    id: "getFlow",
    method: "get",
    path: "/flows/{name}/{id}",
    summary: "Read the tree below a job, with states",
    description: "A job in a queue that the key may not read is left out, with all below it.",
    area: "queues",
    resources: ({ params }) => [params.name],
    params: QueueItemPath,
    replies: { 200: Tree },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params, maySee }) =>
      visiblePart(found(await kit.flows.get(params.name, params.id), "such job"), maySee),
  }),
  route({
    id: "listJobChildren",
    method: "get",
    path: "/queues/{name}/jobs/{id}/children",
    summary: "Read how each child of a job has ended, in the order given",
    description: "The results are kept with the parent, so they outlast the children.",
    forWorkers: true,
    params: QueueItemPath,
    replies: { 200: Children },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => ({ items: await kit.queue(params.name).listChildren(params.id) }),
  }),
];
