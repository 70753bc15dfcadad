import { keepDigits } from "../support/exact-numbers.js";
import { STAMP_LENGTH } from "./lua.js";

/** Names one period of a daily, weekly or monthly board. */
export interface PeriodBounds {
  /** The date of its first day in the board's time zone, such as `2026-03-23`. Pass it as `at` to read it. */
  period: string;
  /** Its first instant, in ISO 8601. */
  startsAt: string;
  /** The first instant of the next period. */
  endsAt: string;
}

/** A member's standing. On a board with periods it also names its period, unless its page does. */
export interface LeaderboardEntry<Data = unknown> extends Partial<PeriodBounds> {
  /** Who it is: any text, such as a user id. */
  member: string;
  /** Exactly as it was submitted or summed. */
  score: number;
  /** 1 for the best. Equal scores share a rank, as in 1, 2, 2, 4. */
  rank: number;
  /** 1 for the best, and never shared: among equal scores, whoever got there first is ahead. */
  position: number;
  /** What was last submitted with the member, or null. */
  data: Data | null;
}

/** An entry as a script reads it. */
export type Row = [stampedMember: string, score: string, rank: number, position: number, data: string | null];

export function toEntry<Data>([stamped, score, rank, position, data]: Row): LeaderboardEntry<Data> {
  const member = stamped.slice(STAMP_LENGTH);
  const entry = { member, score: Number(score), rank, position, data: data ? JSON.parse(data) : null };
  return keepDigits(entry, "data", data);
}
