import { AsyncResource } from "node:async_hooks";
import type { ModuleContext } from "../redis/context.js";
import { script } from "../redis/script.js";
import { SECOND_MS } from "../support/checks.js";
import { isRedisOutage } from "../support/errors.js";
import { fingerprint } from "../support/idempotency.js";
import type { PeriodBounds } from "./entry.js";
import { periodEndsKey } from "./keys.js";
import type { Plan } from "./plan.js";

/** How soon this process sees a board that another has defined, and tries again after a failure. */
const RECHECK_MS = 10 * SECOND_MS;
const BOARDS_AT_ONCE = 64;

/** The data of the job that `onPeriodEnd` adds. */
export interface PeriodEnd extends PeriodBounds {
  /** The board's name. */
  board: string;
}

export type AddJob = (queue: string, data: PeriodEnd, idempotencyKey: string) => Promise<unknown>;

/** Closes a period to scores. Gives 0 if the board has changed, or another process has dealt with it. */
const closePeriod = script<[definition: string, period: string], 0 | 1>(
  `#!lua flags=allow-oom
  local definition, period = ARGV[1], ARGV[2]
  local stored, nextToEnd = unpack(redis.call('HMGET', keys.board, 'definition', 'nextToEnd'))
  if stored ~= definition or nextToEnd ~= period then return 0 end
  redis.call('HSET', keys.board, 'closedThrough', period)
  return 1
`,
  { keys: ["board"] },
);

/** Notes that a period's job was added. */
const passPeriod = script<[layout: string, period: string, following: string], null>(
  `#!lua flags=allow-oom
  local layout, period, following = ARGV[1], ARGV[2], ARGV[3]
  local stored, nextToEnd = unpack(redis.call('HMGET', keys.board, 'layout', 'nextToEnd'))
  if stored == layout and nextToEnd == period then redis.call('HSET', keys.board, 'nextToEnd', following) end
`,
  { keys: ["board"] },
);

/**
 * Adds the jobs of `onPeriodEnd`. There is no leader. A board and its queue lie in different Cluster slots,
 * so any process takes three steps that are each safe to repeat: close the period, add the job under an
 * idempotency key, and move on to the next period.
 */
export class PeriodEnds {
  /** The boards, by when each next needs a look. The truth is with the board: this may only be too early. */
  private readonly agenda: string;
  /** Or every job would join the trace of the request that first met such a board. */
  private readonly scope = new AsyncResource("CorralPeriodEnds");
  private timer: NodeJS.Timeout | undefined;
  private looking: Promise<void> | undefined;
  private mustLookAgain = false;
  private state: "idle" | "watching" | "closed" = "idle";

  constructor(
    private readonly context: ModuleContext,
    private readonly readPlan: (board: string) => Promise<Plan | undefined>,
    private readonly addJob: AddJob,
  ) {
    this.agenda = periodEndsKey(context.keyRoot);
  }

  /** From now on, this process ends the periods of every board. */
  watch(): void {
    if (this.state !== "idle") return;
    this.state = "watching";
    this.context.redis.on("up", () => this.lookNow());
    this.lookNow();
  }

  /**
   * Lists a board around the write that defines it: before, in case this process dies, and after, in case
   * another has taken it off meanwhile.
   */
  async addAround<Result>(board: string, define: () => Promise<Result>): Promise<Result> {
    // Far enough ahead that no look takes the board off the list before it is defined.
    await this.context.redis.command("ZADD", this.agenda, "LT", Date.now() + RECHECK_MS, board);
    const result = await define();
    await this.setDue(board, 0);
    if (this.state === "idle") this.watch();
    else this.lookNow();
    return result;
  }

  /** Takes a deleted board off the list. */
  async forget(board: string): Promise<void> {
    if (await this.context.redis.command("ZSCORE", this.agenda, board)) await this.settle(board);
  }

  async close(): Promise<void> {
    this.state = "closed";
    clearTimeout(this.timer);
    await this.looking;
  }

  private lookNow(): void {
    if (this.state !== "watching") return;
    this.mustLookAgain = this.looking !== undefined;
    clearTimeout(this.timer);
    this.looking ??= this.scope
      .runInAsyncScope(this.look, this)
      .catch((error) => this.report(error))
      .then((nextAt = Infinity) => {
        this.looking = undefined;
        const waitMs = this.mustLookAgain ? 0 : Math.min(nextAt - Date.now(), RECHECK_MS);
        if (this.state === "watching")
          this.timer = setTimeout(() => this.lookNow(), Math.max(waitMs, 0)).unref();
      });
  }

  /** Settles the boards that are due. Gives the time of the next look. */
  private async look(): Promise<number> {
    const { redis } = this.context;
    const [, firstAt] = await redis.command<string[]>("ZRANGE", this.agenda, 0, 0, "WITHSCORES");
    const nextAt = Number(firstAt ?? Infinity);
    if (nextAt > Date.now()) return nextAt;
    const due = ["-inf", Date.now(), "BYSCORE", "LIMIT", 0, BOARDS_AT_ONCE];
    const boards = await redis.command<string[]>("ZRANGE", this.agenda, ...due);
    await Promise.all(
      boards.map((board) =>
        this.settle(board).catch((error) => {
          this.report(error);
          // A board whose queue is full must not keep the others waiting.
          return this.setDue(board, Date.now() + RECHECK_MS);
        }),
      ),
    );
    return 0;
  }

  /** Ends the board's oldest period if it is due, and lists the board under its next time. */
  private async settle(board: string): Promise<void> {
    const plan = await this.readPlan(board);
    const dueAt = plan && (await this.endOldestPeriod(board, plan));
    if (dueAt === undefined) await this.context.redis.command("ZREM", this.agenda, board);
    else await this.setDue(board, dueAt);
    // A reads a monthly board; B makes it daily and lists it; A then lists it under the month's end.
    if ((await this.readPlan(board))?.text !== plan?.text) await this.setDue(board, 0);
  }

  /** Gives the time at which the board is next due, if ever. */
  private async endOldestPeriod(board: string, plan: Plan): Promise<number | undefined> {
    const { redis } = this.context;
    if (!plan.definition.onPeriodEnd) return undefined;
    const { queue, graceMs = 0 } = plan.definition.onPeriodEnd;
    const name = await redis.command<string | null>("HGET", plan.keys.board, "nextToEnd");
    const period = name === null ? plan.periodAt() : plan.periodNamed(name);
    if (period.endsAt + graceMs > Date.now()) return period.endsAt + graceMs;

    if (await redis.run(closePeriod, [plan.keys.board], [plan.text, period.name])) {
      const job = { board, ...(period.bounds as PeriodBounds) };
      await this.addJob(queue, job, `period-end:${fingerprint(job)}`);
      const following = plan.periodAt(new Date(period.endsAt));
      await redis.run(passPeriod, [plan.keys.board], [plan.layout, period.name, following.name]);
    }
    // More periods may have ended while no process was up.
    return 0;
  }

  private async setDue(board: string, at: number): Promise<void> {
    await this.context.redis.command("ZADD", this.agenda, at, board);
  }

  /** An outage is no news: the next connection looks again. */
  private report(error: unknown): undefined {
    if (this.state === "watching" && !isRedisOutage(error)) this.context.onError(error);
  }
}
