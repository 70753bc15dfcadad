export type {
  LeaderboardDefinition,
  LeaderboardOptions,
  PeriodEndOptions,
  ScoreMode,
  Weekday,
} from "./definition.js";
export type { LeaderboardEntry, PeriodBounds } from "./entry.js";
export type {
  Leaderboard,
  LeaderboardEntryDetail,
  LeaderboardPage,
  SubmitManyOptions,
  SubmitOptions,
} from "./leaderboard.js";
export { type LeaderboardInfo, Leaderboards } from "./leaderboards.js";
export type { LeaderboardPageOptions, PeriodOptions } from "./page-query.js";
export type { PeriodEnd } from "./period-ends.js";
export type { ScoreSubmission } from "./submission.js";
export type { SubmittedEntry } from "./submitter.js";
