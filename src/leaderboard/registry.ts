import { LRUCache } from "lru-cache";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import { NameIndex } from "../redis/name-index.js";
import { CorralError } from "../support/errors.js";
import { checkDefinition, type LeaderboardDefinition } from "./definition.js";
import * as scripts from "./definition-scripts.js";
import { trim } from "./entry-scripts.js";
import { ALL_TIME, BoardKeys, indexKey } from "./keys.js";
import { type AddJob, PeriodEnds } from "./period-ends.js";
import { Plan } from "./plan.js";

/** A call starts again when the board changed under it. Even twice in a row is rare. */
export const MAX_ATTEMPTS = 5;

export function keptChanging(): CorralError {
  return new CorralError("BUSY", "the leaderboard kept being redefined, so nothing was done. Try again.");
}

/** The stored definitions, and this process's memory of them. */
export class Registry {
  readonly index: NameIndex;
  readonly periodEnds: PeriodEnds;
  /** Only ever a guess, which the scripts check. */
  readonly remembered = new LRUCache<string, Plan>({ max: 2_000 });
  private readonly redis: Connection;
  private readonly keyRoot: string;

  constructor(context: ModuleContext, addJob: AddJob) {
    this.redis = context.redis;
    this.keyRoot = context.keyRoot;
    this.index = new NameIndex(context.redis, indexKey(context.keyRoot));
    this.periodEnds = new PeriodEnds(context, (name) => this.read(name), addJob);
  }

  /** The plan of a definition that is not stored yet. */
  draft(name: string, definition: LeaderboardDefinition): Plan {
    return new Plan(this.keysOf(name), checkDefinition(definition));
  }

  async read(name: string): Promise<Plan | undefined> {
    const text = await this.redis.runBatched(scripts.readDefinition, [this.keysOf(name).board], []);
    if (text !== null) return this.remember(name, text);
    this.remembered.delete(name);
    return undefined;
  }

  /** Gives the plan that then stands. */
  async defineIfMissing(name: string, plan: Plan): Promise<Plan> {
    const text = await this.whileListed(name, plan, () =>
      this.redis.runBatched(scripts.defineIfMissing, [plan.keys.board], argumentsOf(plan)),
    );
    return this.remember(name, text);
  }

  /** Tells whether the board is new. */
  async define(name: string, plan: Plan): Promise<boolean> {
    const outcome = await this.whileListed(name, plan, () =>
      this.onWholeBoard(name, (keys, periods) => {
        const ttls = JSON.stringify(periods.map((period) => plan.expiryOf(period) - Date.now()));
        return this.redis.run(scripts.define, keys, [JSON.stringify(periods), ...argumentsOf(plan), ttls]);
      }),
    );
    if (outcome === "in use") {
      throw new CorralError(
        "BOARD_IN_USE",
        "the leaderboard has scores under another order, period, time zone or first weekday. " +
          "Delete it first, or use a new name.",
      );
    }
    this.remembered.set(name, plan);
    await this.trimCurrentPeriod(plan);
    return outcome === "created";
  }

  async delete(name: string): Promise<void> {
    await this.onWholeBoard(name, (keys, periods) =>
      this.redis.run(scripts.deleteBoard, keys, [JSON.stringify(periods)]),
    );
    await this.index.removeUnless(name, () => this.read(name));
    await this.periodEnds.forget(name);
  }

  private whileListed<Result>(name: string, plan: Plan, define: () => Promise<Result>): Promise<Result> {
    const { onPeriodEnd } = plan.definition;
    return this.index.addAround(name, onPeriodEnd ? () => this.periodEnds.addAround(name, define) : define);
  }

  private async trimCurrentPeriod(plan: Plan): Promise<void> {
    const { order, maxMembers } = plan.definition;
    if (maxMembers === undefined) return;
    const { keys } = plan.periodAt();
    let dropped: number | null;
    do dropped = await this.redis.run(trim, keys, [plan.text, order, maxMembers]);
    while (dropped);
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
    const plan = new Plan(this.keysOf(name), JSON.parse(text), text);
    this.remembered.set(name, plan);
    if (plan.definition.onPeriodEnd) this.periodEnds.watch();
    return plan;
  }

  private keysOf(name: string): BoardKeys {
    return new BoardKeys(this.keyRoot, name);
  }
}

function argumentsOf(plan: Plan): [definition: string, layout: string, nextToEnd: string] {
  return [plan.text, plan.layout, plan.definition.onPeriodEnd ? plan.periodAt().name : ""];
}
