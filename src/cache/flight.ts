import { setTimeout as pause } from "node:timers/promises";
import { type ErrorListener, hasCode, isRedisOutage } from "../support/errors.js";
import { type CacheCounts, covers, type Entry, type Served, servedFrom, suits } from "./entry.js";
import type { Loads, Ticket } from "./loads.js";
import { lifeOf, type Plan } from "./options.js";
import { type Address, pollDelayMs, type Snapshot, type Store } from "./store.js";
import { fitsCodec, parse, serialize } from "./values.js";

/** After this many, a waiter loads for itself: under constant invalidation no lease is ever filled. */
const MAX_LOST_LEASES = 2;

let lastMoment = 0;

/** Orders events in this process. Unlike a clock, it never gives a tie. */
export function moment(): number {
  return ++lastMoment;
}

/** A read that missed, or a refresh. */
export interface Miss extends Address {
  plan: Plan;
  /** The `moment` when the read began. */
  began: number;
  load(): Promise<unknown>;
  ticket: Ticket;
  /** For one of many keys that load in one call, which takes its own place under the cap. */
  batch: { goOnWithout(): void } | undefined;
  /** Redis has just failed this read, so asking again would only double its wait. */
  isCutOff: boolean;
  /** For a refresh: the version that is about to expire. */
  refreshes: string | undefined;
}

interface Waiter {
  miss: Miss;
  resolve(result: Served | undefined): void;
  reject(error: unknown): void;
}

export interface FlightParts {
  store: Store;
  loads: Loads;
  counts: CacheCounts;
  onError: ErrorListener;
}

/**
 * The reads of one key that wait in this process. The oldest leads: it asks Redis and loads for all.
 *
 * A read may share a load that began after the read did, or a value that Redis confirmed after the
 * read began. Otherwise it waits for the next round. For: A loads price 10; B writes 12 and
 * invalidates; C begins, and must not get A's value.
 */
export class Flight {
  private waiters: Waiter[] = [];
  private isUrgent = false;
  /** The lease of another process that is being waited for. */
  private awaited: { lease: string; since: number; lost: number } | undefined;
  /** A version in Redis that cannot serve the leader, and so is to be replaced though it is fresh. */
  private unfit: string | undefined;
  /** The lease under which this process's loader is running. */
  private held: { leader: Miss; lease: string } | undefined;

  constructor(
    private readonly parts: FlightParts,
    private readonly onEnd: () => void,
  ) {}

  /** Gives undefined only to a refresh that was not needed. */
  join(miss: Miss): Promise<Served | undefined> {
    return new Promise((resolve, reject) => {
      const leader = this.waiters[0];
      this.waiters.push({ miss, resolve, reject });
      this.isUrgent ||= miss.ticket.isUrgent;
      if (!leader) return void this.serve();
      miss.batch?.goOnWithout();
      if (this.isUrgent) this.parts.loads.hurry(leader.miss.ticket);
    });
  }

  /** Sends the release now: by the time the aborted loader has settled, the connection is closing. */
  close(): void {
    if (this.held) void this.release(this.held.leader, this.held.lease);
  }

  private async serve(): Promise<void> {
    for (let leader = this.waiters[0]; leader; leader = this.waiters[0]) {
      try {
        await this.round(leader.miss);
      } catch (error) {
        for (const waiter of this.take(() => true)) waiter.reject(error);
      }
    }
  }

  private async round(leader: Miss): Promise<void> {
    const { store, loads } = this.parts;
    if (this.awaited && this.awaited.lost < MAX_LOST_LEASES) {
      await pause(pollDelayMs(performance.now() - this.awaited.since));
      const askedAt = moment();
      const snapshot = await this.unlessAway(leader, () => store.look(leader));
      if (snapshot && this.servesOrWaits(leader, snapshot, askedAt)) return;
    }

    // The place comes before the lease, so that no other process waits on a load that cannot start.
    if (this.isUrgent) loads.hurry(leader.ticket);
    const leave = leader.batch ? () => undefined : await loads.enter(leader.ticket);
    try {
      const { leaseMs, ttlMs, loadTimeoutMs } = leader.plan;
      // A loader that blocks the event loop cannot renew, and should still be able to fill.
      const keepMs = Math.max(leaseMs, typeof ttlMs === "number" ? ttlMs : loadTimeoutMs);
      const terms = { leaseMs, keepMs, replaces: leader.refreshes ?? this.unfit };
      const askedAt = moment();
      const claim = await this.unlessAway(leader, () => store.claim(leader, terms));
      if (claim?.isMine) return await this.load(leader, claim.lease, leave);
      if (leader.refreshes) return this.take((miss) => miss === leader)[0]?.resolve(undefined);
      if (claim && (this.servesOrWaits(leader, claim, askedAt) || !claim.lease)) return;
      await this.load(leader, undefined, leave);
    } finally {
      leave();
    }
  }

