import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { rateLimited, setLimitHeaders } from "../../src/express/rate-limit-replies.js";
import { ALGORITHMS, MAX_LIMITS, MAX_QUOTA, OUTAGE_MODES } from "../../src/rate-limit/definition.js";
import { YEAR_MS } from "../../src/support/checks.js";
import { hasCode } from "../../src/support/errors.js";
import { Reply, route } from "../http/route.js";
import { Instant, Name, PageQuery, pageOf } from "../http/schemas.js";

const LimiterPath = z.object({ name: Name });
const SubjectPath = z.object({ name: Name, subject: Name });

const Quota = z.int().min(1).max(MAX_QUOTA);
const Limit = z.strictObject({ limit: Quota, windowMs: z.int().min(1).max(YEAR_MS) }).meta({ id: "Limit" });
const Limits = z.array(Limit).min(1).max(MAX_LIMITS).meta({ description: "Charged all or none" });
const limits = [{ limit: 5, windowMs: 60_000 }];
const chargedAt = "2026-03-01T09:30:00.000Z";

const Definition = z
  .strictObject({
    algorithm: z.enum(ALGORITHMS).optional().meta({ description: "`fixed-window` by default" }),
    limits: Limits,
    aligned: z
      .boolean()
      .optional()
      .meta({ description: "Start fixed windows on the clock (UTC), not at the first request" }),
    onOutage: z.enum(OUTAGE_MODES).optional().meta({
      description: "While Redis is away: admit (the default), answer 503, or count in each process",
    }),
    blockMs: z.int().min(0).max(YEAR_MS).optional().meta({
      description: "A refusal shuts the subject out for this long. Resetting the subject lifts that",
    }),
  })
  .meta({ id: "LimiterDefinition", example: { algorithm: "fixed-window", limits } });

const Limiter = z
  .object({
    name: z.string(),
    ...Definition.required({ algorithm: true, aligned: true, onOutage: true }).shape,
  })
  .meta({
    id: "Limiter",
    example: { name: "api", algorithm: "fixed-window", limits, aligned: false, onOutage: "allow" },
  });

const Charge = z
  .strictObject({ subject: Name, cost: Quota.optional().meta({ description: "1 by default" }) })
  .meta({ id: "LimiterCharge", example: { subject: "user123", cost: 1 } });

const Refund = z
  .strictObject({
    ...Charge.shape,
    chargedAt: z.iso.datetime({ offset: true }).optional().meta({
      description: "From the reply to the charge. With it, nothing is given back once that window has ended",
    }),
  })
  .meta({ id: "LimiterRefund", example: { subject: "user123", cost: 1, chargedAt } });

const standing = {
  allowed: z.boolean(),
  remaining: z.int().meta({ description: "What is left of the tightest limit" }),
  resetMs: z.int().meta({ description: "Until `remaining` next grows" }),
};

const Decision = z
  .object({
    ...standing,
    chargedAt: Instant.optional().meta({
      description: "For a refund. Absent when nothing was charged in Redis",
    }),
    fallback: z.enum(["allow", "local"]).optional().meta({ description: "Present when Redis was away" }),
  })
  .meta({ id: "LimiterDecision", example: { allowed: true, remaining: 4, resetMs: 60_000, chargedAt } });

const Subject = z
  .object({
    ...standing,
    retryAfterMs: z.int().meta({ description: "Until a request of cost 1 would pass" }),
    limit: z.int().meta({ description: "The tightest limit" }),
    windowMs: z.int(),
    limits: Limits,
    hasOwnLimits: z.boolean(),
  })
  .meta({
    id: "LimiterSubject",
    example: {
      allowed: true,
      remaining: 4,
      resetMs: 41_000,
      retryAfterMs: 0,
      ...limits[0],
      limits,
      hasOwnLimits: false,
    },
  });

const OwnLimits = z
  .strictObject({ limits: Limits })
  .meta({ id: "SubjectLimits", example: { limits: [{ limit: 100, windowMs: 60_000 }] } });

