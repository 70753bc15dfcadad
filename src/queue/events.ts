import {
  checkSubscribeOptions,
  oncePerEntry,
  type Streams,
  type SubscribeOptions,
  type Subscription,
} from "../redis/stream/index.js";
import { invalidInput } from "../support/errors.js";
import { warnOnce } from "../support/warnings.js";
import type { QueueContext } from "./context.js";
import type { QueueKeys } from "./store/keys.js";

export const EVENT_TYPES = ["added", "active", "progress", "completed", "failed", "dead"] as const;

export interface QueueEvent {
  /** Pass it as `after` to go on from here. */
  id: string;
  /** `failed` is one attempt. `dead` follows it when no other will. */
  type: (typeof EVENT_TYPES)[number];
  jobId: string;
  /** On the `dead` of a job that was cancelled. */
  cancelled?: true;
}

const toEvent = oncePerEntry(({ id, json }): QueueEvent => ({ id, ...JSON.parse(json) }));

/** What happens to one queue's jobs, in any process. They are recorded once `keepEvents` is set. */
export class QueueEvents {
  /** @internal */
  constructor(
    private readonly parts: { context: QueueContext; streams(): Streams },
    private readonly keys: QueueKeys,
  ) {}

  /** Each event comes once and in order. Where some were missed for good, `onReset` is called. */
  async subscribe(
    onEvent: (event: QueueEvent) => unknown,
    options: SubscribeOptions = {},
  ): Promise<Subscription> {
    const { keys, parts } = this;
    if (typeof onEvent !== "function") throw invalidInput("onEvent", "must be a function");
    checkSubscribeOptions(options);
    if (!(await parts.context.redis.command("HEXISTS", keys.meta, "keepEvents"))) {
      warnOnce(
        "NO_EVENTS",
        "A queue that was subscribed to records no events. Set its keepEvents with configure.",
      );
    }
    const address = {
      entries: keys.key("events"),
      marks: keys.key("eventMarks"),
      channel: keys.channel("events"),
    };
    return parts.streams().subscribe(address, (entry) => onEvent(toEvent(entry)), options);
  }
}