  /** Whether the snapshot serves the leader, or shows a load that is worth waiting for. */
  private servesOrWaits(leader: Miss, { fresh, lease, version }: Snapshot, askedAt: number): boolean {
    if (fresh && suits(fresh, leader.plan)) {
      const served = this.take((miss) => miss.began < askedAt && suits(fresh, miss.plan));
      this.parts.counts.coalesced += served.length;
      for (const waiter of served) waiter.resolve(servedFrom(fresh, "collapsed"));
      return true;
    }
    this.unfit = version;
    if (!lease) return false;
    this.awaited ??= { lease, since: performance.now(), lost: 0 };
    if (this.awaited.lease !== lease) this.awaited.lost++;
    this.awaited.lease = lease;
    leader.batch?.goOnWithout();
    return this.awaited.lost < MAX_LOST_LEASES;
  }

  private async load(leader: Miss, lease: string | undefined, leave: () => void): Promise<void> {
    if (leader.refreshes) this.parts.counts.refreshes++;
    const startedAt = moment();
    let value: unknown;
    let stored: Buffer;
    let lifeMs: number;
    try {
      const isWanted = lease !== undefined || !leader.plan.loadsOnlyToStore;
      if (isWanted) value = await this.renewing(leader, lease, leader.load).finally(leave);
      stored = serialize(value, leader.plan.codec);
      lifeMs = lifeOf(value, leader.plan);
    } catch (error) {
      const askedAt = moment();
      const cutOff = (await this.release(leader, lease)) ? askedAt : startedAt;
      for (const waiter of this.take((miss) => miss.began < cutOff)) waiter.reject(error);
      return;
    }

    const askedAt = moment();
    const entry =
      lease && lifeMs > 0 ? await this.fill(leader, lease, stored, lifeMs, value == null) : undefined;
    const cutOff = lifeMs === 0 && (await this.release(leader, lease)) ? askedAt : startedAt;
    const content = entry ?? parse(stored);
    const isCurrentFor = (miss: Miss) =>
      miss.began < startedAt ||
      (miss.began < cutOff && covers(leader.tags, miss.tags)) ||
      (entry !== undefined && miss.began < askedAt && covers(entry.tags, miss.tags));
    const served = this.take((miss) => isCurrentFor(miss) && fitsCodec(content, miss.plan.codec));
    this.parts.counts.coalesced += served.length - 1;
    for (const { miss, resolve } of served) {
      if (entry) resolve(servedFrom(entry, miss === leader ? "loaded" : "collapsed"));
      else resolve({ value: content, outcome: "bypass", ttlMs: 0 });
    }
  }

  private async renewing<Value>(leader: Miss, lease: string | undefined, work: () => Promise<Value>) {
    if (!lease) return work();
    const { leaseMs } = leader.plan;
    const renew = () => this.parts.store.renew(leader, lease, leaseMs).catch((error) => this.report(error));
    const timer = setInterval(renew, leaseMs / 3);
    this.held = { leader, lease };
    return work().finally(() => {
      clearInterval(timer);
      this.held = undefined;
    });
  }

  private async fill(
    leader: Miss,
    lease: string,
    stored: Buffer,
    lifeMs: number,
    isAbsent: boolean,
  ): Promise<Entry | undefined> {
    const { staleIfErrorMs } = leader.plan;
    try {
      return await this.parts.store.fill(leader, lease, stored, lifeMs, isAbsent ? 0 : staleIfErrorMs);
    } catch (error) {
      this.report(error);
      // A full server refuses the value but takes the release, which spares the others their wait.
      void this.release(leader, lease);
      return undefined;
    }
  }

  private async release(leader: Miss, lease: string | undefined): Promise<boolean | undefined> {
    if (lease) return this.parts.store.release(leader, lease).catch((error) => this.report(error));
  }

  private async unlessAway<Answer>(leader: Miss, ask: () => Promise<Answer>): Promise<Answer | undefined> {
    try {
      return leader.isCutOff ? undefined : await ask();
    } catch (error) {
      if (!isRedisOutage(error)) throw error;
      // A server that only refuses writes still answers reads, and at once.
      leader.isCutOff = !hasCode(error, "REDIS_FULL", "REDIS_READ_ONLY");
      return undefined;
    }
  }

  /** An outage is not reported: it would be once per read, and shows in `bypasses`. */
  private report(error: unknown): undefined {
    if (!isRedisOutage(error) && !hasCode(error, "CLOSED")) this.parts.onError(error);
  }

  /** Removes the waiters that are about to be answered, the leader always among them. */
  private take(isServed: (miss: Miss) => boolean): Waiter[] {
    const served: Waiter[] = [];
    const left: Waiter[] = [];
    for (const waiter of this.waiters) (isServed(waiter.miss) ? served : left).push(waiter);
    this.waiters = left;
    this.awaited = undefined;
    if (left.length === 0) this.onEnd();
    return served;
  }
}
