/** Each name becomes a label of a metric, and a program may make names without end. */
const MAX_NAMES = 100;
const OTHERS = "(other)";

/** The decisions that limiters of one name have made in this process since it started. */
export interface LimiterStats {
  /** The limiters' name. Those past the first 100 names are summed under `(other)`. */
  name: string;
  /** Requests admitted. */
  allowed: number;
  /** Requests refused. */
  refused: number;
  /** Of both, how many were decided without Redis, by `onOutage`. */
  fallback: number;
}

/** @internal */
export class DecisionCounts {
  private readonly byName = new Map<string, LimiterStats>();

  /** The counts for a limiter to add to. */
  of(limiter: string): LimiterStats {
    const name = this.byName.size < MAX_NAMES || this.byName.has(limiter) ? limiter : OTHERS;
    const stats = this.byName.get(name) ?? { name, allowed: 0, refused: 0, fallback: 0 };
    this.byName.set(name, stats);
    return stats;
  }

  all(): LimiterStats[] {
    return Array.from(this.byName.values(), (stats) => ({ ...stats }));
  }
}
