import { z } from "zod";
import { EVICTION_POLICIES } from "../../src/index.js";
import { route } from "../http/route.js";

const figures = {
  policy: z.string().nullable().meta({ description: "Null, like the figures, if the server cannot be read" }),
  maxMemoryBytes: z.number().nullable().meta({ description: "0 means no limit" }),
  usedMemoryBytes: z.int().nullable().meta({ description: "What counts towards the limit" }),
  evictedKeys: z.int().nullable().meta({ description: "Since the server started" }),
};

const cacheFigures = {
  policy: "allkeys-lru",
  maxMemoryBytes: 268_435_456,
  usedMemoryBytes: 201_326_592,
  evictedKeys: 1_204,
};
const stateFigures = { ...cacheFigures, policy: "noeviction", maxMemoryBytes: 1_073_741_824, evictedKeys: 0 };

const statusExample = (address: string, values: typeof cacheFigures) => ({
  ...values,
  shared: false,
  policies: EVICTION_POLICIES,
  warnings: [],
  nodes: [{ address, replica: false, ...values }],
});
const cacheExample = statusExample("cache:6379", cacheFigures);

const Status = z
  .object({
    ...figures,
    shared: z.boolean().meta({ description: "One server has both roles" }),
    policies: z.array(z.enum(EVICTION_POLICIES)).meta({ description: "Those that every node has" }),
    warnings: z.array(z.string()),
    nodes: z.array(z.object({ address: z.string(), replica: z.boolean(), ...figures })),
  })
  .meta({
    id: "EvictionStatus",
    description: "Of several masters, the fullest one's figures. `evictedKeys` sums them all",
    example: cacheExample,
  });

const Change = z
  .strictObject({
    policy: z.enum(EVICTION_POLICIES).optional(),
    maxMemoryBytes: z.int().min(0).optional().meta({ description: "For each node. 0 means no limit" }),
    force: z.boolean().optional().meta({ description: "Make the change even if it could lose data" }),
  })
  .meta({ id: "EvictionChange", example: { policy: "allkeys-lru", maxMemoryBytes: 268_435_456 } });

const Result = Status.extend({
  persisted: z.boolean().meta({ description: "Every node saved the change, so it outlives a restart" }),
  partial: z.boolean().meta({ description: "Some node did not confirm the change" }),
  changes: z.array(
    z.object({
      address: z.string(),
      applied: z.boolean(),
      persisted: z.boolean(),
      reason: z.string().nullable(),
    }),
  ),
}).meta({
  id: "EvictionResult",
  example: {
    ...cacheExample,
    persisted: true,
    partial: false,
    changes: [{ address: "cache:6379", applied: true, persisted: true, reason: null }],
  },
});

export const evictionRoutes = [
  route({
    id: "getEviction",
    method: "get",
    path: "/eviction",
    summary: "Read each role's eviction policy and memory",
    description: "A role that is away has null figures and a warning. 503 if both are away.",
    replies: {
      200: z
        .object({ state: Status, cache: Status })
        .meta({ example: { state: statusExample("state:6379", stateFigures), cache: cacheExample } }),
    },
    handle: ({ kit }) => kit.eviction.status(),
  }),
  route({
    id: "updateEviction",
    method: "put",
    path: "/eviction/{role}",
    audit: ({ params, body }) => ({ ...params, ...body }),
    summary: "Change a role's eviction policy or memory limit",
    description:
      "Changes every node of the role, replicas too. A setting that is left out stays as it is. " +
      "Without `force`, 409 if state could be evicted or the limit is below the memory in use.",
    params: z.object({ role: z.enum(["state", "cache"]).meta({ example: "cache" }) }),
    body: Change,
    replies: { 200: Result },
    errors: ["EVICTION_RISK", "CONFIG_REFUSED"],
    handle: ({ kit, params, body }) => kit.eviction.set(params.role, body),
  }),
];
