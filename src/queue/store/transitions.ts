// With bulk.ts, the only code that moves a job. Groups, keys and flows hear of each move through `queue.ties`,
// which a queue that has used none of them does not have.
import { publish } from "../../redis/publish.js";
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { isFinished, noteChange, optionsOf, saveRun } from "./jobs.js";
import { CHANNELS } from "./keys.js";
import { erase } from "./notes.js";
import { countInMeta, emit, setMeta, whole, write } from "./queue-state.js";
import { RUN_STATUS, writeRun } from "./run.js";

const IDS_SEARCHED_PER_STEP = 200;

/**
 * The job's index in the list, for `job.listIndex`. It also notes those of the jobs that were added after it, so
 * a run of neighbours costs one search. They hold until the next `flush`.
 */
export const indexInList = lua(
  [],
  `
local function indexInList(queue, id)
  local list, indexes = queue.keys.waiting, queue.listIndexes or {}
  if indexes[id] then return indexes[id] end
  local index = redis.call('LPOS', list, id)
  -- The first search is not counted, or a long line would leave no steps for the neighbours.
  if queue.listIndexes then queue.steps = queue.steps + (index or redis.call('LLEN', list)) / ${IDS_SEARCHED_PER_STEP} end
  queue.listIndexes = indexes
  local first = math.max((index or 0) - ${MAX_ITEMS}, 0)
  for i, each in ipairs(index and redis.call('LRANGE', list, first, index) or {}) do indexes[each] = first + i - 1 end
  return index
end`,
);

/** A list has no quick way to delete. `flush` takes out all blanks in one pass, and searches for each other id. */
const leaveLine = lua(
  [],
  `
local function leaveLine(queue, job)
  local keys = queue.keys
  if queue.ties and queue.ties.leaveGroupLine(queue, job) then return end
  if job.listIndex then
    redis.call('LSET', keys.waiting, job.listIndex, '')
    queue.blanks, job.listIndex = (queue.blanks or 0) + 1, nil
  elseif redis.call('ZREM', keys.ranked, job.id) == 0 then
    queue.leavers = queue.leavers or {}
    queue.leavers[#queue.leavers + 1] = job.id
    queue.steps = queue.steps + redis.call('LLEN', keys.waiting) / ${IDS_SEARCHED_PER_STEP}
  end
end`,
);

const move = lua(
  [leaveLine, noteChange, write],
  `
local function move(queue, job, state, score)
  local from = job.state
  if not job.isLoose then
    if from == 'waiting' then leaveLine(queue, job) else write(queue, 'ZREM', queue.keys[from], job.id) end
    job.isLoose = true
  end
  job.state, job.score = state, score
  noteChange(queue, job)
  if from == 'active' and state ~= 'active' and queue.meta.concurrency then queue.hasWork = true end
  if queue.ties then queue.ties.follow(queue, job, from) end
end`,
);

/** `place` may have `atFront`, and `since` if the job has been due since before now. */
export const toWaiting = lua(
  [move, optionsOf, setMeta, whole, write],
  `
local function toWaiting(queue, job, place)
  if job.state and job.state ~= 'waiting' then
    write(queue, 'HSET', queue.keys.notes, job.id .. ':since', whole(place and place.since or now()))
    setMeta(queue, 'hasNotes', '1')
  end
  optionsOf(queue, job)
  job.atFront, queue.hasWork = place and place.atFront, true
  move(queue, job, 'waiting')
end`,
);

export const toDelayed = lua(
  [move, whole],
  `
local function toDelayed(queue, job, runAt)
  queue.hasTimer = true
  move(queue, job, 'delayed', whole(runAt))
end`,
);

export const toDueAt = lua(
  [toWaiting, toDelayed],
  `
local function toDueAt(queue, job, runAt)
  if runAt > now() then toDelayed(queue, job, runAt) else toWaiting(queue, job) end
end`,
);

/** Starts or renews a lease. `leaseEnd` is text. */
export const toActive = lua(
  [move, saveRun],
  `
local function toActive(queue, job, leaseEnd)
  saveRun(queue, job, '${RUN_STATUS.active}')
  move(queue, job, 'active', leaseEnd)
end`,
);

/**
 * An earlier release's waiter sets `awaitedUntil` to a whole number and names no job, so every outcome is
 * published while one may be there. `awaitJob` adds a fraction, and names its job in a note.
 */
const tellWaiters = lua(
  [publish, writeRun],
  `
local function tellWaiters(queue, job)
  local meta = queue.meta
  local awaitedUntil = tonumber(meta.awaitedUntil)
  if not awaitedUntil or awaitedUntil < now() then return end
  local isNamed = redis.call('HDEL', queue.keys.notes, job.id .. ':awaited') == 1
  if isNamed or awaitedUntil % 1 == 0 or (tonumber(meta.allAwaitedUntil) or 0) > now() then
    publish(queue.channelRoot .. '${CHANNELS.outcome}' .. job.id, job.state == 'removed' and '' or writeRun(job))
  end
end`,
);

const finish = lua(
  [move, saveRun, emit, tellWaiters],
  `
local function finish(queue, job, state, status, outcome)
  job.outcome = outcome
  saveRun(queue, job, status)
  if state == 'dead' then queue.hasNewDead = true else queue.hasNewCompleted = true end
  emit(queue, state, job)
  move(queue, job, state, queue.nowText)
  if queue.meta.awaitedUntil then tellWaiters(queue, job) end
end`,
);

export const toCompleted = lua(
  [finish, countInMeta],
  `
local function toCompleted(queue, job, resultJson)
  countInMeta(queue, 'completedTotal', 1)
  finish(queue, job, 'completed', '${RUN_STATUS.completed}', resultJson)
end`,
);

export const toDead = lua(
  [finish, countInMeta],
  `
local function toDead(queue, job, errorJson, status)
  if job.extras.cancelled then
    errorJson = '"The job was cancelled."'
    countInMeta(queue, 'cancelled', 1)
  end
  finish(queue, job, 'dead', status or '${RUN_STATUS.failedForGood}', errorJson)
end`,
);

export const toRemoved = lua(
  [move, erase, isFinished, countInMeta, tellWaiters],
  `
local function toRemoved(queue, job)
  local from = job.state
  if from == 'dead' and job.extras.cancelled then countInMeta(queue, 'cancelled', -1) end
  move(queue, job, 'removed')
  if not isFinished(from) then tellWaiters(queue, job) end
  erase(queue, job.id)
end`,
);
