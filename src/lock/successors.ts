import type { Connection } from "../redis/connection.js";
import type { Claim } from "./claim.js";
import type { Waiter } from "./waiter.js";

/**
 * Passes a lock of one permit from a holder straight to the waiter behind it, when both are in this process.
 * That need not wait for Redis: nobody can pass the waiter while its place lasts, and all before it are done.
 */
export class Successors {
  /** By the request that each stands right behind. */
  private readonly waiters = new Map<string, Waiter>();

  constructor(private readonly redis: Connection) {
    // It may be another server now, which does not know the line.
    redis.on("up", () => this.waiters.clear());
  }

  add(waiter: Waiter, aheadRequest: string): void {
    if (waiter.claim.permits !== 1) return;
    waiter.aheadRequest = aheadRequest;
    this.waiters.set(aheadRequest, waiter);
  }

  remove({ aheadRequest }: Waiter): void {
    if (aheadRequest) this.waiters.delete(aheadRequest);
  }

  /** For a holder whose lease stood until it sent the release that `released` answers. */
  passOn(holder: Claim, released: Promise<boolean>): void {
    const next = this.waiters.size > 0 && this.waiters.get(holder.request);
    if (!next || holder.permits !== 1 || !this.redis.isUp) return;
    next.admit();
    const forgetAll = () => this.waiters.clear();
    released.then((wasKnown) => wasKnown || forgetAll(), forgetAll);
  }
}
