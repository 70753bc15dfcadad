import { invalidInput } from "../support/errors.js";
import { decodeCursor } from "../support/page.js";
import type { Row } from "./entry.js";
import { STAMP_LENGTH } from "./lua.js";

/**
 * The last row of a page. It is a place in the order, not a count of rows, so members that move do not
 * make the next page repeat or skip the others. It names its period, so paging goes on across midnight.
 */
export interface Place {
  period: string;
  score: string;
  stampedMember: string;
}

const FORM = new RegExp(`^(all|\\d{4}-\\d\\d-\\d\\d) (\\S+) ([0-9a-f]{${STAMP_LENGTH}}.+)$`, "s");

export function placeOf(period: string, [stampedMember, score]: Row): string {
  return `${period} ${Number(score)} ${stampedMember}`;
}

export function readCursor(cursor: string): Place {
  const [, period = "", score = "", stampedMember = ""] = FORM.exec(decodeCursor(cursor, FORM)) ?? [];
  if (!Number.isFinite(Number(score))) throw invalidInput("cursor", "must be the next of an earlier page");
  return { period, score: String(Number(score)), stampedMember };
}
