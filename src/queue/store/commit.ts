// Writes what the transitions have decided.
import { publish } from "../../redis/publish.js";
import { lua, seldom } from "../../redis/script.js";
import { appendToStream } from "../../redis/stream/index.js";
import { KEEP_EVENTS_MS, RANGES } from "../limits.js";
import { optionsOf } from "./jobs.js";
import { CHANNELS } from "./keys.js";
import { sendWrites, setMeta, whole, write } from "./queue-state.js";
import { RUN_STATUS, writeRun } from "./run.js";

/** The score in `ranked`, ahead of every priority, of a job on its last chance. */
export const LAST_CHANCE_SCORE = -(RANGES.priority[1] + 1);

/** How soon the queue's next scheduled run and its next hand-over are due. Null if it has neither. */
export type Dues = [scheduleInMs: number | null, handOverInMs: number | null] | null;

/** A job whose lease has lapsed and left it one attempt. It may be what killed its worker. */
export const isOnLastChance = lua(
  [],
  `
local function isOnLastChance(job, options)
  return job.status == '${RUN_STATUS.lapsed}' and options.maxAttempts - job.attempts == 1
end`,
);

const joinLine = lua(
  [optionsOf, isOnLastChance, write],
  `
local function joinLine(queue, job, front)
  local keys, options = queue.keys, optionsOf(queue, job)
  if options.group and queue.ties then write(queue, 'ZADD', keys.groupLines, '0', queue.ties.placeInGroup(queue, job))
  elseif isOnLastChance(job, options) then write(queue, 'ZADD', keys.ranked, ${LAST_CHANCE_SCORE}, job.id)
  elseif options.priority ~= 0 then write(queue, 'ZADD', keys.ranked, -options.priority, job.id)
  elseif job.atFront then front[#front + 1] = job.id
  else write(queue, 'LPUSH', keys.waiting, job.id) end
end`,
);

const placeJobs = lua(
  [joinLine, write, writeRun],
  `
local function placeJobs(queue)
  local keys, front = queue.keys, {}
  for _, job in ipairs(queue.changedJobs) do
    local state = job.state
    if state ~= 'removed' then
      if job.hasNewRecord then write(queue, 'HSET', keys.jobs, job.id, job.record); job.hasNewRecord = false end
      if job.hasNewRun then write(queue, 'HSET', keys.runs, job.id, writeRun(job)) end
      if job.isLoose and state == 'waiting' then joinLine(queue, job, front)
      elseif job.isLoose then write(queue, 'ZADD', keys[state], job.score, job.id) end
    end
    job.isChanged, job.isLoose, job.hasNewRun = false, false, false
  end
  if #front > 1 then table.sort(front) end
  for i = #front, 1, -1 do write(queue, 'RPUSH', keys.waiting, front[i]) end
  queue.changedJobs = {}
  if queue.blanks then redis.call('LREM', keys.waiting, -queue.blanks, ''); queue.blanks = nil end
  if queue.leavers then
    for _, id in ipairs(queue.leavers) do redis.call('LREM', keys.waiting, -1, id) end
    queue.leavers = nil
  end
end`,
);

/** Brings Redis's sets up to date. A script calls it before it reads one. */
export const flush = lua(
  [seldom(placeJobs), seldom(sendWrites)],
  `
local function flush(queue)
  if queue.changedJobs[1] then seldom().placeJobs(queue) end
  if queue.ties then queue.ties.saveGroups(queue) end
  if next(queue.writes) then seldom().sendWrites(queue) end
end`,
);

const saveEvents = lua(
  [appendToStream],
  `
local function saveEvents(queue)
  appendToStream({
    entries = queue.keys.events, marks = queue.keys.eventMarks, channel = queue.channelRoot .. '${CHANNELS.events}',
    maxLength = tonumber(queue.meta.keepEvents), keepMs = ${KEEP_EVENTS_MS},
  }, queue.events)
end`,
);

/** Ends a script that writes, and gives the queue's `Dues`. */
export const commit = lua(
  [flush, publish, seldom(saveEvents), setMeta, whole],
  `
local function commit(queue)
  local meta = queue.meta
  flush(queue)
  if queue.events and #queue.events > 0 then seldom().saveEvents(queue) end
  if queue.hasSleepers and (queue.hasWork or queue.hasTimer) then
    setMeta(queue, 'idle', nil)
    publish(queue.channelRoot .. '${CHANNELS.wake}', '')
  end
  if queue.callerSleeps and meta.lastId then setMeta(queue, 'idle', '1') end
  for field in pairs(queue.changedMeta) do
    local value = meta[field]
    if value then redis.call('HSET', queue.keys.meta, field, type(value) == 'number' and whole(value) or value)
    else redis.call('HDEL', queue.keys.meta, field) end
  end
  if not meta.scheduleAt and not meta.handOverAt then return false end
  return {meta.scheduleAt and meta.scheduleAt - now() or false, meta.handOverAt and meta.handOverAt - now() or false}
end`,
);
