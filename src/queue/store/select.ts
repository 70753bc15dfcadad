// Which jobs start next, and how many may.
import { lua, seldom } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { MAX_JSON_BYTES } from "../../support/json.js";
import { MAX_CALL_BYTES } from "../limits.js";
import { allToActive, mayMoveInBulk } from "./bulk.js";
import { flush, LAST_CHANCE_SCORE } from "./commit.js";
import { firstInGroup, nextStartOf, nextTurn, readGroups, touchGroup } from "./groups.js";
import { jobWithRun } from "./jobs.js";
import { readHistory, type StoredHistory } from "./notes.js";
import { emit, isSpent, setMeta, whole, write } from "./queue-state.js";
import { countStarts, recentStarts, startsLeft } from "./rate.js";
import { writeRun } from "./run.js";
import { toActive } from "./transitions.js";

/** A job that has run before brings its run and its history. */
export type EarlierRun = [run: string, history: StoredHistory | null];

/** Spaces separate the ids: one text costs less to send and to parse than many. */
export type StartedJobs = [ids: string, records: string[], earlierRuns?: (EarlierRun | null)[]];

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
local function popFromGroup(queue, group, request)
  -- The queue's limits may have changed since the group got its turn.
  if nextStartOf(queue, group) ~= 0 then return nil end
  local member, id, isLastChance = firstInGroup(queue, group.name)
  if not member then group.waiting = 0 return nil end
  if isLastChance then
    if request.lastChances == 0 then request.passedOver = request.passedOver + 1 return nil end
    request.lastChances, request.lastChanceId = request.lastChances - 1, id
  end
  write(queue, 'ZREM', queue.keys.groupLines, member)
  group.turn, queue.groupOfTaken[id] = nextTurn(queue), group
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
    if #ids < count then ids[#ids + 1] = popFromGroup(queue, group, request) end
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

/** `startJobs` for those that cannot all move in bulk. */
const startEach = lua(
  [mayMoveInBulk, allToActive, startJob],
  `
local function startEach(queue, ids, records, runs, request)
  local started, earlierRuns, fresh, freshRecords, isBulk = {}, {}, {}, {}, mayMoveInBulk(queue)
  for i, id in ipairs(ids) do
    local record, count = records[i], #started + 1
    -- An earlier release removes a job and leaves it in its group's line.
    if record then
      started[count], records[count], earlierRuns[count] = id, record, false
      if isBulk and not runs[i] and not queue.jobs[id] then fresh[#fresh + 1], freshRecords[#fresh + 1] = id, record
      else earlierRuns[count] = startJob(queue, id, record, runs[i], request) end
    end
  end
  if #fresh > 0 then allToActive(queue, fresh, freshRecords, request) end
  return {table.concat(started, ' '), {unpack(records, 1, #started)}, earlierRuns}
end`,
);

/** Gives the jobs as `StartedJobs`. */
const startJobs = lua(
  [mayMoveInBulk, allToActive, seldom(startEach)],
  `
local function startJobs(queue, ids, request)
  local keys, known, isBulk, bytes = queue.keys, queue.jobs, mayMoveInBulk(queue), 0
  local records, runs = redis.call('HMGET', keys.jobs, unpack(ids)), redis.call('HMGET', keys.runs, unpack(ids))
  for i = 1, #ids do
    local record = records[i]
    if record then bytes = bytes + #record end
    if not record or runs[i] or known[ids[i]] then isBulk = false end
  end
  queue.bytes = queue.bytes + bytes
  if not isBulk then return seldom().startEach(queue, ids, records, runs, request) end
  allToActive(queue, ids, records, request)
  return {table.concat(ids, ' '), records}
end`,
);

/**
 * Leases jobs. Gives a list of `StartedJobs`, how many they are, and whether the caller would get no more by asking
 * again. `request` has `count`, `holder`, `leaseEnd`, `hasRanked`, `passedOver` at 0, and `lastChances`: how many
 * jobs may be on their last chance.
 */
export const takeJobs = lua(
  [roomToStart, chooseNext, startJobs, isSpent, seldom(countStarts), setMeta],
  `
local function takeJobs(queue, request)
  local meta, started, count = queue.meta, {}, 0
  local wanted = math.min(request.count, (roomToStart(queue)))
  if wanted <= 0 then return started, 0, true end
  local ids, ranOut
  repeat
    -- No job is read that the reply has no room for.
    local fitting = meta.hasLarge and math.max(math.floor((${MAX_CALL_BYTES} - queue.bytes) / ${MAX_JOB_BYTES}), 1)
    ids, ranOut = chooseNext(queue, math.min(wanted - count, fitting or ${JOBS_PER_STEP}), request)
    if #ids > 0 then started[#started + 1] = startJobs(queue, ids, request) end
    count = count + #ids
  until ranOut or count >= wanted or isSpent(queue)
  if meta.rateLimit and count > 0 then
    local starts = seldom().countStarts(meta.starts and cjson.decode(meta.starts), cjson.decode(meta.rateLimit), count)
    setMeta(queue, 'starts', cjson.encode(starts))
  end
  return started, count, ranOut or count == wanted and wanted < request.count
end`,
);
