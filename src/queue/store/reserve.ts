// The scripts of a consumer.
import { lua, script, seldom } from "../../redis/script.js";
import { SLOW_POLL_MS } from "../limits.js";
import { allToCompleted, mayMoveInBulk } from "./bulk.js";
import { commit, type Dues, flush } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { findJob, jobWithRun } from "./jobs.js";
import { WORKING_KEYS } from "./keys.js";
import { whole } from "./queue-state.js";
import { applyReport } from "./report.js";
import { RUN_STATUS, readHolder, readRun, writeFirstRun, writeHolder } from "./run.js";
import { roomToStart, type StartedJobs, takeJobs } from "./select.js";
import { flushAndTrim, sweep, trim } from "./sweep.js";
import { openTiedQueue } from "./ties.js";

/** How long a consumer that found too little may sleep, if no hint comes. */
const sleepMsOf = lua(
  [roomToStart],
  `
local function sleepMsOf(queue)
  local keys, _, reopensAt = queue.keys, roomToStart(queue)
  local wakeAt = math.min(now() + ${SLOW_POLL_MS}, reopensAt or math.huge)
  for _, set in ipairs({keys.delayed, keys.active, queue.meta.hasGroups and keys.groupTimers}) do
    wakeAt = math.min(wakeAt, tonumber(redis.call('ZRANGE', set, '0', '0', 'WITHSCORES')[2]) or wakeAt)
  end
  return wakeAt - now()
end`,
);

/**
 * Redis keeps up to 128 short members in a flat list that each insert walks, which took a third of a reserve's
 * time. One long member turns it into a skip list, and it stays so.
 */
const keepAsSkipList = lua(
  [],
  `
local function keepAsSkipList(set)
  local long = string.rep('-', 65)
  redis.call('ZADD', set, '0', long)
  redis.call('ZREM', set, long)
end`,
);

/** EXISTS counts a key as often as it is named. Named 1, 2 and 4 times, three keys are a bit each of its answer. */
const whichAreEmpty = lua(
  [],
  `
local function whichAreEmpty(first, second, third)
  local sum = redis.call('EXISTS', first, second, second, third, third, third, third)
  return sum % 2 == 0, sum % 4 < 2, sum < 4
end`,
);

/** `applyReports` for the jobs that did not complete in bulk. Those that did have `true` in place of a run. */
const applyEach = lua(
  [applyReport, jobWithRun],
  `
local function applyEach(queue, ids, runs, words)
  local statuses = {}
  for at = 1, #words, 5 do
    for i = #statuses + 1, #statuses + words[at] do
      statuses[i] = runs[i] == true and '${RUN_STATUS.completed}'
        or applyReport(queue, jobWithRun(queue, ids[i], runs[i]), unpack(words, at + 1, at + 4))
    end
  end
  return table.concat(statuses)
end`,
);

/** Takes the three lists of `encodeReports`, and gives the statuses. */
const applyReports = lua(
  [mayMoveInBulk, writeFirstRun, allToCompleted, seldom(applyEach)],
  `
local function applyReports(queue, ids, words, groups)
  local runs = redis.call('HMGET', queue.keys.runs, unpack(ids))
  local last, count, completed, idsAndRuns, completedGroups = 0, 0, {}, {}, groups and {}
  for at = 1, mayMoveInBulk(queue) and #words or 0, 5 do
    local first, holder, kind, result, details = last + 1, words[at + 1], words[at + 2], words[at + 3], words[at + 4]
    last = last + words[at]
    if kind == 'complete' and not details then
      local before = writeFirstRun('${RUN_STATUS.active}', holder, '')
      local after = writeFirstRun('${RUN_STATUS.completed}', holder, result)
      for i = first, last do
        if runs[i] == before then
          count = count + 1
          runs[i], completed[count], idsAndRuns[2 * count - 1], idsAndRuns[2 * count] = true, ids[i], ids[i], after
          if groups then completedGroups[count] = groups[i] end
        end
      end
    end
  end
  if count > 0 then allToCompleted(queue, completed, idsAndRuns, completedGroups) end
  if count < #ids then return seldom().applyEach(queue, ids, runs, words) end
  return string.rep('${RUN_STATUS.completed}', count)
end`,
);

/**
 * Applies a consumer's reports, then leases it up to `count` jobs. `reports` comes from `encodeReports`.
 * `sleepMs` is null unless asking again would bring no more.
 */
export const reportAndReserve = script<
  [
    channelRoot: string,
    reports: string,
    count: number,
    secret: string,
    leaseMs: number,
    lastChances: number,
    sleeps: 0 | 1,
  ],
  [
    dues: Dues,
    statuses: string,
    sleepMs?: number | null,
    holder?: string,
    lastChanceId?: string | null,
    ...started: StartedJobs[],
  ]