export const limiterRoutes = [
  route({
    id: "listLimiters",
    method: "get",
    path: "/limiters",
    summary: "List the limiters",
    query: PageQuery,
    replies: { 200: pageOf(Limiter) },
    handle: ({ kit, query }) => kit.limiters.list(query),
  }),
  route({
    id: "getLimiter",
    method: "get",
    path: "/limiters/{name}",
    summary: "Read a limiter's definition",
    params: LimiterPath,
    replies: { 200: Limiter },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => found(await kit.limiters.describe(params.name), "such limiter"),
  }),
  route({
    id: "putLimiter",
    method: "put",
    path: "/limiters/{name}",
    summary: "Define or change a limiter",
    description:
      "It holds from the next request on every instance. A changed limit keeps what was spent in its window.",
    params: LimiterPath,
    body: Definition,
    replies: { 200: Limiter, 201: Limiter },
    handle: async ({ kit, params, body }) => {
      const { created, limiter } = await kit.limiters.define(params.name, body);
      return new Reply(created ? 201 : 200, limiter);
    },
  }),
  route({
    id: "deleteLimiter",
    method: "delete",
    path: "/limiters/{name}",
    summary: "Delete a limiter, with its counts and its subjects' own limits",
    params: LimiterPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.limiters.delete(params.name),
  }),
  route({
    id: "consumeLimit",
    method: "post",
    path: "/limiters/{name}/consume",
    summary: "Charge a request to a subject",
    description:
      "A refusal costs nothing. It is a 429 problem with `allowed`, `remaining`, `resetMs` and `retryAfterMs`.",
    params: LimiterPath,
    body: Charge,
    replyHeaders: {
      "RateLimit-Policy": 'The tightest limit and its window in seconds: `"api";q=5;w=60`',
      RateLimit: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`',
    },
    replies: { 200: Decision },
    errors: ["NOT_FOUND", "COST_TOO_HIGH", "BUSY"],
    handle: async ({ kit, params, body, res }) => {
      const decision = await kit.limiter(params.name).consume(body.subject, body.cost);
      setLimitHeaders(res, params.name, decision);
      const { allowed, remaining, resetMs, fallback } = decision;
      if (!allowed) throw rateLimited(decision);
      const source = fallback ? { fallback } : { chargedAt: new Date(decision.chargedAt).toISOString() };
      return { allowed, remaining, resetMs, ...source };
    },
  }),
  route({
    id: "refundLimit",
    method: "post",
    path: "/limiters/{name}/refund",
    summary: "Give a charge back",
    params: LimiterPath,
    body: Refund,
    replies: { 204: null },
    errors: ["NOT_FOUND", "BUSY"],
    handle: ({ kit, params, body: { subject, cost = 1, chargedAt } }) =>
      kit
        .limiter(params.name)
        .refund(subject, { cost, chargedAt: chargedAt ? Date.parse(chargedAt) : undefined }),
  }),
  route({
    id: "getLimiterSubject",
    method: "get",
    path: "/limiters/{name}/subjects/{subject}",
    summary: "Look at a subject without charging",
    params: SubjectPath,
    replies: { 200: Subject },
    errors: ["NOT_FOUND", "BUSY"],
    handle: ({ kit, params }) => kit.limiter(params.name).peek(params.subject),
  }),
  route({
    id: "resetLimiterSubject",
    method: "delete",
    path: "/limiters/{name}/subjects/{subject}",
    summary: "Forget what a subject has spent, and lift its block",
    params: SubjectPath,
    replies: { 204: null },
    errors: ["BUSY"],
    handle: ({ kit, params }) =>
      kit
        .limiter(params.name)
        .reset(params.subject)
        .catch((error) => (hasCode(error, "NOT_FOUND") ? undefined : Promise.reject(error))),
  }),
  route({
    id: "putSubjectLimits",
    method: "put",
    path: "/limiters/{name}/subjects/{subject}/limits",
    summary: "Give a subject limits of its own",
    description:
      "They replace the limiter's limits for this subject, from its next request on every instance.",
    params: SubjectPath,
    body: OwnLimits,
    replies: { 200: OwnLimits, 201: OwnLimits },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params, body }) => {
      const { created } = await kit.limiter(params.name).setLimits(params.subject, body.limits);
      return new Reply(created ? 201 : 200, body);
    },
  }),
  route({
    id: "deleteSubjectLimits",
    method: "delete",
    path: "/limiters/{name}/subjects/{subject}/limits",
    summary: "Take a subject's own limits away",
    params: SubjectPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.limiter(params.name).removeLimits(params.subject),
  }),
];
