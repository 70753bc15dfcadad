import type { Leaderboard } from "../../api/types.js";
import { countOf } from "../../format.js";

const DAY_MS = 86_400_000;

/** A period is named by the date of its first day, and a date reads the same in UTC. */
export function describePeriod({ period: unit, timeZone }: Leaderboard, firstDay: string): string {
  const parts =
    unit === "month" ? ({ month: "long", year: "numeric" } as const) : ({ dateStyle: "long" } as const);
  const date = new Intl.DateTimeFormat("en", { ...parts, timeZone: "UTC" }).format(new Date(firstDay));
  return `${unit === "week" ? "The week from " : ""}${date} (${timeZone})`;
}

function periodsSince({ period: unit, timeZone }: Leaderboard, firstDay: string): number {
  // Swedish writes a date as ISO 8601 does.
  const today = new Date(new Intl.DateTimeFormat("sv", { timeZone }).format());
  const start = new Date(firstDay);
  const months = (date: Date) => 12 * date.getUTCFullYear() + date.getUTCMonth();
  if (unit === "month") return months(today) - months(start);
  return Math.floor((today.getTime() - start.getTime()) / DAY_MS / (unit === "week" ? 7 : 1));
}

/** Why a period has no scores, if that is because the board no longer keeps it. */
export function whyExpired(board: Leaderboard, firstDay: string): string | undefined {
  if (periodsSince(board, firstDay) <= board.keepPeriods) return undefined;
  return `This board keeps the current ${board.period} and ${countOf(board.keepPeriods, `earlier ${board.period}`)}.`;
}
