// The scripts of a consumer.
import { lua, script, seldom } from "../../redis/script.js";
import { SLOW_POLL_MS } from "../limits.js";
import { allToCompleted, mayMoveInBulk } from "./bulk.js";
import { commit, type Dues, flush } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { findJob, jobWithRun } from "./jobs.js";
import { WORKING_KEYS } from "./keys.js";
import type { StoredHistory } from "./notes.js";
import { whole } from "./queue-state.js";
import { applyReport } from "./report.js";
import { RUN_STATUS, readHolder, readRun, writeFirstRun, writeHolder } from "./run.js";
import { roomToStart, takeJobs } from "./select.js";
import { flushAndTrim, sweep } from "./sweep.js";
import { openTiedQueue } from "./ties.js";

/** A job that has run before brings its run and its history. */
export type EarlierRun = [run: string, history: StoredHistory | null];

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

/** `words` has the holder, kind, value and details of each report. Gives the statuses. */
const applyReports = lua(
  [mayMoveInBulk, writeFirstRun, allToCompleted, seldom(applyReport), seldom(jobWithRun)],
  `
local function applyReports(queue, ids, words)
  local runs, statuses = redis.call('HMGET', queue.keys.runs, unpack(ids)), {}
  local count, completed, holders, results, lastHolder, firstRun = 0, {}, {}, {}, nil, nil
  for i = 1, mayMoveInBulk(queue) and #ids or 0 do
    local holder = words[4 * i - 3]
    if holder ~= lastHolder then lastHolder, firstRun = holder, writeFirstRun('${RUN_STATUS.active}', holder, '') end
    if runs[i] == firstRun and words[4 * i - 2] == 'complete' and not words[4 * i] then
      count = count + 1
      statuses[i], completed[count], holders[count], results[count] = '${RUN_STATUS.completed}', ids[i], holder, words[4 * i - 1]
    end
  end
  if count > 0 then allToCompleted(queue, completed, holders, results) end
  for i = 1, count < #ids and #ids or 0 do
    statuses[i] = statuses[i] or seldom().applyReport(queue, seldom().jobWithRun(queue, ids[i], runs[i]), unpack(words, 4 * i - 3, 4 * i))
  end
  return table.concat(statuses)
end`,
);

/**
 * Applies a consumer's reports, then leases it up to `count` jobs. `reports` is JSON:
 * `[ids, [holder, kind, value, details, ...]]`. `sleepMs` is null unless asking again would bring no more.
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
    ids?: string[],
    records?: string[],
    earlierRuns?: (EarlierRun | null)[],
  ]
>(
  `#!lua flags=allow-oom
  local queue, count, secret, leaseMs = openTiedQueue(keys, ARGV[1]), tonumber(ARGV[3]), ARGV[4], tonumber(ARGV[5])
  local lastChances, sleeps = tonumber(ARGV[6]), ARGV[7] == '1'

  -- Reports go before the sweep, so a worker that is back from an outage keeps its leases.
  local statuses, reported, words = '', unpack(cjson.decode(ARGV[2]))
  if #reported > 0 then
    statuses = applyReports(queue, reported, words)
    flushAndTrim(queue)
  end
  if count == 0 then return {commit(queue), statuses} end

  local isBehind = sweep(queue)
  flushAndTrim(queue)
  local request = {
    count = count, lastChances = lastChances, holder = writeHolder(secret, leaseMs), leaseEnd = whole(now() + leaseMs),
  }
  local started, ranOut = takeJobs(queue, request)
  flush(queue)
  if #started.ids >= 16 then keepAsSkipList(keys.active) end

  local sleepMs = false
  if ranOut then
    -- What this caller could not take, no other can, but for a job on its last chance.
    if request.lastChances > 0 then queue.hasWork = false end
    queue.callerSleeps, sleepMs = sleeps, isBehind and 0 or sleeps and sleepMsOf(queue) or ${SLOW_POLL_MS}
  end
  return {
    commit(queue), statuses, sleepMs, request.holder, request.lastChanceId or false,
    started.ids, started.records, started.hasEarlierRuns and started.earlierRuns,
  }
`,
  {
    keys: WORKING_KEYS,
    uses: [
      openTiedQueue,
      applyReports,
      flushAndTrim,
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
