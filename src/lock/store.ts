import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import type { ModuleContext } from "../redis/context.js";
import type { Shards } from "../redis/shards.js";
import { hasCode } from "../support/errors.js";
import {
  channelStart,
  type LockAddress,
  memberStart,
  newInstanceName,
  PERMITS_DIGITS,
  type Shard,
  shardsOf,
} from "./keys.js";
import { apply, applyWhenFull, OUTCOME, type Step, type StepsReply } from "./scripts.js";

/** Enough to clear 100,000 dead holders. */
const MAX_ASKS = 400;

interface ShardStep {
  shard: Shard;
  step: Step;
}

/** What a reply says to this instance's waiters, whoever sent the steps. */
export interface WaiterNews {
  admitted(request: string): void;
  standsBehind(request: string, aheadRequest: string): void;
  /** No permit of the shard comes free without a release before then. */
  nextDeadlineIn(shard: Shard, ms: number): void;
}

const isArrival = ({ step: [action] }: ShardStep): boolean => action === "take" || action === "takeOrWait";

/** Sends one instance's steps to Redis: in the order made, and one script for each shard and tick. */
export class LockStore {
  readonly shards: Shards<Shard>;
  /** Where this instance hears that another has admitted one of its waiters. */
  readonly channel: string;
  private readonly redis: Connection;
  private readonly channelStart: string;
  private readonly instance = newInstanceName();
  private readonly steps: Batcher<ShardStep, number>;
  private requestCount = 0;

  constructor(
    context: ModuleContext,
    private readonly news: WaiterNews,
  ) {
    this.redis = context.redis;
    this.shards = shardsOf(context);
    this.channelStart = channelStart(context);
    this.channel = this.channelStart + this.instance;
    this.steps = this.redis.batcher((steps) => this.applyAll(steps));
  }

  addressOf(name: string): LockAddress {
    return { name, shard: this.shards.of(name), lock: memberStart(name) };
  }

  /** `<permits><ticket>`, which no other request has. */
  newRequest(permits: number): string {
    return `${String(permits).padStart(PERMITS_DIGITS, "0")}${this.instance}.${++this.requestCount}`;
  }

  /** Gives one of `OUTCOME`, or a fence. */
  send(action: Step[0], { shard, lock }: LockAddress, id: string, leaseMs = 0): Promise<number> {
    return this.steps.add({ shard, step: [action, lock, id, leaseMs] }, shard.keys[0], 0, shard.keys[0]);
  }

  /** Drops the shard's expired holders and waiters, and admits those behind them. */
  async sweep(shard: Shard): Promise<void> {
    const everyLock = { name: "", shard, lock: "" };
    for (let asks = 0; asks < MAX_ASKS; asks++) {
      if ((await this.send("sweep", everyLock, "")) !== OUTCOME.askAgain) return;
    }
  }

  private async applyAll(steps: ShardStep[]): Promise<(number | Error)[]> {
    const { shard } = steps[0] as ShardStep;
    const fields: Step[number][] = [];
    for (const { step } of steps) fields.push(...step);
    const args = [JSON.stringify(fields), this.instance, this.channelStart] as const;
    let reply: StepsReply;
    try {
      reply = await this.redis.run(steps.some(isArrival) ? apply : applyWhenFull, shard.keys, [...args]);
    } catch (error) {
      const others = steps.filter((step) => !isArrival(step));
      if (!hasCode(error, "REDIS_FULL") || others.length === 0 || others.length === steps.length) throw error;
      // Nothing ran. A release must not fail for having travelled with an arrival.
      const outcomes = (await this.applyAll(others)).values();
      return steps.map((step) => (isArrival(step) ? error : (outcomes.next().value as number)));
    }
    const [outcomes, admitted, neighbours, nextDeadlineMs] = reply;
    for (const [request, aheadRequest] of neighbours) this.news.standsBehind(request, aheadRequest);
    for (const request of admitted) this.news.admitted(request);
    if (nextDeadlineMs >= 0) this.news.nextDeadlineIn(shard, nextDeadlineMs);
    return outcomes;
  }
}