>(
  `#!lua flags=allow-oom
  local channelRoot, reports, count, secret, leaseMs, lastChances, sleeps = unpack(ARGV)
  local queue = openTiedQueue(keys, channelRoot)

  -- Reports go before the sweep, so a worker that is back from an outage keeps its leases.
  local statuses, reported, words, groups = '', unpack(cjson.decode(reports))
  if #reported > 0 then
    statuses = applyReports(queue, reported, words, groups)
    -- Dropping completed jobs one at a time is four commands of a call's nineteen. So a few may gather, until a call
    -- that starts no job.
    flushAndTrim(queue, true)
  end
  if count == '0' then
    trim(queue, 'completed')
    return {commit(queue), statuses}
  end

  local hasNoActive, hasNoDelayed, hadNoRanked = whichAreEmpty(keys.active, keys.delayed, keys.ranked)
  local isBehind = sweep(queue, hasNoActive, hasNoDelayed)
  flushAndTrim(queue)
  local request = {
    count = tonumber(count), lastChances = tonumber(lastChances), passedOver = 0,
    holder = writeHolder(secret, queue.nowText, leaseMs), leaseEnd = whole(now() + leaseMs),
    -- The sweep comes after that look, and any job that it moved may have gone into ranked.
    hasRanked = not hadNoRanked or next(queue.jobs) and redis.call('EXISTS', keys.ranked) == 1,
  }
  local started, startedCount, ranOut = takeJobs(queue, request)
  flush(queue)
  if startedCount == 0 then trim(queue, 'completed') end
  if startedCount >= 16 then keepAsSkipList(keys.active) end

  local sleepMs = false
  if ranOut then
    -- What this caller could not take, no other can, but for a job on its last chance.
    if request.lastChances > 0 then queue.hasWork = false end
    queue.callerSleeps = sleeps == '1'
    sleepMs = isBehind and 0 or queue.callerSleeps and sleepMsOf(queue) or ${SLOW_POLL_MS}
  end
  return {commit(queue), statuses, sleepMs, request.holder, request.lastChanceId or false, unpack(started)}
`,
  {
    keys: WORKING_KEYS,
    uses: [
      openTiedQueue,
      applyReports,
      flushAndTrim,
      trim,
      whichAreEmpty,
      sweep,
      takeJobs,
      writeHolder,
      whole,
      flush,
      keepAsSkipList,
      sleepMsOf,
      commit,
    ],
  },
);

/** Applies one report, and if asked gives the job as that left it, even if retention drops it at once. */
export const reportOne = script<
  [
    channelRoot: string,
    id: string,
    holder: string,
    kind: string,
    value: string,
    details: string,
    wantsJob: 0 | 1,
  ],
  [dues: Dues, status: string, job: StoredJob | null]
>(
  `#!lua flags=allow-oom
  local queue, id, holder, kind, value, details, wantsJob = openTiedQueue(keys, ARGV[1]), unpack(ARGV, 2)
  local status = applyReport(queue, findJob(queue, id), holder, kind, value, cjson.decode(details))
  flush(queue)
  local job = wantsJob == '1' and describe(queue, id)
  flushAndTrim(queue)
  return {commit(queue), status, job}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, applyReport, findJob, describe, flushAndTrim, commit] },
);

/** One step of a search for the jobs leased under some secrets. */
export const findLeased = script<
  [cursor: string, ...secrets: string[]],
  [cursor: string, leases: [id: string, holder: string][]]
>(
  `#!lua flags=no-writes
  local wanted, leases = {}, {}
  for i = 2, #ARGV do wanted[ARGV[i]] = true end
  local cursor, found = unpack(redis.call('ZSCAN', keys.active, ARGV[1], 'COUNT', 500))
  for i = 1, #found, 2 do
    local holder = readRun(redis.call('HGET', keys.runs, found[i])).holder
    if wanted[readHolder(holder).secret] then leases[#leases + 1] = {found[i], holder} end
  end
  return {cursor, leases}
`,
  { keys: WORKING_KEYS, uses: [readRun, readHolder] },
);

/** Has the job's outcome published for a while, and reads its run. Null if there is no such job. */
export const awaitJob = script<[id: string], string | null>(
  `#!lua flags=allow-oom
  local id = ARGV[1]
  if redis.call('HEXISTS', keys.jobs, id) == 0 then return false end
  -- See tellWaiters for the fraction.
  local earlier = tonumber(redis.call('HGET', keys.meta, 'awaitedUntil'))
  if earlier and earlier % 1 == 0 then redis.call('HSET', keys.meta, 'allAwaitedUntil', whole(earlier)) end
  redis.call('HSET', keys.meta, 'awaitedUntil', whole(now() + ${3 * SLOW_POLL_MS}) .. '.5', 'hasNotes', '1')
  redis.call('HSET', keys.notes, id .. ':awaited', '')
  return redis.call('HGET', keys.runs, id) or ''
`,
  { keys: WORKING_KEYS, uses: [whole] },
);
