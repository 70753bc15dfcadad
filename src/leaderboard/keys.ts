import { braced } from "../redis/keyspace.js";

/** The one period of a board that never starts afresh. Any other is named by its first day. */
export const ALL_TIME = "all";

export function indexKey(keyRoot: string): string {
  return `${keyRoot}leaderboard:names`;
}

/** Sorted set of the boards that have `onPeriodEnd`, by when each is next due. */
export function periodEndsKey(keyRoot: string): string {
  return `${keyRoot}leaderboard:period-ends`;
}

/** The keys of one board, which share a Cluster slot. */
export class BoardKeys {
  /**
   * Hash: `definition`, `layout`, and `stamps`, the count of stamps given out. With `onPeriodEnd` also
   * `closedThrough`, the last period that refuses scores, and `nextToEnd`, the first that has no job yet.
   */
  readonly board: string;
  /** Sorted set of the periods that have keys, by when they expire. It spares a delete the scan. */
  readonly periods: string;

  constructor(keyRoot: string, name: string) {
    this.board = `${keyRoot}leaderboard:${braced(name)}`;
    this.periods = `${this.board}:periods`;
  }

  /** A hash from idempotency key to first reply, and a sorted set of those keys by deadline. */
  markers(): string[] {
    return [`${this.board}:markers`, `${this.board}:marker-deadlines`];
  }

  /** A sorted set of stamp + member; a hash from member to stamp + score; a hash from member to data. */
  period(period: string): string[] {
    return ["scores", "members", "data"].map((part) => `${this.board}:${period}:${part}`);
  }
}
