import { isDeepStrictEqual } from "node:util";
import { CorralError } from "../support/errors.js";
import { warnOnce } from "../support/warnings.js";
import { DEFAULTS, type LeaderboardOptions, layoutOf } from "./definition.js";
import type { Plan } from "./plan.js";
import { keptChanging, MAX_ATTEMPTS, type Registry } from "./registry.js";

/** Sends a call under a plan. It gives null if nothing was done, because the plan was out of date. */
type Send<Reply> = (plan: Plan) => Promise<Reply | null>;

/** Why a board with this plan cannot take the call's scores, if it cannot. */
type Refusal = (plan: Plan) => Error | undefined;

/** By board, the end of the line of calls that wait for its plan. */
export type WaitingLines = Map<string, Promise<unknown>>;

/** Finds the plan for each call on one board, and sends the calls in the order made. */
export class BoardAccess {
  /** The last plan that was seen to agree with `options`. */
  private agreed: Plan | undefined;

  /** With null for `options`, a board that is not defined is an error. */
  constructor(
    private readonly registry: Registry,
    private readonly lines: WaitingLines,
    private readonly name: string,
    private readonly options: LeaderboardOptions | null,
  ) {}

  /** Follows the stored definition. Gives undefined if there is none. */
  read<Reply>(send: Send<Reply>): Promise<Reply | undefined> {
    return this.run(
      send,
      () => true,
      async (stored) => stored,
    );
  }

  /** Defines the board if need be. It is BOARD_IN_USE if its scores were stored under other options. */
  write<Reply>(send: Send<Reply>, refusal: Refusal): Promise<Reply> {
    return this.run(
      send,
      (plan) => this.agreesWith(plan) && !refusal(plan),
      (stored) => this.planForScores(stored, refusal),
    ) as Promise<Reply>;
  }

  private async run<Reply>(
    send: Send<Reply>,
    fits: (plan: Plan) => boolean,
    choose: (stored: Plan | undefined) => Promise<Plan | undefined>,
  ): Promise<Reply | undefined> {
    const known = !this.lines.has(this.name) && this.registry.remembered.get(this.name);
    let reply: Reply | null | undefined = known && fits(known) ? await send(known) : null;
    for (let attempt = 1; reply === null; attempt++) {
      if (attempt === MAX_ATTEMPTS) throw keptChanging();
      const plan = await this.inLine(choose);
      reply = plan && (await send(plan));
    }
    return reply;
  }

  /** Submit, remove: the submit has a board to define first, and the removal must not pass it meanwhile. */
  private inLine(choose: (stored: Plan | undefined) => Promise<Plan | undefined>): Promise<Plan | undefined> {
    const { registry, lines, name } = this;
    const before = lines.get(name);
    const turn = Promise.allSettled([registry.read(name), before]).then(([read]) => {
      if (read.status === "rejected") throw read.reason;
      // A call further up the line may have defined the board since that read.
      const stored = (before && registry.remembered.get(name)) || read.value;
      if (stored || this.options) return choose(stored);
      throw new CorralError("NOT_FOUND", "there is no leaderboard of that name. Define it first.");
    });
    const leave = () => lines.get(name) === end && lines.delete(name);
    const end: Promise<unknown> = turn.then(leave, leave);
    lines.set(name, end);
    return turn;
  }

  private async planForScores(stored: Plan | undefined, refusal: Refusal): Promise<Plan> {
    const { registry, name, options } = this;
    const accepted = (plan: Plan) => {
      const error = refusal(plan);
      if (error) throw error;
      return plan;
    };
    const plan =
      stored ??
      (await registry.defineIfMissing(name, accepted(registry.draft(name, { ...DEFAULTS, ...options }))));
    if (this.agreesWith(plan)) return accepted(plan);
    const { onPeriodEnd, weekStartsOn, ...kept } = plan.definition;
    const keepsPeriod = (options?.period ?? kept.period) === kept.period;
    const changed = this.hasLayoutOf(plan)
      ? { ...plan.definition, onPeriodEnd: options?.onPeriodEnd }
      : { ...(keepsPeriod ? plan.definition : kept), ...options };
    const redefined = accepted(registry.draft(name, changed));
    await registry.define(name, redefined);
    return redefined;
  }

  private agreesWith(plan: Plan): boolean {
    if (plan === this.agreed) return true;
    if (!this.hasLayoutOf(plan) || (this.options?.onPeriodEnd && !plan.definition.onPeriodEnd)) return false;
    for (const option of ["maxMembers", "onPeriodEnd"] as const) {
      const given = this.options?.[option];
      if (given === undefined || isDeepStrictEqual(given, plan.definition[option])) continue;
      warnOnce(
        "STORED_DEFINITION",
        `The leaderboard "${this.name}" is stored with another ${option}, which applies. Change it with leaderboards.define().`,
      );
    }
    this.agreed = plan;
    return true;
  }

  private hasLayoutOf(plan: Plan): boolean {
    return layoutOf({ ...plan.definition, ...this.options }) === plan.layout;
  }
}
