import { z } from "zod";
import { BLOCK_REASONS } from "../../../src/rate-limit/decision.js";
import { ALGORITHMS, MAX_LIMITS, MAX_QUOTA, OUTAGE_MODES } from "../../../src/rate-limit/definition.js";
import { YEAR_MS } from "../../../src/support/checks.js";
import { Instant, Name } from "../../http/schemas.js";

/** Under the idle timeout of common proxies. */
export const MAX_WAIT_MS = 30_000;

export const LimiterPath = z.object({ name: Name });
export const SubjectPath = z.object({ name: Name, subject: Name });

const Quota = z.int().min(1).max(MAX_QUOTA);
const Limit = z.strictObject({ limit: Quota, windowMs: z.int().min(1).max(YEAR_MS) }).meta({ id: "Limit" });
const Limits = z.array(Limit).min(1).max(MAX_LIMITS).meta({ description: "Charged all or none" });
const limits = [{ limit: 5, windowMs: 60_000 }];
const chargedAt = "2026-03-01T09:30:00.000Z";

export const Definition = z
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

const rules = Definition.required({ algorithm: true, aligned: true, onOutage: true }).shape;

const CodeDefinition = z
  .object({
    variant: z.string().meta({ description: "Tells these rules from others under the same name" }),
    ...rules,
    lastUsedAt: Instant.nullable().meta({ description: "To the minute. Null if no use is recorded yet" }),
  })
  .meta({ id: "LimiterInCode" });

export const Limiter = z
  .object({
    name: z.string(),
    ...rules,
    source: z.enum(["stored", "code"]).optional().meta({
      description:
        "With `include=code`: whether the rules above are the stored ones, or the first of `inCode`",
    }),
    inCode: z.array(CodeDefinition).optional().meta({
      description: "With `include=code`: the rules that programs give this name in code",
    }),
  })
  .meta({
    id: "Limiter",
    example: { name: "api", algorithm: "fixed-window", limits, aligned: false, onOutage: "allow" },
  });

export const Charge = z
  .strictObject({ subject: Name, cost: Quota.optional().meta({ description: "1 by default" }) })
  .meta({ id: "LimiterCharge", example: { subject: "user123", cost: 1 } });

export const Refund = z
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

export const Decision = z
  .object({
    ...standing,
    chargedAt: Instant.optional().meta({
      description: "For a refund. Absent when nothing was charged in Redis",
    }),
    fallback: z.enum(["allow", "local"]).optional().meta({ description: "Present when Redis was away" }),
  })
  .meta({ id: "LimiterDecision", example: { allowed: true, remaining: 4, resetMs: 60_000, chargedAt } });

export const Subject = z
  .object({
    ...standing,
    retryAfterMs: z.int().meta({ description: "Until a request of cost 1 would pass" }),
    limit: z.int().meta({ description: "The tightest limit" }),
    windowMs: z.int(),
    limits: Limits,
    hasOwnLimits: z.boolean(),
    block: z
      .object({
        reason: z.enum(BLOCK_REASONS).meta({ description: "What started it" }),
        remainingMs: z.int(),
      })
      .optional()
      .meta({ description: "Present while the subject is shut out" }),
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

export const OwnLimits = z
  .strictObject({ limits: Limits })
  .meta({ id: "SubjectLimits", example: { limits: [{ limit: 100, windowMs: 60_000 }] } });

export const include = z.literal("code").optional().meta({
  description: "Also the limiters that programs define in code, such as the service's own `corral:service`",
});

export const VariantQuery = z.strictObject({
  variant: Name.optional().meta({
    description: "One of the limiter's `inCode`. By default its stored rules, or else the first of those",
  }),
});

export const Block = z
  .strictObject({ blockMs: z.int().min(1).max(YEAR_MS).meta({ description: "How long, from now" }) })
  .meta({ id: "LimiterBlock", example: { blockMs: 900_000 } });

export const Wait = z
  .strictObject({
    ...Charge.shape,
    timeoutMs: z.int().min(0).max(MAX_WAIT_MS).optional().meta({ description: "30 seconds by default" }),
  })
  .meta({ id: "LimiterWait", example: { subject: "user123", timeoutMs: 5_000 } });

export const NewAttempt = z
  .strictObject({ subject: Name })
  .meta({ id: "NewLimiterAttempt", example: { subject: "user123" } });

const attemptId = "0b1f6c1e-52a4-4f0e-9d57-3c1e7a0d9b42";

export const Attempt = Decision.extend({ id: z.string() }).meta({
  id: "LimiterAttempt",
  example: { id: attemptId, allowed: true, remaining: 4, resetMs: 60_000, chargedAt },
});

export const AttemptOutcome = z
  .strictObject({ subject: Name, id: Name, succeeded: z.boolean() })
  .meta({ id: "LimiterAttemptOutcome", example: { subject: "user123", id: attemptId, succeeded: true } });
