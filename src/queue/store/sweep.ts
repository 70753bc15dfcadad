// What time alone brings about: leases lapse, delayed jobs come due, and finished ones are dropped.
import { lua, seldom } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { DEFAULTS } from "../limits.js";
import { flush } from "./commit.js";
import { sweepGroups } from "./groups.js";
import { findJob, optionsOf, saveRun } from "./jobs.js";
import { addFailure, eraseNotes } from "./notes.js";
import { countInMeta, emit, isSpent, whole } from "./queue-state.js";
import { mayHaveKeyOrChildren } from "./record.js";
import { RUN_STATUS } from "./run.js";
import { toDead, toRemoved, toWaiting } from "./transitions.js";

/** A busy worker may leave one completed job too many for each 64 that are kept, and 15 at most. */
const KEPT_PER_SURPLUS = 64;
const MAX_SURPLUS = 15;

/** Records a failed attempt, and gives whether the job has another. */
export const countFailure = lua(
  [addFailure, countInMeta, emit, optionsOf],
  `
local function countFailure(queue, job, errorJson, stackJson)
  job.outcome = errorJson
  addFailure(queue, job, errorJson, stackJson)
  countInMeta(queue, 'failedTotal', 1)
  emit(queue, 'failed', job)
  return tonumber(job.attempts) < optionsOf(queue, job).maxAttempts
end`,
);

const lapse = lua(
  [countFailure, toDead, toWaiting, saveRun],
  `
local function lapse(queue, job)
  local errorJson = '"The lease ran out: its worker died, stalled or could not reach Redis."'
  if job.extras.cancelled or not countFailure(queue, job, errorJson) then
    return toDead(queue, job, errorJson, '${RUN_STATUS.lapsedForGood}')
  end
  saveRun(queue, job, '${RUN_STATUS.lapsed}')
  toWaiting(queue, job, {atFront = true})
end`,
);

/** `findJob`, with the job's lease lapsed if its time has passed. */
export const findCurrentJob = lua(
  [findJob, lapse],
  `
local function findCurrentJob(queue, id)
  local job = findJob(queue, id)
  if job and job.state == 'active' and tonumber(redis.call('ZSCORE', queue.keys.active, id)) <= now() then
    lapse(queue, job)
  end
  return job
end`,
);

const comeDue = lua(
  [toWaiting],
  `\nlocal function comeDue(queue, job, dueAt) toWaiting(queue, job, {since = tonumber(dueAt)}) end`,
);

/** `due` has ids and scores. Gives whether there may be more. */
const handleDue = lua(
  [findJob, lapse, comeDue, isSpent, flush],
  `
local function handleDue(queue, state, due)
  local handle, hasMore = state == 'active' and lapse or comeDue, #due == ${2 * MAX_ITEMS}
  for i = 1, #due, 2 do
    if i > 1 and isSpent(queue) then hasMore = true break end
    handle(queue, findJob(queue, due[i], state), due[i + 1])
  end
  flush(queue)
  return hasMore
end`,
);

const sweepSet = lua(
  [seldom(handleDue)],
  `
local function sweepSet(queue, state)
  local due = redis.call('ZRANGEBYSCORE', queue.keys[state], '-inf', queue.nowText, 'WITHSCORES', 'LIMIT', '0', '${MAX_ITEMS}')
  return #due > 0 and seldom().handleDue(queue, state, due)
end`,
);

/** One bounded step, which passes over a set that is known to be empty. Gives whether there may be more to do. */
export const sweep = lua(
  [sweepSet, seldom(sweepGroups)],
  `
local function sweep(queue, hasNoActive, hasNoDelayed)
  local moreLapsed = not hasNoActive and sweepSet(queue, 'active')
  local moreDue = not hasNoDelayed and sweepSet(queue, 'delayed')
  local moreGroups = queue.meta.hasGroups and seldom().sweepGroups(queue)
  return moreLapsed or moreDue or moreGroups or false
end`,
);

/** Removes those of the finished jobs that a key, a flow or a count knows of. Gives the others, and how many it covered. */
const removeKnown = lua(
  [mayHaveKeyOrChildren, findJob, toRemoved, isSpent],
  `
local function removeKnown(queue, state, ids)
  local meta, others = queue.meta, {}
  local records = not meta.hasLarge and not (state == 'dead' and meta.cancelled) and redis.call('HMGET', queue.keys.jobs, unpack(ids))
  for i, id in ipairs(ids) do
    if records and not queue.jobs[id] and not mayHaveKeyOrChildren(records[i]) then others[#others + 1] = id
    else
      toRemoved(queue, findJob(queue, id, state))
      if isSpent(queue) then return others, i end
    end
  end
  return others, #ids
end`,
);

/** Drops the oldest completed or dead jobs that are past retention. Gives whether more are. */
export const trim = lua(
  [seldom(removeKnown), eraseNotes, flush, whole],
  `
local function trim(queue, state, mayLeaveSurplus)
  local keys, meta, isDead = queue.keys, queue.meta, state == 'dead'
  local keep, keepMs = meta.keepCompleted or ${DEFAULTS.keepCompleted}, meta.keepCompletedMs
  if isDead then keep, keepMs = meta.keepDead or ${DEFAULTS.keepDead}, meta.keepDeadMs end
  local excess = redis.call('ZCARD', keys[state]) - keep
  if mayLeaveSurplus and excess <= ${MAX_SURPLUS} and excess * ${KEPT_PER_SURPLUS} <= tonumber(keep) then excess = 0 end
  if keepMs then excess = math.max(excess, redis.call('ZCOUNT', keys[state], '-inf', whole(now() - keepMs))) end
  if excess <= 0 then return false end

  local lastRank = whole(math.min(excess, ${MAX_ITEMS}) - 1)
  local ids = redis.call('ZRANGE', keys[state], '0', lastRank)
  local covered = #ids
  if meta.hasKeys or meta.hasFlows or isDead and meta.cancelled then
    ids, covered = seldom().removeKnown(queue, state, ids)
    lastRank = whole(covered - 1)
  end
  -- Nothing else knows of the jobs that are left in ids, so they go unread.
  redis.call('ZREMRANGEBYRANK', keys[state], '0', lastRank)
  if #ids > 0 then
    redis.call('HDEL', keys.jobs, unpack(ids))
    redis.call('HDEL', keys.runs, unpack(ids))
    if meta.hasNotes then eraseNotes(queue, ids) end
  end
  flush(queue)
  return excess > covered
end`,
);

/** `flush`, and retention for the states that jobs have just reached. */
export const flushAndTrim = lua(
  [flush, trim],
  `
local function flushAndTrim(queue, mayLeaveSurplus)
  flush(queue)
  if queue.hasNewCompleted then queue.hasNewCompleted = false; trim(queue, 'completed', mayLeaveSurplus) end
  if queue.hasNewDead then queue.hasNewDead = false; trim(queue, 'dead') end
end`,
);
