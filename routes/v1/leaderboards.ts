import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { DEFAULTS, MAX_KEEP_PERIODS, MODES, ORDERS, PERIODS } from "../../src/leaderboard/definition.js";
import { DEFAULT_RADIUS, MAX_OFFSET } from "../../src/leaderboard/leaderboard.js";
import { MAX_ITEMS } from "../../src/support/checks.js";
import { Reply, type Route, route } from "../http/route.js";
import { AnyJson, batchOf, Name, PageQuery, pageFields, pageOf, queryInteger } from "../http/schemas.js";

const BoardPath = z.object({ name: Name });
const EntryPath = z.object({ name: Name, member: Name });

const at = z.string().max(64).optional().meta({
  description: "Picks the period that holds this instant, or this date in the board's time zone",
  example: "2026-03-29",
});

const Mode = z.enum(MODES).meta({ description: "`set` the member's score, keep its `best`, or `add` to it" });

const settings = z.strictObject({
  order: z.enum(ORDERS).meta({ description: "`desc` puts the highest score first, and `asc` the lowest" }),
  mode: Mode,
  period: z.enum(PERIODS).meta({ description: "How often the board starts afresh. Weeks start on Monday" }),
  timeZone: z.string().max(64).meta({ description: "The IANA time zone whose calendar periods follow" }),
  keepPeriods: z
    .int()
    .min(0)
    .max(MAX_KEEP_PERIODS)
    .meta({ description: "How many past periods stay readable" }),
});

const Definition = settings.partial().meta({
  id: "LeaderboardDefinition",
  description: `What is left out takes its default: \`${JSON.stringify(DEFAULTS)}\``,
  example: { mode: "best", period: "week", timeZone: "Europe/Istanbul" },
});

const Board = z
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

const entry = { member: "alice", score: 9500, rank: 1, position: 1, data: { country: "TR" } };

const Entry = z
  .object({
    member: z.string(),
    score: z.number(),
    rank: z.int().meta({ description: "1 for the best. Equal scores share a rank" }),
    position: z
      .int()
      .meta({ description: "1 for the best. Among equal scores, the first to get there leads" }),
    data: AnyJson,
  })
  .meta({ id: "LeaderboardEntry", example: entry });

const EntryDetail = Entry.extend({
  percentile: z
    .number()
    .meta({ description: "The share of members that it beats or ties: 100 for the best" }),
}).meta({ id: "LeaderboardEntryDetail", example: { ...entry, percentile: 100 } });

const Entries = z
  .object({ items: z.array(Entry) })
  .meta({ id: "LeaderboardEntries", example: { items: [entry] } });

const EntryPage = pageOf(Entry)
  .extend({ total: z.int().meta({ description: "How many members the board has in this period" }) })
  .meta({ id: "LeaderboardEntryPage", example: { items: [entry], next: null, total: 1 } });

const EntriesQuery = z.strictObject({
  ...pageFields,
  offset: queryInteger(0, MAX_OFFSET)
    .optional()
    .meta({ description: "Starts after this many positions, in place of a cursor" }),
  member: z
    .preprocess((given) => (typeof given === "string" ? [given] : given), z.array(Name).max(MAX_ITEMS))
    .optional()
    .meta({ description: "Repeat it to list those members alone, with their ranks on the whole board" }),
  at,
});

const NO_ENTRY = "score for that member on this leaderboard";

