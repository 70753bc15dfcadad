import {
  checkChoice,
  checkInteger,
  checkName,
  checkOptionNames,
  checkTimeZone,
  DAY_MS,
  YEAR_MS,
} from "../support/checks.js";
import { invalidInput } from "../support/errors.js";

export const ORDERS = ["desc", "asc"] as const;
export const MODES = ["set", "best", "add"] as const;
export const PERIODS = ["all", "day", "week", "month"] as const;
/** In the order of `Date.getDay()`. */
export const WEEKDAYS = [
  "sunday",
  "monday",
  "tuesday",
  "wednesday",
  "thursday",
  "friday",
  "saturday",
] as const;
export const MAX_KEEP_PERIODS = 1_000;
/** A sorted set holds no more. */
export const MAX_MEMBERS = 2 ** 32;

const MONDAY = 1;
const FEWEST_DAYS = { day: 1, week: 7, month: 28 };

/** `set` replaces the member's score, `best` keeps the better one, and `add` adds to it. */
export type ScoreMode = (typeof MODES)[number];

/** A day's name, or its number from 0 for Sunday, as in date-fns. */
export type Weekday = (typeof WEEKDAYS)[number] | 0 | 1 | 2 | 3 | 4 | 5 | 6;

/** What happens when a period ends. */
export interface PeriodEndOptions {
  /** The queue that gets one `PeriodEnd` job for each period. From then on that period refuses scores. */
  queue: string;
  /** How long after its end a period still takes scores that are submitted with `at`. Default 0. */
  graceMs?: number;
}

/** The rules of a board, which are stored with it. */
export interface LeaderboardDefinition {
  /** `desc`, the default, puts the highest score first, and `asc` the lowest. */
  order: (typeof ORDERS)[number];
  /** What a submit does with the member's score: `set` it (the default), keep the `best`, or `add` to it. */
  mode: ScoreMode;
  /** How often the board starts afresh. Default `all`: never. */
  period: (typeof PERIODS)[number];
  /** The IANA time zone whose calendar the periods follow. Default `UTC`. */
  timeZone: string;
  /** How many periods before the current one stay readable. Default 12. */
  keepPeriods: number;
  /** The first day of a weekly board's period. Default `monday`. */
  weekStartsOn?: Weekday;
  /** Keeps only this many of the best members in each period. Not with the mode `add`. */
  maxMembers?: number;
  /** Adds a job when a period ends, and closes that period to scores. */
  onPeriodEnd?: PeriodEndOptions;
}

/** A definition in which anything may be left out. */
export type LeaderboardOptions = Partial<LeaderboardDefinition>;

export const DEFAULTS: LeaderboardDefinition = {
  order: "desc",
  mode: "set",
  period: "all",
  timeZone: "UTC",
  keepPeriods: 12,
};

const CHECKS: { [Name in keyof LeaderboardDefinition]-?: (value: never) => LeaderboardDefinition[Name] } = {
  order: (order) => checkChoice("order", order, ORDERS),
  mode: (mode) => checkChoice("mode", mode, MODES),
  period: (period) => checkChoice("period", period, PERIODS),
  timeZone: (timeZone) => checkTimeZone("timeZone", timeZone),
  keepPeriods: (count) => checkInteger("keepPeriods", count, 0, MAX_KEEP_PERIODS),
  weekStartsOn: (day: Weekday) =>
    typeof day === "number" && day in WEEKDAYS ? day : checkChoice("weekStartsOn", day, WEEKDAYS),
  maxMembers: (count) => checkInteger("maxMembers", count, 1, MAX_MEMBERS),
  onPeriodEnd(options: PeriodEndOptions) {
    if (typeof options !== "object" || options === null) {
      throw invalidInput("onPeriodEnd", "must be an object that names a queue");
    }
    checkOptionNames(options, ["queue", "graceMs"], "onPeriodEnd.");
    const queue = checkName("onPeriodEnd.queue", options.queue);
    if (options.graceMs === undefined) return { queue };
    return { queue, graceMs: checkInteger("onPeriodEnd.graceMs", options.graceMs, 0, YEAR_MS) };
  },
};
const OPTION_NAMES = Object.keys(CHECKS) as (keyof LeaderboardDefinition)[];

/** The options that were given a value, each checked by itself. */
export function checkOptions(options: LeaderboardOptions): LeaderboardOptions {
  checkOptionNames(options, OPTION_NAMES);
  const given: Record<string, unknown> = {};
  for (const name of OPTION_NAMES) {
    if (options[name] !== undefined) given[name] = CHECKS[name](options[name] as never);
  }
  if (options.maxMembers !== undefined && options.mode === "add") throw cannotAddWhenCapped("maxMembers");
  return given;
}

/** Checks that the parts of a whole definition fit together. */
export function checkDefinition(definition: LeaderboardDefinition): LeaderboardDefinition {
  const { mode, period, keepPeriods, weekStartsOn, maxMembers, onPeriodEnd } = definition;
  if (maxMembers !== undefined && mode === "add") throw cannotAddWhenCapped("maxMembers");
  if (weekStartsOn !== undefined && period !== "week")
    throw invalidInput("weekStartsOn", "needs the period week");
  if (!onPeriodEnd) return definition;
  if (period === "all") throw invalidInput("onPeriodEnd", "needs a period of day, week or month");
  if ((onPeriodEnd.graceMs ?? 0) >= keepPeriods * FEWEST_DAYS[period] * DAY_MS) {
    throw invalidInput("keepPeriods", "must outlast onPeriodEnd.graceMs, or the job would find no scores");
  }
  return definition;
}

export function cannotAddWhenCapped(field: string): Error {
  return invalidInput(
    field,
    "would combine maxMembers with the mode add, which loses the totals of dropped members",
  );
}

/** From 0 for Sunday. */
export function firstWeekday({ weekStartsOn = MONDAY }: LeaderboardDefinition): number {
  return typeof weekStartsOn === "number" ? weekStartsOn : WEEKDAYS.indexOf(weekStartsOn);
}

function hasShiftedWeeks(definition: LeaderboardDefinition): boolean {
  return definition.period === "week" && firstWeekday(definition) !== MONDAY;
}

/** The part of a definition that stored scores depend on, and so cannot change under them. */
export function layoutOf(definition: LeaderboardDefinition): string {
  const { order, period, timeZone } = definition;
  if (period === "all") return `${order} all`;
  return `${order} ${period} ${timeZone}${hasShiftedWeeks(definition) ? ` ${firstWeekday(definition)}` : ""}`;
}

/**
 * The stored form. A version without `weekStartsOn` would file scores under Mondays. It matches the stored
 * text against its own JSON before each call, so a trailing space makes it refuse the board instead.
 */
export function textOf(definition: LeaderboardDefinition): string {
  return JSON.stringify(definition) + (hasShiftedWeeks(definition) ? " " : "");
}
