import { DAY_MS, SECOND_MS } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";

/** A `Date`, an ISO 8601 instant, or a date such as `2026-03-29` in the board's time zone. */
export type Moment = Date | string;

/** A day of the calendar, counted from 1970-01-01. */
type Day = number;

const DATE = /^\d{4}-\d\d-\d\d$/;
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)$/;
const LAST_INSTANT = Date.UTC(9000, 0);

const dayOf = (date: string): Day => Date.parse(date) / DAY_MS;
const dateOf = (day: Day): string => new Date(day * DAY_MS).toISOString().slice(0, 10);

/** Date.parse alone would take 30 February for a day in March. */
export function isDate(text: string): boolean {
  return DATE.test(text) && !Number.isNaN(dayOf(text)) && dateOf(dayOf(text)) === text;
}

export function checkMoment(at: Moment): void {
  const isWellFormed =
    at instanceof Date || (typeof at === "string" && isDate(INSTANT.test(at) ? at.slice(0, 10) : at));
  const instant = isWellFormed ? new Date(at).getTime() : Number.NaN;
  if (!(instant >= 0 && instant < LAST_INSTANT)) {
    throw invalidInput("at", "must be a date (2026-03-29) or an instant (2026-03-29T12:00:00Z) from 1970 on");
  }
}

/** Days, weeks or months in one time zone. A period is named by the date of its first day. */
export class Calendar {
  private readonly format: Intl.DateTimeFormat;

  constructor(
    private readonly unit: "day" | "week" | "month",
    timeZone: string,
    /** From 0 for Sunday. */
    private readonly firstWeekday = 1,
  ) {
    this.format = new Intl.DateTimeFormat("en-US", { timeZone });
  }

  periodAt(at: Moment): string {
    const day = typeof at === "string" && DATE.test(at) ? dayOf(at) : this.dayAt(new Date(at).getTime());
    return dateOf(this.firstDay(day, 0));
  }

  /** The first instant of `period`, or of the one that comes `later` periods after it. */
  startOf(period: string, later = 0): number {
    const day = this.firstDay(dayOf(period), later);
    // A search, because a clock change can skip midnight or repeat it. No zone is a day from UTC.
    let before = (day - 1) * DAY_MS;
    let start = (day + 1) * DAY_MS;
    while (start - before > SECOND_MS) {
      const middle = before + Math.floor((start - before) / SECOND_MS / 2) * SECOND_MS;
      if (this.dayAt(middle) < day) before = middle;
      else start = middle;
    }
    return start;
  }

  private firstDay(day: Day, later: number): Day {
    if (this.unit === "day") return day + later;
    const date = new Date(day * DAY_MS);
    if (this.unit === "week") return day - ((date.getUTCDay() + 7 - this.firstWeekday) % 7) + 7 * later;
    return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + later) / DAY_MS;
  }

  private dayAt(instant: number): Day {
    const parts = this.format.formatToParts(instant);
    const part = (type: string) => Number(parts.find((each) => each.type === type)?.value);
    return Date.UTC(part("year"), part("month") - 1, part("day")) / DAY_MS;
  }
}
