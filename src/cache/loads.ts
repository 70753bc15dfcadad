import { AsyncLocalStorage } from "node:async_hooks";
import type { Attributes } from "@opentelemetry/api";
import { CorralError } from "../support/errors.js";
import { Semaphore } from "../support/semaphore.js";
import { inSpan } from "../support/tracing.js";
import type { CacheCounts } from "./entry.js";
import type { CacheLoader } from "./options.js";

/** A claim on a place. An urgent one has a running loader waiting for it, and so passes the cap. */
export interface Ticket {
  isUrgent: boolean;
  /** Takes it out of the line when it becomes urgent. */
  urgency?: AbortController;
}

/** Runs loaders: a capped number at once, each with a deadline. */
export class Loads {
  private placesTaken = 0;
  private readonly places: Semaphore;
  private readonly running = new Set<(reason: Error) => void>();
  private readonly tracker = new AsyncLocalStorage<(reason: Error) => void>();
  private isClosed = false;

  constructor(
    private readonly maxLoads: number,
    waitMs: number,
    private readonly counts: CacheCounts,
  ) {
    this.places = new Semaphore(maxLoads, { ms: waitMs, late: () => busy(maxLoads, waitMs) });
  }

  get inFlight(): number {
    return this.running.size;
  }

  /** Urgent when the caller is itself a loader: if all places held such loaders, none could end. */
  ticket(): Ticket {
    const caller = this.tracker.getStore();
    return { isUrgent: caller !== undefined && this.running.has(caller) };
  }

  hurry(ticket: Ticket): void {
    ticket.isUrgent = true;
    ticket.urgency?.abort();
  }

  /** Waits for a place, and gives the function that frees it. That may be called more than once. */
  async enter(ticket: Ticket): Promise<() => void> {
    if (this.isClosed) throw closed();
    const hasPermit = !ticket.isUrgent && (await this.takePermit(ticket));
    this.placesTaken++;
    let isFreed = false;
    return () => {
      if (isFreed) return;
      isFreed = true;
      this.placesTaken--;
      if (hasPermit) this.places.release();
    };
  }

  run<Value>(loader: CacheLoader<Value>, timeoutMs: number, attributes: Attributes): Promise<Value> {
    return inSpan("cache load", { attributes }, () => this.runUntil(timeoutMs, loader));
  }

  close(): void {
    this.isClosed = true;
    this.places.refuseWaiting(closed());
    for (const stop of this.running) stop(closed());
  }

  private async runUntil<Value>(timeoutMs: number, loader: CacheLoader<Value>): Promise<Value> {
    if (this.isClosed) throw closed();
    const controller = new AbortController();
    let stop!: (reason: Error) => void;
    const stopped = new Promise<never>((_, reject) => {
      stop = (reason) => {
        reject(reason);
        controller.abort(reason);
      };
    });
    const timer = setTimeout(() => stop(timedOut(timeoutMs)), timeoutMs);
    this.running.add(stop);
    this.counts.loads++;
    try {
      const call = async () => loader({ signal: controller.signal });
      // Tracking slows every promise in the process before Node 24, so it starts only near the cap.
      // The tracked half of the places always makes progress, and that lets the other half through.
      const isTracked = this.placesTaken > this.maxLoads / 2;
      return await Promise.race([stopped, isTracked ? this.tracker.run(stop, call) : call()]);
    } catch (error) {
      this.counts.loadErrors++;
      throw error;
    } finally {
      clearTimeout(timer);
      this.running.delete(stop);
      if (this.running.size === 0) this.tracker.disable();
    }
  }

  /** False if the ticket became urgent first. */
  private takePermit(ticket: Ticket): Promise<boolean> {
    if (this.places.callers >= this.maxLoads) ticket.urgency ??= new AbortController();
    const signal = ticket.urgency?.signal;
    return this.places.acquire(signal).then(
      () => true,
      (error) => {
        if (error !== signal?.reason) throw error;
        return false;
      },
    );
  }
}

function busy(maxLoads: number, waitMs: number): CorralError {
  return new CorralError(
    "BUSY",
    `${maxLoads} loads are running, and this one got no turn in ${waitMs} ms. ` +
      "Try again shortly, or raise the cache's maxLoads.",
  );
}

function timedOut(timeoutMs: number): CorralError {
  return new CorralError(
    "LOAD_TIMEOUT",
    `the loader did not finish in ${timeoutMs} ms. Check its source, or raise loadTimeoutMs.`,
  );
}

export function closed(): CorralError {
  return new CorralError("CLOSED", "the toolkit was closed.");
}
