import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const board = kit.leaderboard("season", { mode: "add" });
  return [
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
