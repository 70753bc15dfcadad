import { Cron } from "croner";
import { checkName, checkTimeZone } from "../../support/checks.js";
import { invalidInput } from "../../support/errors.js";
import { checkRange } from "../options.js";

/** As it is stored. An earlier release cannot read the pattern of an interval, and so never fires it wrongly. */
export type ScheduleTiming = [cron: string, timeZone: string, everyMs?: number];

export function checkScheduleTiming(given: { cron?: string; timeZone?: string; everyMs?: number | null }) {
  const { cron, timeZone = "UTC", everyMs = null } = given;
  checkTimeZone("timeZone", checkName("timeZone", timeZone));
  if (everyMs !== null) {
    if (cron) throw invalidInput("everyMs", "cannot be given with cron");
    return [`every ${checkRange("everyMs", everyMs)} ms`, "UTC", everyMs] as ScheduleTiming;
  }
  if (cron === undefined) throw invalidInput("cron", "or everyMs must be given");
  const timing: ScheduleTiming = [checkName("cron", cron), timeZone];
  firstRun(timing, Date.now());
  return timing;
}

/** An interval keeps in step with `lastDueAt`, so that late runs do not make it drift. */
export function nextRun([cron, timezone, everyMs]: ScheduleTiming, afterMs: number, lastDueAt = afterMs) {
  if (everyMs) return afterMs + everyMs - ((afterMs - lastDueAt) % everyMs);
  return new Cron(cron, { timezone, mode: "5-or-6-parts" }).nextRun(new Date(afterMs))?.getTime();
}

export function firstRun(timing: ScheduleTiming, now: number): number {
  // croner would read text with a colon as one date.
  let reason = "it is a date or a time";
  try {
    if (!timing[0].includes(":")) {
      const at = nextRun(timing, now);
      if (at !== undefined) return at;
      reason = "no date matches it";
    }
  } catch (error) {
    reason = (error as Error).message.replace(/^CronPattern: |\.$/g, "");
    // croner's own words would offer a seventh field, which is turned off.
    if (reason.includes(" parts")) reason = "it needs five fields, or six with seconds first";
  }
  throw invalidInput("cron", `must be a pattern such as "0 9 * * MON" (${reason})`);
}
