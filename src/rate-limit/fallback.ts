import { LRUCache } from "lru-cache";
import type { RateLimitDecision } from "./decision.js";
import type { LimiterDefinition, RateLimit } from "./definition.js";

/** Past this, the subject that was seen longest ago starts afresh. */
const MAX_SUBJECTS = 50_000;

interface Window extends RateLimit {
  used: number;
  endsAt: number;
}

interface Count {
  windows: Window[];
  blockedUntil: number;
}

/**
 * Decides while Redis is away. Whatever the algorithm, it counts in fixed windows.
 * @internal
 */
export class Fallback {
  private readonly subjects = new LRUCache<string, Count>({
    maxSize: MAX_SUBJECTS,
    sizeCalculation: () => 1,
  });

  /** `allow` keeps no count, so it sees each request as a subject's first. */
  decide(
    mode: "allow" | "local",
    subject: string,
    cost: number,
    { limits, blockMs = 0 }: Pick<LimiterDefinition, "limits" | "blockMs">,
  ): RateLimitDecision {
    const now = Date.now();
    const known = mode === "local" ? this.subjects.get(subject) : undefined;
    const windows = limits.map(({ limit, windowMs }) => {
      const open = known?.windows.find((each) => each.windowMs === windowMs && each.endsAt > now);
      return { limit, windowMs, used: open?.used ?? 0, endsAt: open?.endsAt ?? now + windowMs };
    });
    const waits = windows.map(({ used, limit, endsAt }) => (used + cost > limit ? endsAt - now : 0));
    const waitMs = Math.max(...waits);
    let blockedMs = Math.max(0, (known?.blockedUntil ?? 0) - now);
    if (known && waitMs > 0 && blockedMs === 0 && blockMs > 0) {
      blockedMs = blockMs;
      known.blockedUntil = now + blockMs;
    }
    const retryAfterMs = Math.max(waitMs, blockedMs);
    if (retryAfterMs === 0) {
      for (const window of windows) window.used += cost;
      if (mode === "local") this.subjects.set(subject, { windows, blockedUntil: 0 });
    }
    const left = ({ limit, used }: Window) => Math.max(0, limit - used);
    const tightest = windows.toSorted((a, b) => left(a) - left(b) || b.endsAt - a.endsAt)[0] as Window;
    return {
      allowed: retryAfterMs === 0,
      remaining: blockedMs > 0 ? 0 : left(tightest),
      resetMs: blockedMs > 0 ? retryAfterMs : tightest.endsAt - now,
      retryAfterMs,
      limit: tightest.limit,
      windowMs: tightest.windowMs,
      cost: 0,
      chargedAt: now,
      fallback: mode,
    };
  }

  /** Takes a charge of 1 off the windows that were open at the time. */
  refund(subject: string, chargedAt: number): void {
    for (const window of this.subjects.get(subject)?.windows ?? []) {
      if (window.used > 0 && window.endsAt - window.windowMs <= chargedAt) window.used--;
    }
  }

  forget(subject: string): void {
    this.subjects.delete(subject);
  }

  forgetAll(): void {
    this.subjects.clear();
  }
}
