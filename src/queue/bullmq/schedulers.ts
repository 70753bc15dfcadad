import { checkName } from "../../support/checks.js";
import { fingerprint } from "../../support/idempotency.js";
import { MAX_SCHEDULES } from "../limits.js";
import { noteImported } from "../store/import.js";
import { QueueKeys } from "../store/keys.js";
import type { Move } from "./import.js";
import { translateScheduler } from "./translate.js";

const TOO_MANY = `A queue may have ${MAX_SCHEDULES} schedules. Spread these over several queues.`;

/** BullMQ keeps each scheduler's next run as a job with this id. */
export const nextJobId = (id: string, nextRunAt: number) => `repeat:${id}:${nextRunAt}`;

/** Each keeps its next run. One that the app has set since, or removed after an import, stays as it is. */
export async function moveSchedulers(
  { context, source, queue, isDryRun, report, checkPaused }: Move,
  schedulers: [id: string, nextRunAt: number][],
  timeZone: string | undefined,
): Promise<void> {
  const { redis } = context;
  const keys = new QueueKeys(context, queue.name);
  let room = MAX_SCHEDULES - (await redis.command<number>("HLEN", keys.key("schedules")));
  for (const [id, nextRunAt] of schedulers) {
    const origin = fingerprint([source.root, id]);
    const [scheduler, nextJob, wasImported, isSet] = await Promise.all([
      source.fields(`repeat:${id}`),
      source.fields(nextJobId(id, nextRunAt)),
      redis.command<number>("SISMEMBER", keys.key("imported"), origin),
      redis.command<number>("HEXISTS", keys.key("schedules"), id),
      checkPaused(),
    ]);
    if (wasImported || isSet) report.movedBefore++;
    else {
      const schedule = report.unlessRefused(id, () => {
        checkName("id", id);
        if (room <= 0) throw new Error(TOO_MANY);
        return translateScheduler(scheduler, nextJob, timeZone);
      });
      if (!schedule) continue;
      if (!isDryRun) await queue.schedules.setFrom(nextRunAt, id, schedule.definition);
      room--;
      report.move("schedules", schedule.changes);
    }
    if (!isDryRun) await redis.run(noteImported, [keys.key("imported")], [origin]);
  }
}
