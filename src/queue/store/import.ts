// Adds jobs that come from another queue with a past. The set `imported` names those that have come, and is
// written by the same script, so an import can be cut off and repeated at any point.
import { lua, script } from "../../redis/script.js";
import { KEEP_IMPORTED_MS } from "../limits.js";
import { roomToAdd } from "./add.js";
import { commit, type Dues } from "./commit.js";
import { claimKey, holdersOf } from "./job-keys.js";
import { newJob, saveRun } from "./jobs.js";
import { ALL_KEYS } from "./keys.js";
import { addFailure, addLogs } from "./notes.js";
import { prefixOf, whole } from "./queue-state.js";
import { readOptions } from "./record.js";
import { RUN_STATUS } from "./run.js";
import { noteTies, openTiedQueue } from "./ties.js";
import { toDead, toDueAt } from "./transitions.js";

export interface Arrival {
  /** Tells it from every other job that was ever imported. */
  origin: string;
  runAt?: number;
  /** Set for a job that arrives dead. */
  diedAt?: number;
  attempts: number;
  /** The latest. Its texts and the lines of `logs` are JSON. */
  failure?: { at: number; message: string; stack?: string };
  logs: string[];
}

export type ArrivalOutcome = "moved" | "movedBefore" | "keyTaken" | "full";

const arrive = lua(
  [noteTies, newJob, saveRun, addFailure, addLogs, claimKey, prefixOf, toDead, toDueAt, whole],
  `
local function arrive(queue, item, record, options)
  noteTies(queue, options)
  local job, failure = newJob(queue, record), item.failure
  job.attempts = whole(item.attempts)
  if failure then
    job.outcome = failure.message
    addFailure(queue, job, failure.message, failure.stack, failure.at)
  end
  if failure or item.attempts > 0 or #item.logs > 0 then saveRun(queue, job, failure and '${RUN_STATUS.failed}') end
  addLogs(queue, job, item.logs)
  if not item.diedAt then
    if options.key then claimKey(queue, options.key, job) end
    return toDueAt(queue, job, item.runAt or 0)
  end
  -- It is listed under its key, which stays free, or with the unfinished job that has it.
  if options.key then redis.call('ZADD', queue.keys.keyed, '0', prefixOf(options.key) .. job.id) end
  toDead(queue, job, failure.message)
  job.score = whole(item.diedAt)
end`,
);

/** `call` is JSON with `items`, `isDryRun`, and the `room` for unfinished and for dead jobs. */
export const importJobs = script<
  [channelRoot: string, call: string, ...records: string[]],
  [dues: Dues, outcomes: ArrivalOutcome[]]
>(
  `#!lua
  local queue, call, outcomes = openTiedQueue(keys, ARGV[1]), cjson.decode(ARGV[2]), {}
  call.room.unfinished = math.min(call.room.unfinished, roomToAdd(queue))
  for i, item in ipairs(call.items) do
    local options, kind = readOptions(ARGV[2 + i]), item.diedAt and 'dead' or 'unfinished'
    if redis.call('SISMEMBER', keys.imported, item.origin) == 1 then outcomes[i] = 'movedBefore'
    elseif not item.diedAt and options.key and holdersOf(queue, options.key) then outcomes[i] = 'keyTaken'
    elseif call.room[kind] <= 0 then outcomes[i] = 'full'
    else outcomes[i], call.room[kind] = 'moved', call.room[kind] - 1 end

    if not call.isDryRun and outcomes[i] ~= 'full' then redis.call('SADD', keys.imported, item.origin) end
    if not call.isDryRun and outcomes[i] == 'moved' then arrive(queue, item, ARGV[2 + i], options) end
  end
  if call.isDryRun then return {false, outcomes} end
  redis.call('PEXPIRE', keys.imported, '${KEEP_IMPORTED_MS}')
  return {commit(queue), outcomes}
`,
  { keys: ALL_KEYS, uses: [openTiedQueue, roomToAdd, readOptions, holdersOf, arrive, commit] },
);

export const noteImported = script<[origin: string], null>(
  `#!lua
  redis.call('SADD', keys.imported, ARGV[1])
  redis.call('PEXPIRE', keys.imported, '${KEEP_IMPORTED_MS}')
`,
  { keys: ["imported"] },
);
