import { checkInteger, checkList, checkName } from "../support/checks.js";
import { invalidInput } from "../support/errors.js";
import { type PageOptions, pageSize } from "../support/page.js";
import type { Moment } from "./calendar.js";
import { type Place, readCursor } from "./cursor.js";
import { MAX_MEMBERS } from "./definition.js";
import type { PageQuery } from "./entry-scripts.js";

/** Picks a period of a daily, weekly or monthly board. */
export interface PeriodOptions {
  /** Picks the period that holds this date or instant. Default: now. */
  at?: Moment;
}

/** Which entries to list. Give the same filters again with each `cursor`. */
export interface LeaderboardPageOptions extends PageOptions, PeriodOptions {
  /** Skips this many positions, in place of a cursor. */
  offset?: number;
  /** Lists these members alone, with their ranks on the whole board. */
  members?: readonly string[];
  /** Leaves out lower scores. */
  minScore?: number;
  /** Leaves out higher scores. */
  maxScore?: number;
  /** Ends with this rank, and with everyone who shares it: 3 can give more than three entries. */
  maxRank?: number;
}

export const PAGE_OPTIONS = [
  "limit",
  "cursor",
  "at",
  "offset",
  "members",
  "minScore",
  "maxScore",
  "maxRank",
] satisfies (keyof LeaderboardPageOptions)[];

/** It asks for one row more than the page, which shows whether another page follows. */
export function toPageQuery(options: LeaderboardPageOptions): PageQuery & { after?: Place } {
  const { cursor, offset = 0, members, minScore, maxScore, maxRank } = options;
  if (offset > 0 && cursor !== undefined) throw invalidInput("offset", "cannot be given with a cursor");
  if ((minScore ?? -Infinity) > (maxScore ?? Infinity))
    throw invalidInput("minScore", "must not be above maxScore");
  return {
    count: pageSize(options) + 1,
    offset: checkInteger("offset", offset, 0, MAX_MEMBERS),
    after: cursor === undefined ? undefined : readCursor(cursor),
    members: members
      ? [...new Set(checkList("members", members))].map((each) => checkName("member", each))
      : undefined,
    minScore: checkBound("minScore", minScore),
    maxScore: checkBound("maxScore", maxScore),
    maxRank: maxRank === undefined ? undefined : checkInteger("maxRank", maxRank, 1, MAX_MEMBERS),
  };
}

function checkBound(field: string, score: number | undefined): string | undefined {
  if (score === undefined) return undefined;
  if (typeof score !== "number" || Number.isNaN(score)) throw invalidInput(field, "must be a number");
  return String(score);
}
