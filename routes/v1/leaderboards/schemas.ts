import { z } from "zod";
import {
  DEFAULTS,
  MAX_KEEP_PERIODS,
  MAX_MEMBERS,
  MODES,
  ORDERS,
  PERIODS,
  WEEKDAYS,
  type Weekday,
} from "../../../src/leaderboard/definition.js";
import { MAX_ITEMS, YEAR_MS } from "../../../src/support/checks.js";
import {
  AnyJson,
  batchOf,
  exampleOf,
  Instant,
  Name,
  pageFields,
  pageOf,
  queryInteger,
} from "../../http/schemas.js";

export const BoardPath = z.object({ name: Name.meta({ example: "season" }) });
export const EntryPath = BoardPath.extend({ member: Name.meta({ example: "alice" }) });

// No example: the API's page would fill it in, and so read a past period.
export const at = z.string().max(64).optional().meta({
  description:
    "Picks the period that holds this instant, or this date in the board's time zone, such as 2026-03-29. Default: now",
});

const bounds = {
  period: z
    .string()
    .optional()
    .meta({ description: "On a board with periods: the date of this one's first day" }),
  startsAt: Instant.optional().meta({ description: "The period's first instant" }),
  endsAt: Instant.optional().meta({ description: "The first instant of the next period" }),
};

const QueryScore = z.preprocess(
  (text) => (typeof text === "string" && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text) ? Number(text) : text),
  z.number(),
);

const Mode = z.enum(MODES).meta({ description: "`set` the member's score, keep its `best`, or `add` to it" });

const settings = z.strictObject({
  order: z.enum(ORDERS).meta({ description: "`desc` puts the highest score first, and `asc` the lowest" }),
  mode: Mode,
  period: z.enum(PERIODS).meta({ description: "How often the board starts afresh" }),
  timeZone: z.string().max(64).meta({ description: "The IANA time zone whose calendar periods follow" }),
  keepPeriods: z
    .int()
    .min(0)
    .max(MAX_KEEP_PERIODS)
    .meta({ description: "How many past periods stay readable" }),
  weekStartsOn: z
    .union([z.enum(WEEKDAYS), z.int().min(0).max(6) as z.ZodType<Weekday>])
    .optional()
    .meta({
      description: "The first day of a weekly period: its name, or 0 for Sunday to 6. Default `monday`",
    }),
  maxMembers: z
    .int()
    .min(1)
    .max(MAX_MEMBERS)
    .optional()
    .meta({ description: "Keeps only this many of the best members. Not with the mode `add`" }),
  onPeriodEnd: z
    .strictObject({
      queue: Name,
      graceMs: z
        .int()
        .min(0)
        .max(YEAR_MS)
        .optional()
        .meta({ description: "How long to wait for late scores. Default 0" }),
    })
    .optional()
    .meta({
      description:
        "When a period ends, closes it to scores and adds one job `{board, period, startsAt, endsAt}` to this queue. " +
        "The key needs `queues:write` for that queue too",
    }),
});

export const Definition = settings
  .partial()
  .extend({
    name: z.string().optional().meta({ description: "As in the path, so that a reply can be sent back" }),
  })
  .meta({
    id: "LeaderboardDefinition",
    description: `What is left out takes its default: \`${JSON.stringify(DEFAULTS)}\``,
    example: { mode: "best", period: "week", timeZone: "Europe/Istanbul" },
  });

export const Board = z
  .object({ name: z.string(), ...settings.shape })
  .meta({ id: "Leaderboard", example: { name: "season", ...DEFAULTS } });

const Submission = z
  .strictObject({
    member: Name,
    score: z.number().meta({ description: "Within ±9007199254740991" }),
    mode: Mode.optional(),
    data: AnyJson.optional().meta({
      description: "Any JSON, up to 16 kB. Left out, it stays; null removes it",
    }),
  })
  .meta({ id: "ScoreSubmission", example: { member: "alice", score: 9500, data: { country: "TR" } } });

export const SingleScore = Submission.extend({ at }).meta({
  id: "SingleScore",
  example: exampleOf(Submission),
});

export const ScoreBatch = batchOf(Submission)
  .extend({ at })
  .meta({ id: "ScoreBatch", example: { items: [exampleOf(Submission)] } });

const entry = { member: "alice", score: 9500, rank: 1, position: 1, data: { country: "TR" } };

export const Entry = z
  .object({
    member: z.string(),
    score: z.number(),
    rank: z.int().meta({ description: "1 for the best. Equal scores share a rank" }),
    position: z
      .int()
      .meta({ description: "1 for the best. Among equal scores, the first to get there leads" }),
    data: AnyJson,
    dropped: z.literal(true).optional().meta({
      description: "In the reply to a score that is not among the best `maxMembers`, and so was not kept",
    }),
    ...bounds,
  })
  .meta({ id: "LeaderboardEntry", example: entry });

export const EntryDetail = Entry.extend({
  percentile: z
    .number()
    .meta({ description: "The share of members that it beats or ties: 100 for the best" }),
}).meta({ id: "LeaderboardEntryDetail", example: { ...entry, percentile: 100 } });

export const Entries = z
  .object({ items: z.array(Entry) })
  .meta({ id: "LeaderboardEntries", example: { items: [entry] } });

export const EntryPage = pageOf(Entry)
  .extend({
    total: z.int().meta({ description: "How many members the board has in this period" }),
    ...bounds,
  })
  .meta({ id: "LeaderboardEntryPage", example: { items: [entry], next: null, total: 1 } });

export const EntriesQuery = z.strictObject({
  ...pageFields,
  offset: queryInteger(0, MAX_MEMBERS)
    .optional()
    .meta({ description: "Skips this many positions, in place of a cursor" }),
  member: z
    .preprocess((given) => (typeof given === "string" ? [given] : given), z.array(Name).max(MAX_ITEMS))
    .optional()
    .meta({ description: "Repeat it to list those members alone, with their ranks on the whole board" }),
  minScore: QueryScore.optional().meta({ description: "Leaves out lower scores" }),
  maxScore: QueryScore.optional().meta({ description: "Leaves out higher scores" }),
  maxRank: queryInteger(1, MAX_MEMBERS)
    .optional()
    .meta({ description: "Ends with this rank, and with everyone who shares it" }),
  at,
});
