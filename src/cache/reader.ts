import { AsyncResource } from "node:async_hooks";
import { hasCode, isRedisOutage } from "../support/errors.js";
import { type CacheResult, type Entry, type Needs, type Served, servedFrom, suits } from "./entry.js";
import { Flight, type FlightParts, type Miss, moment } from "./flight.js";
import { closed } from "./loads.js";
import { LoadBatch } from "./many.js";
import { type AnyReadOptions, type CacheLoader, checkKey, checkTags, withDefaults } from "./options.js";
import { open } from "./values.js";

/** A refresh that failed, or that another process is making, is tried this often within its window. */
const REFRESH_TRIES = 5;

/** Where a missing value comes from. */
type Source = CacheLoader<unknown> | LoadBatch;

/** What a caller gets: the bare value, or a whole result. A hit builds no result that it would throw away. */
export interface View<Answer> {
  ofHit(entry: Entry, needs: Needs): Answer;
  ofServed(served: Served, needs: Needs): Answer;
}

export const AS_VALUE: View<unknown> = {
  ofHit: (entry, { codec }) => open(entry, codec),
  ofServed: ({ value }, { codec }) => open(value, codec),
};

export const AS_RESULT: View<CacheResult<unknown>> = {
  ofHit: (entry, needs) => AS_RESULT.ofServed(servedFrom(entry, "hit"), needs),
  ofServed: ({ value, outcome, ttlMs }, { codec }) => ({ value: open(value, codec), outcome, ttlMs }),
};

/** A read's way: this process's memory, then Redis, then a load. */
export class Reader {
  private readonly flights = new Map<string, Flight>();
  private distrustedUpTo = 0;
  private isClosed = false;

  constructor(private readonly parts: FlightParts) {}

  /** Not async, as each further promise costs a hit a good part of its time. It may throw. */
  read<Answer>(key: string, source: Source, options: AnyReadOptions, view: View<Answer>): Promise<Answer> {
    const { memory } = this.parts.store;
    const began = moment();
    const now = performance.now();
    const entry = memory.get(key);
    if (!entry || entry.isRevoked || entry.freshUntil <= now || !suits(entry, options)) {
      return this.fetch(this.toMiss(key, source, options, began), source, view);
    }
    if (now - entry.confirmedAt < (options.maxStaleMs ?? 0) && entry.confirmedAt > this.distrustedUpTo) {
      return Promise.resolve(view.ofHit(this.hit(key, entry, source, options, now), options));
    }
    return memory.confirm(entry).then(
      (stands) =>
        stands
          ? view.ofHit(this.hit(key, entry, source, options, now), options)
          : this.fetch(this.toMiss(key, source, options, began), source, view),
      (error) => this.loadDespite(error, this.toMiss(key, source, options, began), view),
    );
  }

  /** A read that ends where another would load. */
  async peek(key: string, needs: Needs): Promise<unknown> {
    if (this.isClosed) throw closed();
    const { store, counts } = this.parts;
    const snapshot = await store.look({ key, tags: needs.tags ?? [] }).catch((error) => {
      if (!isRedisOutage(error)) throw error;
    });
    const entry = snapshot?.fresh && suits(snapshot.fresh, needs) ? snapshot.fresh : undefined;
    counts[entry ? "hits" : "misses"]++;
    return entry && open(entry, needs.codec);
  }

  /** Makes even reads with `maxStaleMs` ask again, so that a process sees its own invalidations. */
  distrustMemory(): void {
    this.distrustedUpTo = performance.now();
  }

  close(): void {
    this.isClosed = true;
    this.distrustedUpTo = Number.POSITIVE_INFINITY;
    this.parts.store.memory.clear();
    for (const flight of this.flights.values()) flight.close();
  }

  private hit(key: string, entry: Entry, source: Source, options: AnyReadOptions, now: number): Entry {
    this.parts.counts.hits++;
    const { refreshAheadMs = 0 } = options;
    if (entry.freshUntil - now < refreshAheadMs && now >= entry.nextRefreshAt && !this.flights.has(key)) {
      this.refresh(this.toMiss(key, source, options, moment()), entry, now);
    }
    return entry;
  }

