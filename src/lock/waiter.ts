import { SECOND_MS } from "../support/checks.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import type { Claim, Standing } from "./claim.js";
import { trustedMs } from "./options.js";

/** Also bounds the delay when the message that admits a waiter is lost. */
const MAX_RENEWAL_GAP_MS = 5 * SECOND_MS;

/** A claim that waits for its turn. It renews its place meanwhile, so that Redis can tell it from a dead one. */
export class Waiter {
  /** The request right before it in the line, if that is this instance's too. */
  aheadRequest: string | undefined;
  private isAdmitted = false;
  private isRenewing = false;
  private wantsRenewal = false;
  /** Why the last renewal failed, if it did. */
  private outage: CorralError | undefined;
  private settle: { resolve(standing: Standing): void; reject(error: unknown): void } | undefined;

  constructor(readonly claim: Claim) {}

  /** Gives `holds`, or `gone` if the place ran out, or `waits` if `waitMs` did. */
  async wait(waitMs: number, signal: AbortSignal | undefined): Promise<Standing> {
    const timeout = setTimeout(() => this.timeOut(), Math.max(Math.ceil(waitMs), 1));
    const renewals = setInterval(() => this.renew(), Math.min(this.claim.leaseMs / 3, MAX_RENEWAL_GAP_MS));
    const abort = () => this.refuse(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      return await new Promise<Standing>((resolve, reject) => {
        this.settle = { resolve, reject };
        // Another instance's message can overtake the reply that said "wait".
        if (this.isAdmitted) this.admit();
        else if (this.wantsRenewal) this.renew();
      });
    } finally {
      this.settle = undefined;
      clearTimeout(timeout);
      clearInterval(renewals);
      signal?.removeEventListener("abort", abort);
    }
  }

  /** It has a permit, under what was left of its lease. After a long wait that is topped up first. */
  admit(): void {
    this.isAdmitted = true;
    const { remainingMs, leaseMs } = this.claim;
    if (remainingMs > 0.95 * trustedMs(leaseMs)) this.settle?.resolve("holds");
    else this.renew();
  }

  refuse(error: unknown): void {
    this.settle?.reject(error);
  }

  /** Also finds out whether it was admitted unawares. */
  renew(): void {
    // The arrival or renewal that is under way may have run before whatever prompts this one.
    this.wantsRenewal = this.isRenewing || !this.settle;
    if (this.wantsRenewal) return;
    this.isRenewing = true;
    this.claim.renew().then(
      (standing) => {
        this.isRenewing = false;
        this.outage = undefined;
        if (standing !== "waits") this.settle?.resolve(standing);
        else if (this.wantsRenewal) this.renew();
      },
      (error) => {
        this.isRenewing = false;
        if (isRedisOutage(error)) this.outage = error;
        else this.refuse(error);
      },
    );
  }

  private timeOut(): void {
    if (this.outage) this.refuse(this.outage);
    else this.settle?.resolve("waits");
  }
}

export function waitTimeout(name: string, waitMs: number): CorralError {
  const when = waitMs === 0 ? "" : ` after ${waitMs} ms`;
  return new CorralError("WAIT_TIMEOUT", `the lock "${name}" had no free permit${when}. Try again later.`);
}
