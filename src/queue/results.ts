import type { ModuleContext } from "../redis/context.js";
import { Wakeup } from "../redis/wakeup.js";
import { checkOptionNames, SECOND_MS } from "../support/checks.js";
import { CorralError, isRedisOutage } from "../support/errors.js";
import { noSuchJob } from "./errors.js";
import { RETRY_MS, SLOW_POLL_MS } from "./limits.js";
import { option } from "./options.js";
import type { QueueKeys } from "./store/keys.js";
import { awaitJob } from "./store/reserve.js";
import { decodeRun } from "./store/run.js";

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

  get waitCount(): number {
    return this.waits.size;
  }

  async waitForResult<Result>(keys: QueueKeys, id: string, options: WaitForResultOptions): Promise<Result> {
    checkOptionNames(options, ["timeoutMs", "signal"]);
    const timeoutMs = option("timeoutMs", options.timeoutMs, 30 * SECOND_MS);
    const { state, resultJson, error, extras } = decodeRun(
      await this.waitForRun(keys, id, timeoutMs, options.signal),
    );
    if (state === "completed") return JSON.parse(resultJson || "null");
    const facts = extras.cancelled ? { id, error, cancelled: true } : { id, error };
    throw new CorralError("JOB_FAILED", `job ${id} is dead: ${error}`, facts);
  }

  /** Gives the run with which the job finished. */
  waitForRun(
    keys: QueueKeys,
    id: string,
    timeoutMs: number,
    signal: AbortSignal | undefined,
  ): Promise<string> {
    signal?.throwIfAborted();
    let cleanUp: () => void;
    return new Promise<string>((resolve, reject) => {
      const hear = (run: string) => {
        const { state } = decodeRun(run);
        if (state === "completed" || state === "dead") resolve(run);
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
      const wakeup = new Wakeup(this.context, keys.channel("outcome") + id, (run) =>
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
