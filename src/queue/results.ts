import type { ModuleContext } from "../redis/context.js";
import { Wakeup } from "../redis/wakeup.js";
import { SECOND_MS } from "../support/checks.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import { awaitJob } from "./admin-scripts.js";
import type { QueueKeys } from "./keys.js";
import { noSuchJob } from "./leases.js";
import { RETRY_MS, SLOW_POLL_MS } from "./limits.js";
import { decodeRun, option } from "./records.js";

export interface WaitForResultOptions {
  /** How long to wait: 30,000 by default, a day at most. The job carries on regardless. */
  timeoutMs?: number;
  /** Ends the wait, which rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** Lets producers await outcomes. The message carries the outcome, as retention may drop the job at once. */
export class Results {
  private readonly waits = new Set<(error: unknown) => void>();

  constructor(private readonly context: ModuleContext) {}

  async wait<Result>(keys: QueueKeys, id: string, options: WaitForResultOptions): Promise<Result> {
    const timeoutMs = option("timeoutMs", options.timeoutMs, 30 * SECOND_MS);
    const { signal } = options;
    signal?.throwIfAborted();
    let cleanUp: () => void;
    return new Promise<Result>((resolve, reject) => {
      const hear = (run: string) => {
        const { state, result, error } = decodeRun(run);
        if (state === "completed") resolve(result);
        if (state === "dead")
          reject(new CorralError("JOB_FAILED", `job ${id} is dead: ${error}`, { id, error }));
      };
      let wasSeen = false;
      let isMissing = false;
      const look = async () => {
        try {
          const run = await this.context.redis.runBatched(awaitJob, keys.working, [id]);
          if (run === null && (isMissing || !wasSeen)) return reject(noSuchJob());
          // If it has only just gone, its outcome may still be on the way.
          isMissing = run === null;
          wasSeen = true;
          if (run) hear(run);
          wakeup.wakeIn(isMissing ? RETRY_MS : SLOW_POLL_MS);
        } catch (error) {
          if (wasSeen && isRedisOutage(error)) wakeup.wakeIn(RETRY_MS);
          else reject(error);
        }
      };
      const wakeup = new Wakeup(this.context, keys.outcomeChannel + id, (run) =>
        run ? hear(run) : void look(),
      );
      const late = () =>
        reject(new CorralError("WAIT_TIMEOUT", `job ${id} did not finish in ${timeoutMs} ms.`));
      const timer = setTimeout(late, timeoutMs);
      const abort = () => reject(signal?.reason);
      signal?.addEventListener("abort", abort);
      this.waits.add(reject);
      cleanUp = () => {
        wakeup.stop();
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        this.waits.delete(reject);
      };
      void look();
    }).finally(() => cleanUp());
  }

  close(): void {
    for (const reject of this.waits) reject(new CorralError("CLOSED", "the toolkit closed during the wait."));
  }
}
