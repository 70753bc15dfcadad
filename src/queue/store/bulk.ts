// The three transitions of a job that is added, runs once and completes, for many jobs at a time. They do what
// those in transitions.ts would, at half the cost: no job gets a table, and Redis is written at once.
import { lua } from "../../redis/script.js";
import { countInMeta, LARGE_BYTES, setMeta, whole } from "./queue-state.js";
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
  local run, leaseEnd, runs, leases = writeFirstRun('${RUN_STATUS.active}', request.holder, ''), request.leaseEnd, {}, {}
  for i = 1, #ids do
    runs[2 * i - 1], runs[2 * i] = ids[i], run
    leases[2 * i - 1], leases[2 * i] = leaseEnd, ids[i]
  end
  redis.call('HSET', queue.keys.runs, unpack(runs))
  redis.call('ZADD', queue.keys.active, unpack(leases))
  if queue.ties then queue.ties.followStarted(queue, ids, records, request.groupOf) end
end`,
);

/** For jobs on a first attempt that has left nothing else. It must come before any other change to a job. */
export const allToCompleted = lua(
  [writeFirstRun, countInMeta, whole],
  `
local function allToCompleted(queue, ids, holders, results)
  local keys, time, runs, finished, run = queue.keys, whole(now()), {}, {}, nil
  for i = 1, #ids do
    if holders[i] ~= holders[i - 1] or results[i] ~= results[i - 1] then
      run = writeFirstRun('${RUN_STATUS.completed}', holders[i], results[i])
    end
    runs[2 * i - 1], runs[2 * i] = ids[i], run
    finished[2 * i - 1], finished[2 * i] = time, ids[i]
  end
  redis.call('HSET', keys.runs, unpack(runs))
  redis.call('ZREM', keys.active, unpack(ids))
  redis.call('ZADD', keys.completed, unpack(finished))
  countInMeta(queue, 'completedTotal', #ids)
  queue.mayKeepTooMany = {completed = true}
  if queue.meta.concurrency then queue.hasWork = true end
  if queue.ties then queue.ties.followCompleted(queue, ids, results) end
end`,
);