  private refresh(miss: Miss, entry: Entry, now: number): void {
    const { refreshAheadMs, ttlMs, notFoundTtlMs } = miss.plan;
    const lifeMs =
      entry.value == null ? notFoundTtlMs : typeof ttlMs === "number" ? ttlMs : entry.longestLifeMs;
    // A window as long as the entry's life would refresh it without pause.
    const windowMs = refreshAheadMs < lifeMs ? refreshAheadMs : lifeMs / 2;
    if (entry.freshUntil - now > windowMs) {
      entry.nextRefreshAt = entry.freshUntil - windowMs;
      return;
    }
    entry.nextRefreshAt = now + windowMs / REFRESH_TRIES;
    this.join({ ...miss, refreshes: entry.version }).catch((error) => {
      if (!hasCode(error, "CLOSED")) this.parts.onError(error);
    });
  }

  private fetch<Answer>(miss: Miss, source: Source, view: View<Answer>): Promise<Answer> {
    return this.parts.store.look(miss).then(
      ({ fresh }) =>
        fresh && suits(fresh, miss.plan)
          ? view.ofHit(this.hit(miss.key, fresh, source, miss.plan, performance.now()), miss.plan)
          : this.load(miss, view),
      (error) => this.loadDespite(error, miss, view),
    );
  }

  private loadDespite<Answer>(error: unknown, miss: Miss, view: View<Answer>): Promise<Answer> {
    if (!isRedisOutage(error)) throw error;
    miss.isCutOff = true;
    return this.load(miss, view);
  }

  private async load<Answer>(miss: Miss, view: View<Answer>): Promise<Answer> {
    const { counts } = this.parts;
    counts.misses++;
    const result = (await this.join(miss).catch((error) => this.staleOr(error, miss))) as Served;
    if (result.outcome === "bypass") counts.bypasses++;
    return view.ofServed(result, miss.plan);
  }

  /** Asks Redis anew: the copy in memory may have been invalidated while the load was failing. */
  private async staleOr(error: unknown, miss: Miss): Promise<Served> {
    const { staleIfErrorMs } = miss.plan;
    if (staleIfErrorMs === 0 || miss.isCutOff || this.isClosed) throw error;
    const snapshot = await this.parts.store.look(miss).catch(() => undefined);
    const entry = snapshot?.entry;
    if (!entry || !suits(entry, miss.plan) || entry.freshUntil + staleIfErrorMs <= performance.now()) {
      throw error;
    }
    if (snapshot.fresh) return servedFrom(entry, "collapsed");
    this.parts.counts.staleServed++;
    return servedFrom(entry, "stale");
  }

  private join(miss: Miss): Promise<Served | undefined> {
    let flight = this.flights.get(miss.key);
    if (!flight) {
      flight = new Flight(this.parts, () => this.flights.delete(miss.key));
      this.flights.set(miss.key, flight);
    }
    return flight.join(miss);
  }

  /** The key and tags are checked here, and not on a hit, where they equal ones that passed before. */
  private toMiss(key: string, source: Source, options: AnyReadOptions, began: number): Miss {
    if (this.isClosed) throw closed();
    checkKey("key", key);
    checkTags(options.tags);
    const { loads } = this.parts;
    const plan = withDefaults(options);
    const isOfMany = source instanceof LoadBatch;
    // A flight runs in the async context of its first read, and this may be a later one.
    const caller = new AsyncResource("CorralCacheRead");
    return {
      key,
      tags: plan.tags,
      plan,
      began,
      load: isOfMany
        ? () => source.load(key)
        : () =>
            caller.runInAsyncScope(() => loads.run(source, plan.loadTimeoutMs, { "corral.cache.key": key })),
      ticket: isOfMany ? source.ticket : loads.ticket(),
      batch: isOfMany ? { goOnWithout: () => source.decided(key) } : undefined,
      isCutOff: false,
      refreshes: undefined,
    };
  }
}
