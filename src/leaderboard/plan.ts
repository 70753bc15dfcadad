import { LRUCache } from "lru-cache";
import { Calendar, isDate, type Moment } from "./calendar.js";
import { firstWeekday, type LeaderboardDefinition, layoutOf, textOf } from "./definition.js";
import type { PeriodBounds } from "./entry.js";
import { ALL_TIME, type BoardKeys } from "./keys.js";

/** One period of one plan. Times are milliseconds on this process's clock. */
export interface Period {
  /** Scores may share a script call when this is the same for them. */
  id: number;
  name: string;
  startsAt: number;
  endsAt: number;
  expiresAt: number;
  /** What replies say of it. A board without periods has none. */
  bounds: PeriodBounds | undefined;
  /** The board's own key, then the period's. */
  keys: string[];
}

let periodsMade = 0;

/**
 * What follows from a definition: where each score goes, and until when. A process remembers it, and
 * each script first checks that `text` is still the stored definition.
 */
export class Plan {
  readonly layout: string;
  private readonly calendar: Calendar | undefined;
  /** The calendar is too slow to ask on each call. */
  private readonly periods = new LRUCache<string, Period>({ max: 8 });
  private latest: Period | undefined;

  constructor(
    readonly keys: BoardKeys,
    readonly definition: LeaderboardDefinition,
    readonly text = textOf(definition),
  ) {
    const { period, timeZone } = definition;
    this.layout = layoutOf(definition);
    this.calendar = period === "all" ? undefined : new Calendar(period, timeZone, firstWeekday(definition));
  }

  /** The period that holds `at`, or else now. */
  periodAt(at?: Moment): Period {
    if (at !== undefined) return this.periodNamed(this.calendar?.periodAt(at) ?? ALL_TIME);
    const now = Date.now();
    if (!this.latest || now < this.latest.startsAt || now >= this.latest.endsAt) {
      this.latest = this.periodAt(new Date(now));
    }
    return this.latest;
  }

  periodNamed(name: string): Period {
    const period = this.periods.get(name) ?? this.workOut(name);
    this.periods.set(name, period);
    return period;
  }

  expiryOf(period: string): number {
    return this.calendar?.startOf(period, this.definition.keepPeriods + 1) ?? Infinity;
  }

  private workOut(name: string): Period {
    const period = { id: ++periodsMade, name, keys: [this.keys.board, ...this.keys.period(name)] };
    // A cursor may name a period of an earlier definition.
    if (!this.calendar || !isDate(name)) {
      return { ...period, startsAt: 0, endsAt: Infinity, expiresAt: Infinity, bounds: undefined };
    }
    const [startsAt, endsAt] = [this.calendar.startOf(name), this.calendar.startOf(name, 1)];
    const bounds = {
      period: name,
      startsAt: new Date(startsAt).toISOString(),
      endsAt: new Date(endsAt).toISOString(),
    };
    return { ...period, startsAt, endsAt, expiresAt: this.expiryOf(name), bounds };
  }
}
