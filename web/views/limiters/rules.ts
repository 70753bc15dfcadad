import type { Limit, Limiter, LimiterInCode } from "../../api/types.js";
import { formatDuration, formatNumber } from "../../format.js";

/** One of the sets of rules that a name has. The stored one has no `variant`. */
export type Rules = Omit<LimiterInCode, "variant" | "lastUsedAt"> & { variant?: string };

/** The first is the one that the API takes by default. */
export function rulesOf(limiter: Limiter): Rules[] {
  return [...(limiter.source === "code" ? [] : [limiter]), ...(limiter.inCode ?? [])];
}

export function describeLimits(limits: Limit[]): string {
  return limits
    .map(({ limit, windowMs }) => `${formatNumber(limit)} per ${formatDuration(windowMs)}`)
    .join(", ");
}

export function describeRules({ variant, limits, algorithm, blockMs }: Rules): string {
  const block = blockMs ? `, then blocked for ${formatDuration(blockMs)}` : "";
  return `${variant ? "In code" : "Stored"}: ${describeLimits(limits)}${block} (${algorithm})`;
}
