import type { ModuleContext } from "../redis/context.js";
import { checkName, warnOfUnknownOptions } from "../support/checks.js";
import type { Page, PageOptions } from "../support/page.js";
import { checkOptions, DEFAULTS, type LeaderboardDefinition, type LeaderboardOptions } from "./definition.js";
import { type BoardParts, Leaderboard } from "./leaderboard.js";
import type { AddJob } from "./period-ends.js";
import { Registry } from "./registry.js";
import { Submitter } from "./submitter.js";

/** A board's stored definition. */
export interface LeaderboardInfo extends LeaderboardDefinition {
  /** The board's name. */
  name: string;
}

/** Hands out boards, and defines, lists and deletes them. */
export class Leaderboards {
  private readonly parts: BoardParts;

  /** @internal */
  constructor(context: ModuleContext, addJob: AddJob) {
    const { redis } = context;
    this.parts = {
      redis,
      registry: new Registry(context, addJob),
      submitter: new Submitter(redis),
      lines: new Map(),
    };
  }

  /**
   * A board that is usable at once: a submit defines it with `options` if it is not defined. Options that
   * are left out follow the stored definition.
   */
  get<Data = unknown>(name: string, options: LeaderboardOptions = {}): Leaderboard<Data> {
    return new Leaderboard(this.parts, checkName("name", name), checkOptions(options));
  }

  /** A board whose calls reject with NOT_FOUND while it is not defined. */
  existing<Data = unknown>(name: string): Leaderboard<Data> {
    return new Leaderboard(this.parts, checkName("name", name), null);
  }

  /** Creates or replaces a definition. Order, period, time zone and first weekday cannot change while there are scores. */
  async define(
    name: string,
    options: LeaderboardOptions = {},
  ): Promise<{ board: LeaderboardInfo; created: boolean }> {
    const { registry } = this.parts;
    const plan = registry.draft(checkName("name", name), { ...DEFAULTS, ...checkOptions(options) });
    return {
      board: { name, ...structuredClone(plan.definition) },
      created: await registry.define(name, plan),
    };
  }

  /** The stored definition, or null. */
  async describe(name: string): Promise<LeaderboardInfo | null> {
    const plan = await this.parts.registry.read(checkName("name", name));
    return plan ? { name, ...structuredClone(plan.definition) } : null;
  }

  /** The boards that are defined, by name. */
  async list(options?: PageOptions): Promise<Page<LeaderboardInfo>> {
    warnOfUnknownOptions("leaderboards.list", options, ["limit", "cursor"]);
    const { items, next } = await this.parts.registry.index.list(options);
    const boards = await Promise.all(items.map((name) => this.describe(name)));
    return { items: boards.filter((board) => board !== null), next };
  }

  /** Deletes the definition, every period and the idempotency keys, in one step. */
  async delete(name: string): Promise<void> {
    await this.parts.registry.delete(checkName("name", name));
  }

  /**
   * Has this process add the jobs of every board's `onPeriodEnd`. The service, a process that runs a queue
   * worker, and one that has used such a board do so without this call.
   */
  keepPeriodEnds(): void {
    this.parts.registry.periodEnds.watch();
  }

  /** @internal */
  close(): Promise<void> {
    return this.parts.registry.periodEnds.close();
  }
}
