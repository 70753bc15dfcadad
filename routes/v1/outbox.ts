import { z } from "zod";
import { notFound } from "../../src/express/problems.js";
import { type Route, route } from "../http/route.js";
import { Instant, Name } from "../http/schemas.js";

const FailingEffect = z
  .object({
    id: z.string(),
    kind: z.string().meta({ description: "Such as `job`, `notification`, `scores` or `invalidation`" }),
    target: z.string().nullable().meta({ description: "Its queue, channel or board" }),
    attempts: z.int(),
    error: z.string(),
    createdAt: Instant,
    nextTryAt: Instant,
  })
  .meta({ id: "FailingEffect" });

const OutboxStatus = z
  .object({
    pending: z.int(),
    oldestAgeMs: z.number().nullable(),
    failingCount: z.int().meta({ description: "Those that only wait behind a failing one are not counted" }),
    failing: z.array(FailingEffect).meta({ description: "The oldest 100" }),
  })
  .meta({
    id: "OutboxStatus",
    example: {
      pending: 12,
      oldestAgeMs: 41_000,
      failingCount: 1,
      failing: [
        {
          id: "5d2c7a90-3e1b-4f6a-8c44-1b9e0f7d2a63",
          kind: "job",
          target: "fulfilment",
          attempts: 8,
          error: "QUEUE_FULL: this would take the queue past its maxLength, so nothing was added.",
          createdAt: "2026-03-02T09:30:00.000Z",
          nextTryAt: "2026-03-02T09:30:44.000Z",
        },
      ],
    },
  });

export const outboxRoutes: Route[] = [
  route({
    id: "getOutbox",
    method: "get",
    path: "/outbox",
    summary: "Read the outbox's backlog",
    replies: { 200: OutboxStatus },
    handle: ({ shop }) => shop.outbox.status(),
  }),
  route({
    id: "discardEffect",
    method: "delete",
    path: "/outbox/effects/{id}",
    summary: "Give up a pending effect",
    description: "For one that can never be applied. Those that wait behind it go on.",
    params: z.object({ id: Name }),
    replies: { 204: null },
    errors: ["NOT_FOUND"],
    handle: async ({ shop, params }) => {
      if (!(await shop.outbox.discard(params.id))) throw notFound("pending effect with this id");
    },
  }),
];
