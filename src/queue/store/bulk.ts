// The three transitions of a job that is added, runs once and completes, for many jobs at a time. They do what
// those in transitions.ts would, at half the cost: no job gets a table, and Redis is written at once.
import { lua } from "../../redis/script.js";
import { countInMeta, LARGE_BYTES, setMeta } from "./queue-state.js";
import { RUN_STATUS, writeFirstRun } from "./run.js";

/** Events and waiters hear of each job by itself. */
export const mayMoveInBulk = lua(
  [],
  `
local function mayMoveInBulk(queue)
  local awaitedUntil = queue.meta.awaitedUntil
  return not queue.events and not (awaitedUntil and tonumber(awaitedUntil) >= now())
end`,
);

/** Adds jobs of priority 0 that have no group or key. */
export const allToWaiting = lua(
  [setMeta],
  `
local function allToWaiting(queue, ids, records)
  local fields = {}
  for i = 1, #ids do
    fields[2 * i - 1], fields[2 * i] = ids[i], records[i]
    if #records[i] > ${LARGE_BYTES} then setMeta(queue, 'hasLarge', '1') end
  end
  redis.call('HSET', queue.keys.jobs, unpack(fields))
  redis.call('LPUSH', queue.keys.waiting, unpack(ids))
  queue.hasWork = true
end`,
);

/** For jobs that have no run, and have been taken out of their lines. */
export const allToActive = lua(
  [writeFirstRun],
  `
local function allToActive(queue, ids, records, request)
  local run, leaseEnd = writeFirstRun('${RUN_STATUS.active}', request.holder, ''), request.leaseEnd
  local runs, leases = {ids[1], run}, {leaseEnd, ids[1]}
  for i = 2, #ids do
    local id = ids[i]
    runs[2 * i - 1], runs[2 * i], leases[2 * i - 1], leases[2 * i] = id, run, leaseEnd, id
  end
  redis.call('HSET', queue.keys.runs, unpack(runs))
  redis.call('ZADD', queue.keys.active, unpack(leases))
  if queue.ties then queue.ties.followStarted(queue, ids, records) end
end`,
);

/**
 * For jobs on a first attempt that has left nothing else. It must come before any other change to a job.
 * `idsAndRuns` has each one's id and new run. `groups` has each one's group or '', and is nil if no job has one.
 */
export const allToCompleted = lua(
  [countInMeta],
  `
local function allToCompleted(queue, ids, idsAndRuns, groups)
  local keys, time = queue.keys, queue.nowText
  local finished = {time, ids[1]}
  for i = 2, #ids do finished[2 * i - 1], finished[2 * i] = time, ids[i] end
  redis.call('HSET', keys.runs, unpack(idsAndRuns))
  redis.call('ZREM', keys.active, unpack(ids))
  redis.call('ZADD', keys.completed, unpack(finished))
  countInMeta(queue, 'completedTotal', #ids)
  queue.hasNewCompleted = true
  if queue.meta.concurrency then queue.hasWork = true end
  if queue.ties then queue.ties.followCompleted(queue, ids, idsAndRuns, groups) end
end`,
);
