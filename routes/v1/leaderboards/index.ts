import { z } from "zod";
import { found } from "../../../src/express/problems.js";
import { DEFAULT_RADIUS } from "../../../src/leaderboard/leaderboard.js";
import { MAX_ITEMS } from "../../../src/support/checks.js";
import { CorralError, invalidInput } from "../../../src/support/errors.js";
import { Reply, type Route, route } from "../../http/route.js";
import { PageQuery, pageOf, queryInteger } from "../../http/schemas.js";
import { visiblePage } from "../../http/visible-page.js";
import {
  at,
  Board,
  BoardPath,
  Definition,
  Entries,
  EntriesQuery,
  Entry,
  EntryDetail,
  EntryPage,
  EntryPath,
  ScoreBatch,
  SingleScore,
} from "./schemas.js";

const NO_ENTRY = "score for that member on this leaderboard";

export const leaderboardRoutes: Route[] = [
  route({
    id: "listLeaderboards",
    method: "get",
    path: "/leaderboards",
    summary: "List leaderboards",
    query: PageQuery,
    replies: { 200: pageOf(Board).meta({ id: "LeaderboardList" }) },
    filtered: true,
    handle: (call) => visiblePage(call, (page) => call.kit.leaderboards.list(page)),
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
    description: "Order, period, time zone and first weekday cannot change while the board has scores.",
    params: BoardPath,
    body: Definition,
    replies: { 200: Board, 201: Board },
    errors: ["BOARD_IN_USE", "BUSY"],
    audit: true,
    async handle({ kit, caller, params, body: { name = params.name, ...definition } }) {
      if (name !== params.name) throw invalidInput("name", "must be the name in the path");
      const queue = definition.onPeriodEnd?.queue;
      if (queue !== undefined && caller.kind === "key" && !caller.scopes.allows("queues:write", queue)) {
        throw new CorralError(
          "FORBIDDEN",
          "onPeriodEnd adds jobs, so this API key needs queues:write for that queue.",
        );
      }
      const { board, created } = await kit.leaderboards.define(name, definition);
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
    body: SingleScore,
    keepDigits: ["data"],
    idempotent: true,
    replies: { 200: Entry },
    errors: ["NOT_FOUND", "SCORE_NOT_EXACT", "PERIOD_CLOSED", "BUSY"],
    handle: ({ kit, params, body: { member, score, mode, data, at }, idempotencyKey }) =>
      kit.leaderboards.existing(params.name).submit(member, score, { mode, data, at, idempotencyKey }),
  }),
  route({
    id: "submitScores",
    method: "post",
    path: "/leaderboards/{name}/scores/batch",
    summary: "Submit many scores",
    description: "All are applied, in order, or none. Each entry is as it stood right after its score.",
    params: BoardPath,
    body: ScoreBatch,
    keepDigits: ["data"],
    idempotent: true,
    replies: { 200: Entries },
    errors: ["NOT_FOUND", "SCORE_NOT_EXACT", "PERIOD_CLOSED", "BUSY"],
    handle: async ({ kit, params, body, idempotencyKey }) => ({
      items: await kit.leaderboards
        .existing(params.name)
        .submitMany(body.items, { at: body.at, idempotencyKey }),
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
      const items = await kit.leaderboards
        .existing(params.name)
        .around(params.member, query.radius, { at: query.at });
      found(items[0], NO_ENTRY);
      return { items };
    },
  }),
];
