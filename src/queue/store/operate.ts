// What an operator can do to a job, and the scripts that do it to one.
import { publish } from "../../redis/publish.js";
import { lua, script } from "../../redis/script.js";
import { commit, type Dues, flush } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { hasFatalChild, toAfterChildren } from "./family.js";
import { claimKey, holdersOf } from "./job-keys.js";
import { findJob, isFinished, optionsOf, saveRecord, saveRun } from "./jobs.js";
import { CHANNELS, WORKING_KEYS } from "./keys.js";
import { countInMeta, NEVER } from "./queue-state.js";
import { writeRecord } from "./record.js";
import { RUN_STATUS } from "./run.js";
import { findCurrentJob, flushAndTrim } from "./sweep.js";
import { openTiedQueue } from "./ties.js";
import { toDead, toDueAt, toRemoved, toWaiting } from "./transitions.js";

/** Why nothing was done. */
export type Refusal = "wrongState" | "keyTaken" | "childFailed" | "waitsForOthers";

/** Starts a dead job afresh, with its logs, failures and steps. Gives a refusal, or nil. */
export const retry = lua(
  [optionsOf, holdersOf, claimKey, hasFatalChild, toAfterChildren, countInMeta, saveRun],
  `
local function retry(queue, job)
  if job.state ~= 'dead' then return 'wrongState' end
  local key, extras = optionsOf(queue, job).key, job.extras
  if key and holdersOf(queue, key) then return 'keyTaken' end
  if hasFatalChild(queue, job) then return 'childFailed' end
  if key then claimKey(queue, key, job) end
  if extras.cancelled then countInMeta(queue, 'cancelled', -1) end
  job.attempts, job.holder, job.progress, job.outcome = '0', '', '', ''
  job.extras = {completedChildren = extras.completedChildren, failedChildren = extras.failedChildren}
  saveRun(queue, job, '${RUN_STATUS.released}')
  toAfterChildren(queue, job)
end`,
);

/** A running job stays active until its holder hears of it, or its lease lapses. Gives a refusal, or nil. */
export const cancel = lua(
  [isFinished, saveRun, toDead, publish],
  `
local function cancel(queue, job)
  if job.extras.cancelled then return nil end
  -- A parent that died of one child may have others that are left.
  if isFinished(job.state) and not job.extras.diedOfChild then return 'wrongState' end
  job.extras.cancelled, job.extras.diedOfChild = true, nil
  saveRun(queue, job)
  -- The holder of a lapsed lease may be at work too.
  if job.holder ~= '' then publish(queue.channelRoot .. '${CHANNELS.cancel}', job.id) end
  if job.state ~= 'active' then toDead(queue, job) end
end`,
);

const update = lua(
  [optionsOf, saveRun, saveRecord, writeRecord, toDueAt, toWaiting],
  `
local function update(queue, job, changes, dataJson)
  if job.state == 'active' or job.state == 'completed' or job.state == 'dead' and changes.delayMs then return 'wrongState' end
  if changes.delayMs and tonumber(redis.call('ZSCORE', queue.keys.delayed, job.id)) == ${NEVER} then return 'waitsForOthers' end
  -- The holder of a lapsed lease could otherwise come back, and finish the job at once with the old data.
  if job.status == '${RUN_STATUS.lapsed}' and (dataJson or (changes.delayMs or 0) > 0) then saveRun(queue, job, '${RUN_STATUS.failed}') end
  local isReranked = changes.priority and changes.priority ~= optionsOf(queue, job).priority
  -- It leaves its line while the record still tells where it stands.
  if changes.delayMs and (changes.delayMs > 0 or job.state == 'delayed') then toDueAt(queue, job, now() + changes.delayMs)
  elseif isReranked and job.state == 'waiting' then toWaiting(queue, job) end
  if isReranked or dataJson then
    optionsOf(queue, job)
    saveRecord(queue, job, writeRecord(job.record, {priority = changes.priority}, dataJson))
  end
end`,
);

/** Gives the job as the change left it, even if retention drops it at once. */
const answer = lua(
  [flush, describe, flushAndTrim, commit],
  `
local function answer(queue, id, refusal)
  flush(queue)
  local job = describe(queue, id)
  flushAndTrim(queue)
  return {commit(queue), refusal or false, job}
end`,
);

export type Answer = [dues: Dues, refusal: Refusal | null, job: StoredJob | null];

export const retryJob = script<[channelRoot: string, id: string], Answer>(
  `#!lua
  local queue, id = openTiedQueue(keys, ARGV[1]), ARGV[2]
  local job = findCurrentJob(queue, id)
  return answer(queue, id, job and retry(queue, job))
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, findCurrentJob, retry, answer] },
);

export const cancelJob = script<[channelRoot: string, id: string], Answer>(
  `#!lua flags=allow-oom
  local queue, id = openTiedQueue(keys, ARGV[1]), ARGV[2]
  local job = findCurrentJob(queue, id)
  return answer(queue, id, job and cancel(queue, job))
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, findCurrentJob, cancel, answer] },
);

/** `changes` is JSON with `priority` and `delayMs`. Empty `data` leaves the data as it is. */
export const updateJob = script<[channelRoot: string, id: string, changes: string, data: string], Answer>(
  `#!lua
  local queue, id, changes, dataJson = openTiedQueue(keys, ARGV[1]), ARGV[2], cjson.decode(ARGV[3]), ARGV[4]
  local job = findCurrentJob(queue, id)
  return answer(queue, id, job and update(queue, job, changes, dataJson ~= '' and dataJson or nil))
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, findCurrentJob, update, answer] },
);

export const removeJob = script<[channelRoot: string, id: string], [dues: Dues, existed: 1 | null]>(
  `#!lua flags=allow-oom
  local queue = openTiedQueue(keys, ARGV[1])
  local job = findJob(queue, ARGV[2])
  if job then toRemoved(queue, job) end
  flushAndTrim(queue)
  return {commit(queue), job ~= nil}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, findJob, toRemoved, flushAndTrim, commit] },
);
