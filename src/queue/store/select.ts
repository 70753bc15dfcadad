// Which jobs start next, and how many may.
import { lua, seldom } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { MAX_JSON_BYTES } from "../../support/json.js";
import { MAX_CALL_BYTES } from "../limits.js";
import { allToActive, mayMoveInBulk } from "./bulk.js";
import { flush, LAST_CHANCE_SCORE } from "./commit.js";
import { firstInGroup, nextStartOf, nextTurn, readGroups, touchGroup } from "./groups.js";
import { jobWithRun } from "./jobs.js";
import { readHistory } from "./notes.js";
import { emit, isSpent, setMeta, whole, write } from "./queue-state.js";
import { countStarts, recentStarts, startsLeft } from "./rate.js";
import { writeRun } from "./run.js";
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

/** How many jobs the queue's rate limit lets start now, and if none, when it will let one. */
const roomInRate = lua(
  [recentStarts, startsLeft],
  `
local function roomInRate(meta)
  local rate = cjson.decode(meta.rateLimit)
  return startsLeft(recentStarts(meta.starts and cjson.decode(meta.starts), rate), rate)
end`,
);

/** How many jobs the queue's settings let start now, and when time alone will let more. */
export const roomToStart = lua(
  [freeSlots, seldom(roomInRate), setMeta],
  `
local function roomToStart(queue)
  local meta = queue.meta
  if meta.paused then return 0 end
  if meta.heldUntil then
    if tonumber(meta.heldUntil) > now() then return 0, tonumber(meta.heldUntil) end
    setMeta(queue, 'heldUntil', nil)
  end
  if not meta.rateLimit then return freeSlots(queue) end
  local left, reopensAt = seldom().roomInRate(meta)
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
  [firstInGroup, nextStartOf, nextTurn, write],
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
  group.turn, request.groupOf[id] = nextTurn(queue), name
  return id
end`,
);

/** Takes up to `count` ids from the groups with these names, and from the jobs that have none. */
const popInTurn = lua(
  [readGroups, touchGroup, popUngrouped, popFromGroup, nextTurn, setMeta],
  `
local function popInTurn(queue, names, count, request)
  local ids = {}
  readGroups(queue, names)
  for _, name in ipairs(names) do
    local group = touchGroup(queue, name)
    -- Jobs without a group take one turn together. An add does not know of turns, so theirs is kept in meta.
    if not request.hasOnlyGroups and (tonumber(queue.meta.ungroupedTurn) or 0) < group.turn then
      local id = popUngrouped(queue, 1, request)[1]
      ids[#ids + 1], request.hasOnlyGroups = id, not id
      if id then setMeta(queue, 'ungroupedTurn', nextTurn(queue)) end
    end
    if #ids < count then ids[#ids + 1] = popFromGroup(queue, name, group, request) end
    if #ids == count then break end
  end
  return ids
end`,
);

/** Takes up to `count` ids out of their lines, from one round of turns at most. Also gives whether no more are left. */
const chooseNext = lua(
  [popRanked, popUngrouped, seldom(popInTurn), flush],
  `
local function chooseNext(queue, count, request)
  if request.hasRanked then
    local ids = {}
    popRanked(queue, ids, '-inf', ${LAST_CHANCE_SCORE}, math.min(request.lastChances, count))
    if #ids > 0 then
      request.lastChances, request.lastChanceId = request.lastChances - #ids, ids[1]
      return ids, false
    end
  end
  if queue.meta.hasGroups and request.passedOver < ${MAX_ITEMS} then
    flush(queue)
    local names = redis.call('ZRANGE', queue.keys.groupTurns, request.passedOver, request.passedOver + count - 1)
    if #names > 0 then return seldom().popInTurn(queue, names, count, request), false end
  end
  local ids = popUngrouped(queue, count, request)
  return ids, #ids < count
end`,
);

/** Gives the job's `EarlierRun`, or false. */
const startJob = lua(
  [jobWithRun, readHistory, toActive, emit, writeRun],
  `
local function startJob(queue, id, record, run, request)
  local job = jobWithRun(queue, id, run, 'waiting')
  local hasRun = job.status ~= nil
  job.record, job.isLoose, job.isStarting = record, true, true
  job.holder, job.attempts, job.extras.logged = request.holder, job.attempts + 1, nil
  toActive(queue, job, request.leaseEnd)
  emit(queue, 'active', job)
  return hasRun and {writeRun(job), readHistory(queue, id)}
end`,
);

const startJobs = lua(
  [mayMoveInBulk, allToActive, seldom(startJob)],
  `
local function startJobs(queue, ids, request, started)
  local keys, count, isBulk, bulkIds, bulkRecords = queue.keys, #started.ids, mayMoveInBulk(queue), {}, {}
  local records, runs = redis.call('HMGET', keys.jobs, unpack(ids)), redis.call('HMGET', keys.runs, unpack(ids))
  local bulkCount, known, bytes = 0, queue.jobs, 0
  for i = 1, #ids do
    local id, record, earlierRun = ids[i], records[i], false
    -- An earlier release removes a job and leaves it in its group's line.
    if record then
      if isBulk and not runs[i] and not known[id] then
        bulkCount = bulkCount + 1
        bulkIds[bulkCount], bulkRecords[bulkCount] = id, record
      else earlierRun, started.hasEarlierRuns = seldom().startJob(queue, id, record, runs[i], request), true end
      count, bytes = count + 1, bytes + #record
      started.ids[count], started.records[count], started.earlierRuns[count] = id, record, earlierRun
    end
  end
  queue.bytes = queue.bytes + bytes
  if bulkCount > 0 then allToActive(queue, bulkIds, bulkRecords, request) end
end`,
);

/**
 * Leases jobs. Gives their `ids`, `records` and `earlierRuns`, and whether the caller would get no more by asking
 * again. `request` has `count`, `holder`, `leaseEnd`, and `lastChances`: how many jobs may be on their last chance.
 */
export const takeJobs = lua(
  [roomToStart, chooseNext, startJobs, isSpent, seldom(countStarts), setMeta],
  `
local function takeJobs(queue, request)
  local meta, started, count = queue.meta, {ids = {}, records = {}, earlierRuns = {}}, 0
  local wanted, ranOut = math.min(request.count, (roomToStart(queue))), false
  if wanted <= 0 then return started, true end
  request.hasRanked, request.passedOver, request.groupOf = redis.call('EXISTS', queue.keys.ranked) == 1, 0, {}
  while not ranOut and count < wanted do
    -- No job is read that the reply has no room for.
    local fitting = meta.hasLarge and math.floor((${MAX_CALL_BYTES} - queue.bytes) / ${MAX_JOB_BYTES}) or ${JOBS_PER_STEP}
    local ids
    ids, ranOut = chooseNext(queue, math.min(wanted - count, math.max(fitting, 1)), request)
    if #ids > 0 then startJobs(queue, ids, request, started) end
    count = count + #ids
    if isSpent(queue) then break end
  end
  if meta.rateLimit and count > 0 then
    local starts = seldom().countStarts(meta.starts and cjson.decode(meta.starts), cjson.decode(meta.rateLimit), count)
    setMeta(queue, 'starts', cjson.encode(starts))
  end
  return started, ranOut or count == wanted and wanted < request.count
end`,
);
