import { LRUCache } from "lru-cache";
import { COUNTER_KINDS, type CounterKind } from "./algorithms.js";
import { GENERATION_LENGTH, type LimiterDefinition, parseStored, type RateLimit } from "./definition.js";
import { attemptsStem, blockStem, counterStem } from "./keys.js";
import { type CountOnesArgs, countingScripts } from "./scripts.js";

/** A subject that is forgotten costs one more round trip on its next request. */
const MAX_SUBJECTS_KNOWN = 10_000;

const KINDS = { "fixed-window": "fixed", "sliding-window": "sliding", "token-bucket": "bucket" } as const;

const SCRIPTS = Object.fromEntries(
  Object.entries(COUNTER_KINDS).map(([kind, lua]) => [kind, countingScripts(lua)]),
) as Record<CounterKind, Plan["scripts"]>;

/** How to count a subject, worked out once from the rules that this process last saw. */
export interface Plan {
  /** The stored definition and the subject's own limits as Redis holds them, or empty for none. */
  stored: string;
  ownLimits: string;
  /** The same for plans that can share a script call. */
  id: string;
  /** The limits in force, one for each window length. */
  limits: RateLimit[];
  maxCost: number;
  onOutage: LimiterDefinition["onOutage"];
  blockMs: number | undefined;
  /** The start of each limit's key, then that of the block's if the limiter has `blockMs`. */
  stems: string[];
  /** For the script: where the subject starts in the first key, the limits, their windows, and `blockMs`. */
  layout: string;
  /** The same with a `blockMs` of 0, under which a refusal starts no block. */
  layoutWithoutBlocking: string;
  attemptsStem: string;
  /** Roughly the most work that one request gives the script. */
  steps: number;
  scripts: ReturnType<typeof countingScripts>;
  /** The arguments of `countOnes`, if these rules are simple enough for it. */
  simple: CountOnesArgs | undefined;
}

/**
 * What this process believes of one limiter's rules. Every script call checks the belief and corrects
 * it, so a change on another instance holds from the next request, and an outage finds the rules here.
 * @internal
 */
export class Plans {
  private stored = "";
  private usual: Plan | undefined;
  private readonly bySubject = new LRUCache<string, Plan>({
    maxSize: MAX_SUBJECTS_KNOWN,
    sizeCalculation: () => 1,
  });

  /** `inCode` is the definition that the caller gave. Without one, the stored definition rules. */
  constructor(
    readonly key: string,
    readonly inCode: LimiterDefinition | undefined,
  ) {
    this.usual = this.plan("");
  }

  /** Undefined while no definition is known. */
  for(subject: string): Plan | undefined {
    return (this.bySubject.size > 0 && this.bySubject.get(subject)) || this.usual;
  }

  learnDefinition(stored: string): void {
    if (stored === this.stored) return;
    this.stored = stored;
    this.usual = this.plan("");
    this.bySubject.clear();
  }

  learnOwnLimits(subject: string, ownLimits: string): void {
    if (ownLimits === "") this.bySubject.delete(subject);
    else this.bySubject.set(subject, this.plan(ownLimits));
  }

  private plan(ownLimits: string): Plan | undefined {
    const { stored, key } = this;
    const definition = this.inCode ?? parseStored(stored);
    if (!definition) return undefined;
    const limits = tightestPerWindow(ownLimits ? JSON.parse(ownLimits) : definition.limits);
    const quotas = limits.map(({ limit }) => limit);
    const windows = limits.map(({ windowMs }) => windowMs);
    const kind = definition.aligned ? "aligned" : KINDS[definition.algorithm];
    const generation = stored.slice(0, GENERATION_LENGTH);
    const stems = windows.map((windowMs) => counterStem(key, generation, kind, windowMs));
    const { onOutage, blockMs } = definition;
    // Other limiters are spared the key, and the look at it.
    if (blockMs !== undefined) stems.push(blockStem(key, generation));
    const subjectAt = Buffer.byteLength(stems[0] as string) + 1;
    const { limit, windowMs } = limits[0] as RateLimit;
    // The last condition keeps the number in which `countOnes` answers exact.
    const isSimple =
      definition.algorithm === "fixed-window" && stems.length === 1 && limit * windowMs < 2 ** 52;
    return {
      stored,
      ownLimits,
      id: stored + ownLimits,
      limits,
      maxCost: Math.min(...quotas),
      onOutage,
      blockMs,
      stems,
      layout: JSON.stringify([subjectAt, quotas, windows, blockMs ?? false]),
      layoutWithoutBlocking: JSON.stringify([subjectAt, quotas, windows, blockMs === undefined ? false : 0]),
      attemptsStem: attemptsStem(key, generation),
      // A sliding window's log has up to 64 entries, which Lua walks in a few steps' time.
      steps: stems.length * (kind === "sliding" ? 16 : 2),
      scripts: SCRIPTS[kind],
      simple: isSimple
        ? [stored, ownLimits, subjectAt, limit, windowMs, definition.aligned ? 1 : 0]
        : undefined,
    };
  }
}

/** Limits with one window length share a counter, and only the lowest of them can bind. */
function tightestPerWindow(limits: RateLimit[]): RateLimit[] {
  const lowest = new Map<number, number>();
  for (const { limit, windowMs } of limits)
    lowest.set(windowMs, Math.min(limit, lowest.get(windowMs) ?? limit));
  return Array.from(lowest, ([windowMs, limit]) => ({ limit, windowMs }));
}
