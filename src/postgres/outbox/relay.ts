import type { Role } from "../../redis/failures.js";
import { withDeadline } from "../../support/deadline.js";
import type { ErrorListener } from "../../support/errors.js";
import type { Toolkit } from "../../toolkit.js";
import type { Database } from "../database.js";
import { RecurringTask } from "../recurring-task.js";
import { claimLanes, ROUNDS } from "./lanes.js";
import { Replay } from "./replay.js";
import { claimInvalidations, INVALIDATIONS_PER_CLAIM, NOTICE_CHANNEL, pendingInvalidations } from "./rows.js";
import { Sender } from "./sender.js";
import { type NewRow, type OutboxRow, toRow } from "./stored.js";

const POLL_MS = 500;
/** A Cluster fails over without any connection event, so the servers are also checked on a timer. */
const CHECK_MS = 3_000;
/** How long reads wait for the cache to be mended. With Postgres away, the cache is all there is. */
const MAX_MEND_WAIT_MS = 250;
const MAX_LAST_ROUND_MS = 1_000;

export interface RelayOptions {
  kit: Toolkit;
  database: Database;
  onError: ErrorListener;
  /** Called when the cache has missed invalidations, before they are sent again. It may cover them all at once. */
  onCacheBehind?(): Promise<void>;
}

/** Delivers committed effects, and again those that a Redis server may have forgotten. */
export class Relay {
  /** Set while a cache server that has just connected may still hold what was invalidated without it. */
  mending: Promise<void> | undefined;
  private readonly sender: Sender;
  private readonly replays: Record<Role, Replay>;
  private readonly checks: Record<Role, RecurringTask>;
  private readonly rounds: Record<"invalidations" | "quick" | "slow", RecurringTask>;
  private slowRoundAt = "";
  private hasWritten = false;
  private isClosed = false;
  private stopListening: (() => void) | undefined;

  constructor(private readonly options: RelayOptions) {
    const { kit, database, onError } = options;
    const task = (work: () => Promise<boolean>, everyMs: number) => new RecurringTask(work, everyMs, onError);
    this.sender = new Sender(kit, database, onError);
    this.replays = {
      state: new Replay("state", kit.connections.state, database, this.sender, () => void this.wake()),
      cache: new Replay("cache", kit.connections.cache, database, this.sender, () => this.mendCache()),
    };
    this.checks = {
      state: task(() => this.replays.state.check(), CHECK_MS),
      cache: task(() => this.replays.cache.check(), CHECK_MS),
    };
    this.rounds = {
      invalidations: task(() => this.deliverInvalidations(), POLL_MS),
      quick: task(() => this.deliverFreeLanes(), POLL_MS),
      slow: task(() => this.retryHeldLanes(), POLL_MS),
    };
  }

  async start(): Promise<void> {
    const { state, cache } = this.options.kit.connections;
    await Promise.all([state.firstAttempt(), cache.firstAttempt()]);
    state.on("up", this.onStateUp);
    cache.on("up", this.onCacheUp);
    await Promise.all([this.checks.state.run(), this.checks.cache.run()]);
    for (const round of Object.values(this.rounds)) void round.run();
    this.stopListening = this.options.database.listen?.(NOTICE_CHANNEL, () => this.wake());
  }

  /** Rows were written in a transaction whose end this process will not see. */
  expectRows(): void {
    this.hasWritten = true;
  }

  /** After a commit. Resolves once its invalidations, and any `earlier` ones, have been tried. */
  async committed(rows: NewRow[], earlier: OutboxRow[] = []): Promise<void> {
    const invalidations = rows.filter(({ role }) => role.startsWith("cache"));
    const tried = this.sender.invalidate([...earlier, ...invalidations.map(toRow)]);
    if (invalidations.length < rows.length) {
      this.hasWritten = true;
      void this.rounds.quick.run();
    }
    await tried;
  }

  /** A short-lived program's effects get one more round. What is left waits in the table. */
  async close(): Promise<void> {
    const { state, cache } = this.options.kit.connections;
    state.off("up", this.onStateUp);
    cache.off("up", this.onCacheUp);
    this.stopListening?.();
    if (this.hasWritten) await withDeadline(this.wake(), MAX_LAST_ROUND_MS, Error).catch(() => undefined);
    this.isClosed = true;
    const tasks = [...Object.values(this.checks), ...Object.values(this.rounds)];
    await Promise.all([...tasks.map((task) => task.stop()), this.sender.settled()]);
  }

  private readonly onStateUp = (): void => {
    this.replays.state.connected();
    void this.checks.state.run();
  };

  private readonly onCacheUp = (): void => {
    this.replays.cache.connected();
    const done = () => {
      if (this.mending === mending) this.mending = undefined;
    };
    const mending = withDeadline(this.checks.cache.run(), MAX_MEND_WAIT_MS, Error).then(done, done);
    this.mending = mending;
  };

  private wake(): Promise<unknown> {
    return Promise.all([this.rounds.invalidations.run(), this.rounds.quick.run()]);
  }

  private async mendCache(): Promise<void> {
    const missed = await pendingInvalidations(this.options.database);
    if (missed.length === 0) return;
    await this.options.onCacheBehind?.();
    await this.sendInvalidations(missed);
  }

  private sendInvalidations(rows: OutboxRow[]): Promise<number> {
    const lanes = rows.map((row) => [row]);
    return this.sender.send("cache", lanes);
  }

  /** A check that failed after a reconnection is tried again here, at every poll. */
  private async canDeliverTo(role: Role): Promise<boolean> {
    if (this.isClosed || !this.options.kit.connections[role].isUp) return false;
    if (!this.replays[role].isDone) await this.checks[role].run();
    return this.replays[role].isDone;
  }

  private async deliverInvalidations(): Promise<boolean> {
    if (!(await this.canDeliverTo("cache"))) return false;
    const rows = await claimInvalidations(this.options.database);
    return (await this.sendInvalidations(rows)) > 0 && rows.length === INVALIDATIONS_PER_CLAIM;
  }

  private async deliverFreeLanes(): Promise<boolean> {
    let delivered = 0;
    for (let after = ""; await this.canDeliverTo("state"); ) {
      const { lanes, next } = await claimLanes(this.options.database, ROUNDS.quick, after);
      delivered += await this.sender.send("state", lanes);
      if (next === "") break;
      after = next;
    }
    return delivered > 0;
  }

  /** One step a poll, but at full speed for as long as the retries work. */
  private async retryHeldLanes(): Promise<boolean> {
    if (!(await this.canDeliverTo("state"))) return false;
    const { lanes, next } = await claimLanes(this.options.database, ROUNDS.slow, this.slowRoundAt);
    if ((await this.sender.send("state", lanes)) === 0) {
      this.slowRoundAt = next;
      return false;
    }
    void this.rounds.quick.run();
    return true;
  }
}
