import type { BullMQImportOptions, BullMQImportResult } from "../../src/index.js";
import { withCleanUp } from "../clean-up.js";
import { counted, type Outcome } from "../output.js";
import { badSetting, type Settings } from "../settings.js";
import { Stores } from "../stores.js";

const IDS_SHOWN = 20;

export function importQueue(
  settings: Settings,
  name: string,
  options: BullMQImportOptions,
): Promise<Outcome> {
  return withCleanUp(async (cleanUp) => {
    if (!settings.redisUrl && !options.from)
      throw badSetting(
        "REDIS_URL",
        "set it to Corral's server. If BullMQ uses another, name that in --from.",
      );
    const kit = await new Stores(settings, cleanUp, () => undefined).openKit();
    const result = await kit.queues.importFromBullMQ(name, options);
    if (!settings.redisUrl) {
      result.notes.push(
        `REDIS_URL is not set, so the jobs go to the embedded server in ${settings.dataDir}.`,
      );
    }
    return { result, text: describe(result, options.dryRun), failed: result.left.length > 0 };
  });
}

function describe(
  { moved, movedBefore, left, changes, notes }: BullMQImportResult,
  isDryRun = false,
): string {
  const someOf = (ids: string[]) =>
    ids.slice(0, IDS_SHOWN).join(", ") + (ids.length > IDS_SHOWN ? ", … (--json lists them all)" : "");
  return [
    `${isDryRun ? "Dry run, so nothing was written. It would move" : "Moved"} ${moved.waiting} waiting, ` +
      `${moved.delayed} delayed, ${moved.dead} dead and ${counted(moved.schedules, "schedule")}. ` +
      `${movedBefore} had come before.`,
    ...left.map(({ reason, ids }) => `Not moved (${ids.length}): ${reason}\n  ${someOf(ids)}`),
    ...changes.map(({ change, count }) => `Changed (${count}): ${change}`),
    ...notes,
  ].join("\n");
}
