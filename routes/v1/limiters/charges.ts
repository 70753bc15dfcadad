import { rateLimited, setLimitHeaders } from "../../../src/express/rate-limit-replies.js";
import type { RateLimitDecision } from "../../../src/index.js";
import type { Head } from "../../http/head.js";
import { route } from "../../http/route.js";
import {
  Attempt,
  AttemptOutcome,
  Charge,
  Decision,
  LimiterPath,
  MAX_WAIT_MS,
  NewAttempt,
  Refund,
  Wait,
} from "./schemas.js";

const replyHeaders = {
  "RateLimit-Policy": 'The tightest limit and its window in seconds: `"api";q=5;w=60`',
  RateLimit: 'What remains of it, and the seconds until that grows: `"api";r=4;t=60`',
};

/** Sets the limit headers, and gives the reply to an admission. Throws the 429 of a refusal. */
function admitted(head: Head, name: string, decision: RateLimitDecision) {
  setLimitHeaders(head, name, decision);
  const { allowed, remaining, resetMs, fallback } = decision;
  if (!allowed) throw rateLimited(decision);
  return fallback
    ? { allowed, remaining, resetMs, fallback }
    : { allowed, remaining, resetMs, chargedAt: new Date(decision.chargedAt).toISOString() };
}

export const chargeRoutes = [
  route({
    id: "consumeLimit",
    method: "post",
    path: "/limiters/{name}/consume",
    summary: "Charge a request to a subject",
    description:
      "A refusal costs nothing. It is a 429 problem with `allowed`, `remaining`, `resetMs` and `retryAfterMs`.",
    params: LimiterPath,
    body: Charge,
    replyHeaders,
    replies: { 200: Decision },
    errors: ["NOT_FOUND", "COST_TOO_HIGH", "BUSY"],
    handle: async ({ kit, params: { name }, body, head }) =>
      admitted(head, name, await kit.limiter(name).consume(body.subject, body.cost)),
  }),
  route({
    id: "waitForLimit",
    method: "post",
    path: "/limiters/{name}/wait",
    summary: "Wait until a request is admitted, and charge it",
    description:
      "A subject's calls to one instance are admitted in order. A wait that runs out costs nothing.",
    params: LimiterPath,
    body: Wait,
    replyHeaders,
    replies: { 200: Decision },
    errors: ["NOT_FOUND", "COST_TOO_HIGH", "BUSY", "WAIT_TIMEOUT", "CLOSED"],
    handle: async ({ kit, params: { name }, body, head, untilGone }) => {
      const { subject, cost, timeoutMs = MAX_WAIT_MS } = body;
      return admitted(
        head,
        name,
        await kit.limiter(name).wait(subject, { cost, timeoutMs, signal: untilGone() }),
      );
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
    id: "beginLimitAttempt",
    method: "post",
    path: "/limiters/{name}/attempts",
    summary: "Begin an attempt, such as a login",
    description:
      "Check the password only after a 200, and then send the outcome. An attempt counts as failed until then.",
    params: LimiterPath,
    body: NewAttempt,
    replyHeaders,
    replies: { 200: Attempt },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params: { name }, body, head }) => {
      const attempt = await kit.limiter(name).attempt(body.subject);
      return { id: attempt.id, ...admitted(head, name, attempt) };
    },
  }),
  route({
    id: "finishLimitAttempt",
    method: "post",
    path: "/limiters/{name}/attempts/finish",
    summary: "Tell an attempt's outcome",
    description:
      "A success comes off the count. The failure that uses up the limit starts a block. Only the first outcome counts, and only within a minute.",
    params: LimiterPath,
    body: AttemptOutcome,
    replies: { 204: null },
    errors: ["NOT_FOUND", "BUSY"],
    handle: ({ kit, params, body: { subject, id, succeeded } }) =>
      kit.limiter(params.name).finishAttempt(subject, id, { succeeded }),
  }),
];
