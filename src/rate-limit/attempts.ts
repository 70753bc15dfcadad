import { randomUUID } from "node:crypto";
import type { ErrorListener } from "../support/errors.js";
import { type Counters, newRequest } from "./counters.js";
import type { RateLimitAttempt, RateLimitDecision } from "./decision.js";
import { type Try, WaitingLines } from "./waiting-lines.js";

/** How often a waiting attempt looks whether one on another instance has finished. */
const POLL_MS = 50;

/**
 * An attempt is charged before it is checked, or 1,000 parallel guesses would all be checked. It stays open
 * until its outcome is known. So a limit that is used up while attempts are open may yet have room: the next
 * attempt waits for them, and only a failure that leaves none open starts a block.
 * @internal
 */
export class Attempts {
  private readonly lines = new WaitingLines();

  constructor(
    private readonly counters: Counters,
    private readonly onError: ErrorListener,
  ) {}

  async begin(subject: string, timeoutMs: number): Promise<RateLimitAttempt> {
    const id = randomUUID();
    const tryOnce = async (): Promise<Try> => {
      const request = newRequest("attempt", subject, 1, id);
      const decision = await this.counters.submit(request);
      const [open = 0] = request.details ?? [];
      return { decision, retryInMs: decision.allowed || open === 0 ? 0 : POLL_MS };
    };
    const first = await tryOnce();
    const waits = first.retryInMs > 0 && timeoutMs > 0 && !this.lines.isFull;
    const later = waits ? await this.lines.join(subject, { tryOnce, timeoutMs }) : undefined;
    return this.toAttempt(subject, id, later ?? first.decision);
  }

  async finish(subject: string, id: string, succeeded: boolean): Promise<void> {
    await this.counters.submit(newRequest(succeeded ? "succeed" : "fail", subject, 1, id));
    this.lines.wake(subject);
  }

  private toAttempt(subject: string, id: string, decision: RateLimitDecision): RateLimitAttempt {
    let finished = decision.allowed ? undefined : Promise.resolve();
    const finish = async (succeeded: boolean) => {
      if (!decision.fallback) await this.finish(subject, id, succeeded).catch(this.onError);
      else if (succeeded) this.counters.fallback.refund(subject, decision.chargedAt);
    };
    const once = (succeeded: boolean) => () => {
      finished ??= finish(succeeded);
      return finished;
    };
    return { ...decision, id, succeed: once(true), fail: once(false) };
  }
}
