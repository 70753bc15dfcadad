import { LRUCache } from "lru-cache";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import { NameIndex } from "../redis/name-index.js";
import { CorralError } from "../support/errors.js";
import { type LeaderboardDefinition, layoutOf } from "./definition.js";
import * as scripts from "./definition-scripts.js";
import { ALL_TIME, BoardKeys, indexKey } from "./keys.js";
import { Plan } from "./plan.js";

/** A call starts again when the board changed under it. Even twice in a row is rare. */
export const MAX_ATTEMPTS = 5;

export function keptChanging(): CorralError {
  return new CorralError("BUSY", "the leaderboard kept being redefined, so nothing was done. Try again.");
}

/** The stored definitions, and this process's memory of them. */
export class Registry {
  readonly index: NameIndex;
  /** Only ever a guess, which the scripts check. */
  readonly remembered = new LRUCache<string, Plan>({ max: 2_000 });
  private readonly redis: Connection;
  private readonly keyRoot: string;

  constructor({ redis, keyRoot }: ModuleContext) {
    this.redis = redis;
    this.keyRoot = keyRoot;
    this.index = new NameIndex(redis, indexKey(keyRoot));
  }

  async read(name: string): Promise<Plan | undefined> {
    const text = await this.redis.runBatched(scripts.readDefinition, [this.keysOf(name).board], []);
    if (text !== null) return this.remember(name, text);
    this.remembered.delete(name);
    return undefined;
  }

  async defineIfMissing(name: string, definition: LeaderboardDefinition): Promise<Plan> {
    const text = await this.index.addAround(name, () =>
      this.redis.runBatched(
        scripts.defineIfMissing,
        [this.keysOf(name).board],
        [JSON.stringify(definition), layoutOf(definition)],
      ),
    );
    return this.remember(name, text);
  }

  async define(name: string, definition: LeaderboardDefinition): Promise<{ plan: Plan; created: boolean }> {
    const plan = new Plan(this.keysOf(name), definition);
    const outcome = await this.index.addAround(name, () =>
      this.onWholeBoard(name, (keys, periods) => {
        const ttls = JSON.stringify(periods.map((period) => plan.expiryOf(period) - Date.now()));
        return this.redis.run(scripts.define, keys, [JSON.stringify(periods), plan.text, plan.layout, ttls]);
      }),
    );
    if (outcome === "in use") {
      throw new CorralError(
        "BOARD_IN_USE",
        "the leaderboard has scores under another order, period or time zone. Delete it first, or use a new name.",
      );
    }
    this.remembered.set(name, plan);
    return { plan, created: outcome === "created" };
  }

  async delete(name: string): Promise<void> {
    await this.onWholeBoard(name, (keys, periods) =>
      this.redis.run(scripts.deleteBoard, keys, [JSON.stringify(periods)]),
    );
    await this.index.removeUnless(name, () => this.read(name));
  }

  private async onWholeBoard<Reply>(
    name: string,
    run: (keys: string[], periods: string[]) => Promise<Reply | null>,
  ): Promise<Reply> {
    const keys = this.keysOf(name);
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const periods = await this.redis.command<string[]>("ZRANGE", keys.periods, 0, -1);
      const periodKeys = [ALL_TIME, ...periods].flatMap((period) => keys.period(period));
      const reply = await run([keys.board, keys.periods, ...keys.markers(), ...periodKeys], periods);
      if (reply !== null) return reply;
    }
    throw keptChanging();
  }

  private remember(name: string, text: string): Plan {
    const known = this.remembered.get(name);
    if (known?.text === text) return known;
    const plan = new Plan(this.keysOf(name), JSON.parse(text));
    this.remembered.set(name, plan);
    return plan;
  }

  private keysOf(name: string): BoardKeys {
    return new BoardKeys(this.keyRoot, name);
  }
}
