import { NameIndex } from "../../redis/name-index.js";
import type { QueueContext } from "../context.js";
import type { DueWork } from "../due-timers.js";
import { type QueueKeys, scheduledNamesKey } from "../store/keys.js";
import { fireSchedule, readDue } from "../store/schedules.js";
import { nextRun } from "./timing.js";

/** Keeps one pass short when very many schedules are due. The rest follow at once. */
const MAX_ROUNDS = 8;

/** Adds the jobs of the runs that are due. */
export class Scheduler implements DueWork {
  readonly names: NameIndex;

  constructor(private readonly context: QueueContext) {
    this.names = new NameIndex(context.redis, scheduledNamesKey(context));
  }

  async runDue(keys: QueueKeys): Promise<number | null> {
    const { redis } = this.context;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const [now, due, earliestAt] = await redis.runBatched(readDue, keys.all, []);
      if (due.length === 0) return earliestAt === null ? null : earliestAt - now;
      const fired = due.map(([id, timing, dueAt]) => {
        // Counting from now, not from dueAt, is what turns the runs that were missed into one.
        const nextRunAt = nextRun(JSON.parse(timing), now, Number(dueAt)) ?? Date.UTC(9999, 0);
        return redis.runBatched(fireSchedule, keys.all, [keys.channelRoot, id, timing, dueAt, nextRunAt]);
      });
      await Promise.all(fired);
    }
    return 0;
  }

  unlist(keys: QueueKeys): Promise<void> {
    return this.names.removeUnless(keys.name, () =>
      this.context.redis.command("EXISTS", keys.key("schedules")),
    );
  }
}