export const leaderboardRoutes: Route[] = [
  route({
    id: "listLeaderboards",
    method: "get",
    path: "/leaderboards",
    summary: "List leaderboards",
    query: PageQuery,
    replies: { 200: pageOf(Board).meta({ id: "LeaderboardList" }) },
    handle: ({ kit, query }) => kit.leaderboards.list(query),
  }),
  route({
    id: "getLeaderboard",
    method: "get",
    path: "/leaderboards/{name}",
    summary: "Read a leaderboard's definition",
    params: BoardPath,
    replies: { 200: Board },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) =>
      found(await kit.leaderboards.describe(params.name), "leaderboard of that name"),
  }),
  route({
    id: "putLeaderboard",
    method: "put",
    path: "/leaderboards/{name}",
    summary: "Define a leaderboard",
    description: "Order, period and time zone cannot change while the board has scores.",
    params: BoardPath,
    body: Definition,
    replies: { 200: Board, 201: Board },
    errors: ["BOARD_IN_USE", "BUSY"],
    async handle({ kit, params, body }) {
      const { board, created } = await kit.leaderboards.define(params.name, body);
      return new Reply(created ? 201 : 200, board);
    },
  }),
  route({
    id: "deleteLeaderboard",
    method: "delete",
    path: "/leaderboards/{name}",
    summary: "Delete a leaderboard, with all its periods",
    params: BoardPath,
    replies: { 204: null },
    errors: ["BUSY"],
    handle: ({ kit, params }) => kit.leaderboards.delete(params.name),
  }),
  route({
    id: "submitScore",
    method: "post",
    path: "/leaderboards/{name}/scores",
    summary: "Submit a score",
    params: BoardPath,
    body: Submission,
    idempotent: true,
    replies: { 200: Entry },
    errors: ["NOT_FOUND", "SCORE_NOT_EXACT", "BUSY"],
    handle: ({ kit, params, body: { member, score, mode, data }, idempotencyKey }) =>
      kit.leaderboards.existing(params.name).submit(member, score, { mode, data, idempotencyKey }),
  }),
  route({
    id: "submitScores",
    method: "post",
    path: "/leaderboards/{name}/scores/batch",
    summary: "Submit many scores",
    description: "All are applied, in order, or none. Each entry is as it stood right after its score.",
    params: BoardPath,
    body: batchOf(Submission).meta({ id: "ScoreBatch" }),
    idempotent: true,
    replies: { 200: Entries },
    errors: ["NOT_FOUND", "SCORE_NOT_EXACT", "BUSY"],
    handle: async ({ kit, params, body, idempotencyKey }) => ({
      items: await kit.leaderboards.existing(params.name).submitMany(body.items, { idempotencyKey }),
    }),
  }),
  route({
    id: "listLeaderboardEntries",
    method: "get",
    path: "/leaderboards/{name}/entries",
    summary: "List entries, best first",
    params: BoardPath,
    query: EntriesQuery,
    replies: { 200: EntryPage },
    errors: ["NOT_FOUND", "BUSY"],
    handle: ({ kit, params, query: { member, ...page } }) =>
      kit.leaderboards.existing(params.name).list({ ...page, members: member }),
  }),
  route({
    id: "getLeaderboardEntry",
    method: "get",
    path: "/leaderboards/{name}/entries/{member}",
    summary: "Read a member's entry",
    params: EntryPath,
    query: z.strictObject({ at }),
    replies: { 200: EntryDetail },
    errors: ["NOT_FOUND", "BUSY"],
    handle: async ({ kit, params, query }) =>
      found(await kit.leaderboards.existing(params.name).get(params.member, query), NO_ENTRY),
  }),
  route({
    id: "deleteLeaderboardEntry",
    method: "delete",
    path: "/leaderboards/{name}/entries/{member}",
    summary: "Take a member out of one period",
    params: EntryPath,
    query: z.strictObject({ at }),
    replies: { 204: null },
    errors: ["BUSY"],
    async handle({ kit, params, query }) {
      await kit.leaderboard(params.name).remove(params.member, query);
    },
  }),
  route({
    id: "listLeaderboardNeighbours",
    method: "get",
    path: "/leaderboards/{name}/entries/{member}/around",
    summary: "List a member among its neighbours",
    params: EntryPath,
    query: z.strictObject({
      radius: queryInteger(0, MAX_ITEMS)
        .optional()
        .meta({ description: `Entries on each side, ${DEFAULT_RADIUS} by default` }),
      at,
    }),
    replies: { 200: Entries },
    errors: ["NOT_FOUND", "BUSY"],
    async handle({ kit, params, query }) {
      const items = await kit.leaderboards.existing(params.name).around(params.member, query.radius, query);
      found(items[0], NO_ENTRY);
      return { items };
    },
  }),
];
