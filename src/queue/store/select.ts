// Which jobs start next, and how many may.
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { MAX_JSON_BYTES } from "../../support/json.js";
import { MAX_CALL_BYTES } from "../limits.js";
import { flush, LAST_CHANCE_SCORE } from "./commit.js";
import { firstInGroup, nextStartOf, touchGroup } from "./groups.js";
import { jobWithRun } from "./jobs.js";
import { readHistory } from "./notes.js";
import { countInMeta, emit, isSpent, setMeta, whole, write } from "./queue-state.js";
import { countStarts, recentStarts, startsLeft } from "./rate.js";
import { toActive } from "./transitions.js";

/** Data and steps at their limits, and a little for the rest. */
const MAX_JOB_BYTES = 2.25 * MAX_JSON_BYTES;
const JOBS_PER_STEP = 128;

/** How many more jobs may be active. */
export const freeSlots = lua(
  [],
  `
local function freeSlots(queue)
  local concurrency = queue.meta.concurrency
  return concurrency and concurrency - redis.call('ZCARD', queue.keys.active) or math.huge
end`,
);

/** How many jobs the queue's settings let start now, and when time alone will let more. */
export const roomToStart = lua(
  [freeSlots, recentStarts, startsLeft, setMeta],
  `
local function roomToStart(queue)
  local meta = queue.meta
  if meta.paused then return 0 end
  if meta.heldUntil then
    if tonumber(meta.heldUntil) > now() then return 0, tonumber(meta.heldUntil) end
    setMeta(queue, 'heldUntil', nil)
  end
  if not meta.rateLimit then return freeSlots(queue) end
  local rate = cjson.decode(meta.rateLimit)
  local left, reopensAt = startsLeft(recentStarts(meta.starts and cjson.decode(meta.starts), rate), rate)
  return math.min(left, freeSlots(queue)), reopensAt
end`,
);

const popRanked = lua(
  [],
  `
local function popRanked(queue, ids, min, max, count)
  if count <= 0 then return end
  local found = redis.call('ZRANGEBYSCORE', queue.keys.ranked, min, max, 'LIMIT', '0', count)
  if #found > 0 then redis.call('ZREM', queue.keys.ranked, unpack(found)) end
  for _, id in ipairs(found) do ids[#ids + 1] = id end
end`,
);

const popUngrouped = lua(
  [popRanked, whole],
  `
local function popUngrouped(queue, count, request)
  if not request.hasRanked then return redis.call('RPOP', queue.keys.waiting, whole(count)) or {} end
  local ids = {}
  popRanked(queue, ids, '(${LAST_CHANCE_SCORE}', '0', count)
  if #ids < count then
    for _, id in ipairs(redis.call('RPOP', queue.keys.waiting, count - #ids) or {}) do ids[#ids + 1] = id end
  end
  popRanked(queue, ids, '0', '+inf', count - #ids)
  return ids
end`,
);

/** Uses the group's turn. A group whose next job the consumer cannot take keeps it, and is passed over. */
const popFromGroup = lua(
  [firstInGroup, nextStartOf, countInMeta, write],
  `
local function popFromGroup(queue, name, group, request)
  -- The queue's limits may have changed since the group got its turn.
  if nextStartOf(queue, group) ~= 0 then return nil end
  local member, id, isLastChance = firstInGroup(queue, name)
  if not member then group.waiting = 0 return nil end
  if isLastChance then
    if request.lastChances == 0 then request.passedOver = request.passedOver + 1 return nil end
    request.lastChances, request.lastChanceId = request.lastChances - 1, id
  end
  write(queue, 'ZREM', queue.keys.groupLines, member)
  group.turn = countInMeta(queue, 'lastTurn', 1)
  return id
end`,
);

/** Takes up to `count` ids out of their lines, from one round of turns at most. Also gives whether no more are left. */
const chooseNext = lua(
  [popRanked, popUngrouped, popFromGroup, touchGroup, flush, countInMeta, setMeta],
  `
local function chooseNext(queue, count, request)
  local ids, meta = {}, queue.meta
  if request.hasRanked then popRanked(queue, ids, '-inf', ${LAST_CHANCE_SCORE}, math.min(request.lastChances, count)) end
  if #ids > 0 then
    request.lastChances, request.lastChanceId = request.lastChances - #ids, ids[1]
    return ids, false
  end

  local names = {}
  if meta.hasGroups and request.passedOver < ${MAX_ITEMS} then
    flush(queue)
    names = redis.call('ZRANGE', queue.keys.groupTurns, request.passedOver, request.passedOver + count - 1)
  end
  if #names == 0 then
    ids = popUngrouped(queue, count, request)
    return ids, #ids < count
  end

  for _, name in ipairs(names) do
    local group = touchGroup(queue, name)
    -- Jobs without a group take one turn together. An add does not know of turns, so theirs is kept in meta.
    if not request.hasOnlyGroups and (tonumber(meta.ungroupedTurn) or 0) < group.turn then
      local id = popUngrouped(queue, 1, request)[1]
      ids[#ids + 1], request.hasOnlyGroups = id, not id
      if id then setMeta(queue, 'ungroupedTurn', countInMeta(queue, 'lastTurn', 1)) end
    end
    if #ids < count then ids[#ids + 1] = popFromGroup(queue, name, group, request) end
    if #ids == count then break end
  end
  return ids, false
end`,
);

const startJobs = lua(
  [jobWithRun, readHistory, toActive, emit],
  `
local function startJobs(queue, ids, request, started)
  local keys = queue.keys
  local records, runs = redis.call('HMGET', keys.jobs, unpack(ids)), redis.call('HMGET', keys.runs, unpack(ids))
  for i, id in ipairs(ids) do
    local job = jobWithRun(queue, id, runs[i], 'waiting')
    job.record, job.isLoose, job.isStarting = records[i], true, true
    queue.bytes = queue.bytes + #job.record
    if job.mark then job.history, job.attempts, job.extras.logged = readHistory(queue, id), job.attempts + 1, nil
    else job.attempts, job.isFirstRun = '1', true end
    job.holder = request.holder
    toActive(queue, job, request.leaseEnd)
    emit(queue, 'active', job)
    started[#started + 1] = job
  end
end`,
);

/**
 * Leases jobs, and gives them with whether the caller would get no more by asking again. `request` has `count`,
 * `holder`, `leaseEnd`, and `lastChances`: how many of the jobs may be on their last chance.
 */
export const takeJobs = lua(
  [roomToStart, chooseNext, startJobs, isSpent, countStarts, setMeta],
  `
local function takeJobs(queue, request)
  local meta, started = queue.meta, {}
  local wanted, ranOut = math.min(request.count, (roomToStart(queue))), false
  if wanted <= 0 then return started, true end
  request.hasRanked, request.passedOver = redis.call('EXISTS', queue.keys.ranked) == 1, 0
  while not ranOut and #started < wanted do
    -- No job is read that the reply has no room for.
    local fitting = meta.hasLarge and math.floor((${MAX_CALL_BYTES} - queue.bytes) / ${MAX_JOB_BYTES}) or ${JOBS_PER_STEP}
    local ids
    ids, ranOut = chooseNext(queue, math.min(wanted - #started, math.max(fitting, 1)), request)
    if #ids > 0 then startJobs(queue, ids, request, started) end
    if isSpent(queue) then break end
  end
  if meta.rateLimit and #started > 0 then
    local starts = countStarts(meta.starts and cjson.decode(meta.starts), cjson.decode(meta.rateLimit), #started)
    setMeta(queue, 'starts', cjson.encode(starts))
  end
  return started, ranOut or #started == wanted and wanted < request.count
end`,
);
