// What time alone brings about: leases lapse, delayed jobs come due, and finished ones are dropped.
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { DEFAULTS } from "../limits.js";
import { flush } from "./commit.js";
import { sweepGroups } from "./groups.js";
import { findJob, optionsOf, saveRun } from "./jobs.js";
import { addFailure, erase } from "./notes.js";
import { countInMeta, emit, isSpent, whole } from "./queue-state.js";
import { MARK } from "./run.js";
import { toDead, toRemoved, toWaiting } from "./transitions.js";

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
    return toDead(queue, job, errorJson, '${MARK.lapsedForGood}')
  end
  saveRun(queue, job, '${MARK.lapsed}')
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

const sweepSet = lua(
  [findJob, isSpent, flush],
  `
local function sweepSet(queue, state, time, handle)
  local due = redis.call('ZRANGEBYSCORE', queue.keys[state], '-inf', time, 'WITHSCORES', 'LIMIT', '0', '${MAX_ITEMS}')
  if #due == 0 then return false end
  local hasMore = #due == ${2 * MAX_ITEMS}
  for i = 1, #due, 2 do
    if i > 1 and isSpent(queue) then hasMore = true break end
    handle(queue, findJob(queue, due[i], state), due[i + 1])
  end
  flush(queue)
  return hasMore
end`,
);

/** One bounded step. Gives whether there may be more to do. */
export const sweep = lua(
  [sweepSet, lapse, comeDue, sweepGroups, whole],
  `
local function sweep(queue)
  local time = whole(now())
  local moreLapsed = sweepSet(queue, 'active', time, lapse)
  local moreDue = sweepSet(queue, 'delayed', time, comeDue)
  local moreGroups = queue.meta.hasGroups and sweepGroups(queue)
  return moreLapsed or moreDue or moreGroups or false
end`,
);

/** Drops the oldest completed or dead jobs that are past retention. Gives whether more are. */
export const trim = lua(
  [findJob, toRemoved, erase, isSpent, flush, whole],
  `
local function trim(queue, state)
  local meta, set, isDead = queue.meta, queue.keys[state], state == 'dead'
  local keep, keepMs = meta.keepCompleted or ${DEFAULTS.keepCompleted}, meta.keepCompletedMs
  if isDead then keep, keepMs = meta.keepDead or ${DEFAULTS.keepDead}, meta.keepDeadMs end
  local excess = redis.call('ZCARD', set) - keep
  if keepMs then excess = math.max(excess, redis.call('ZCOUNT', set, '-inf', whole(now() - keepMs))) end
  if excess <= 0 then return false end

  local last = whole(math.min(excess, ${MAX_ITEMS}) - 1)
  local ids = redis.call('ZRANGE', set, '0', last)
  if meta.hasKeys or meta.hasFlows or isDead and meta.cancelled then
    for _, id in ipairs(ids) do
      toRemoved(queue, findJob(queue, id, state))
      excess = excess - 1
      if isSpent(queue) then break end
    end
  else
    -- Nothing else knows of these jobs, so they go unread.
    redis.call('ZREMRANGEBYRANK', set, '0', last)
    for _, id in ipairs(ids) do erase(queue, id) end
    excess = excess - #ids
  end
  flush(queue)
  return excess > 0
end`,
);

/** `flush`, and retention for the states that jobs have just reached. */
export const flushAndTrim = lua(
  [flush, trim],
  `
local function flushAndTrim(queue)
  flush(queue)
  local states = queue.mayKeepTooMany
  if not states then return end
  queue.mayKeepTooMany = nil
  for state in pairs(states) do trim(queue, state) end
end`,
);
