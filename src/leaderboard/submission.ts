import { checkChoice, checkName } from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { toJson } from "../support/json.js";
import type { Moment } from "./calendar.js";
import { cannotAddWhenCapped, MODES, type ScoreMode } from "./definition.js";
import type { Plan } from "./plan.js";

/** Keeps the largest page, 1,000 entries, to 16 MB. */
const MAX_DATA_BYTES = 16 * 1024;

/** One member's score. */
export interface ScoreSubmission<Data = unknown> {
  /** Who scored: any text, such as a user id. */
  member: string;
  /** A finite number within ±`Number.MAX_SAFE_INTEGER`. */
  score: number;
  /** Takes the place of the board's mode, for this score. */
  mode?: ScoreMode;
  /** Any JSON, up to 16 kB, returned with the member's entry. Left out, it stays; null removes it. */
  data?: Data | null;
}

/** A submission whose `data` is JSON text, or "" when it was left out. */
export interface CheckedSubmission extends ScoreSubmission {
  data: string;
}

/** `path` comes before a field's name in errors. */
export function checkSubmission(
  { member, score, mode, data }: ScoreSubmission,
  path = "",
): CheckedSubmission {
  checkName(`${path}member`, member);
  if (!Number.isFinite(score)) throw invalidInput(`${path}score`, "must be a finite number");
  if (Math.abs(score) > Number.MAX_SAFE_INTEGER) {
    throw new CorralError(
      "SCORE_NOT_EXACT",
      `${path}score is beyond ±${Number.MAX_SAFE_INTEGER}, where numbers are rounded. Use a larger unit.`,
    );
  }
  if (mode !== undefined) checkChoice(`${path}mode`, mode, MODES);
  return { member, score, mode, data: data === undefined ? "" : toJson(`${path}data`, data, MAX_DATA_BYTES) };
}

/** Why a board with this plan cannot take these scores, if it cannot. */
export function refusalOf(
  plan: Plan,
  submissions: CheckedSubmission[],
  at: Moment | undefined,
): Error | undefined {
  if (at !== undefined && plan.periodAt(at).startsAt > Date.now()) {
    return invalidInput("at", "lies in a period that has not begun");
  }
  if (plan.definition.maxMembers === undefined) return undefined;
  const index = submissions.findIndex(({ mode }) => mode === "add");
  if (index < 0) return undefined;
  return cannotAddWhenCapped(submissions.length > 1 ? `items.${index}.mode` : "mode");
}
