import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const board = kit.leaderboard("season", { mode: "add" });
  const prizes = { period: "week", maxMembers: 3, onPeriodEnd: { queue: "prizes" } } as const;
  return [
    ["leaderboards.define", "state write", () => kit.leaderboards.define("weekly", prizes)],
    [
      "capped board.submit",
      "state write",
      () => kit.leaderboard("weekly", prizes).submit("ann", 1, { at: new Date() }),
    ],
    ["board.list", "state read", () => board.list({ minScore: 1, maxRank: 3 })],
    ["board.remove", "state removal", () => board.remove("cy")],
    ["board.submit", "state write", () => board.submit("ann", 1)],
    ["board.top", "state read", () => board.top()],
  ];
}

export function http({ get, post }: Clients): Call[] {
  return [
    ["score", "state write", post("leaderboards/season/scores", { member: "bob", score: 1 })],
    ["standings", "state read", get("leaderboards/season/entries")],
  ];
}
