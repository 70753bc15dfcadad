// A schedule is stored as "timing\nrecord": its timing as JSON, then the job that it adds. With `overlap: false`,
// the note "schedule:<id>" names its latest job.
import { lua, script } from "../../redis/script.js";
import { MAX_CALL_BYTES, MAX_SCHEDULES } from "../limits.js";
import { addJob, roomToAdd } from "./add.js";
import { commit, type Dues } from "./commit.js";
import { findJob, isFinished } from "./jobs.js";
import { ALL_KEYS } from "./keys.js";
import { putNote, readNote } from "./notes.js";
import { readOptions, writeRecord } from "./record.js";
import { openTiedQueue } from "./ties.js";

export type StoredSchedule = [id: string, definition: string, nextRunAt: number];

const timingOf = lua(
  [],
  `
local function timingOf(keys, id) return (redis.call('HGET', keys.schedules, id) or ''):match('^[^\\n]*') end`,
);

/** Copies the earliest run to meta, where every reserve sees it without a command of its own. */
const noteNextRun = lua(
  [],
  `
local function noteNextRun(keys)
  local at = redis.call('ZRANGE', keys.timetable, 0, 0, 'WITHSCORES')[2]
  if at then redis.call('HSET', keys.meta, 'scheduleAt', at) else redis.call('HDEL', keys.meta, 'scheduleAt') end
end`,
);

/** An unchanged timing keeps its next run, so setting a schedule at every start skips and doubles none. */
export const putSchedule = script<
  [id: string, timing: string, record: string, firstRunAt: number],
  [created: 1 | null, nextRunAt: number] | "full"
>(
  `#!lua
  local id, timing, record, firstRunAt = unpack(ARGV)
  local earlier = timingOf(keys, id)
  if earlier == '' and redis.call('HLEN', keys.schedules) >= ${MAX_SCHEDULES} then return 'full' end
  redis.call('HSET', keys.schedules, id, timing .. '\\n' .. record)
  if earlier ~= timing then redis.call('ZADD', keys.timetable, firstRunAt, id) end
  noteNextRun(keys)
  return {earlier == '', tonumber(redis.call('ZSCORE', keys.timetable, id))}
`,
  { keys: ALL_KEYS, uses: [timingOf, noteNextRun] },
);

export const removeSchedule = script<[id: string], [existed: 0 | 1, left: number]>(
  `#!lua flags=allow-oom
  local id = ARGV[1]
  redis.call('ZREM', keys.timetable, id)
  redis.call('HDEL', keys.notes, 'schedule:' .. id)
  noteNextRun(keys)
  return {redis.call('HDEL', keys.schedules, id), redis.call('HLEN', keys.schedules)}
`,
  { keys: ALL_KEYS, uses: [noteNextRun] },
);

/** Those that exist, up to the limit of one reply, and how many of the ids that covers. */
export const readSchedules = script<string[], [found: StoredSchedule[], covered: number]>(
  `#!lua flags=no-writes
  local found, bytes = {}, 0
  for index, id in ipairs(ARGV) do
    local definition = redis.call('HGET', keys.schedules, id)
    if definition then
      found[#found + 1] = {id, definition, tonumber(redis.call('ZSCORE', keys.timetable, id))}
      bytes = bytes + #definition
      if bytes > ${MAX_CALL_BYTES} then return {found, index} end
    end
  end
  return {found, #ARGV}
`,
  { keys: ALL_KEYS },
);

/** The time, some of the schedules that are due, and the earliest run of all. */
export const readDue = script<
  [],
  [now: number, due: [id: string, timing: string, dueAt: string][], earliestAt: number | null]
>(
  `#!lua flags=no-writes
  local found, due = redis.call('ZRANGEBYSCORE', keys.timetable, '-inf', now(), 'WITHSCORES', 'LIMIT', 0, 16), {}
  for i = 1, #found, 2 do due[#due + 1] = {found[i], timingOf(keys, found[i]), found[i + 1]} end
  return {now(), due, tonumber(redis.call('HGET', keys.meta, 'scheduleAt')) or false}
`,
  { keys: ALL_KEYS, uses: [timingOf] },
);

const addScheduledJob = lua(
  [readOptions, writeRecord, readNote, putNote, findJob, isFinished, roomToAdd, addJob],
  `
local function addScheduledJob(queue, id, record, dueAt)
  local mayOverlap = readOptions(record).overlap ~= false
  local lastId = not mayOverlap and readNote(queue, 'schedule:' .. id)
  local last = lastId and findJob(queue, lastId)
  if last and not isFinished(last.state) or roomToAdd(queue) <= 0 then return end
  local added = addJob(queue, writeRecord(record, {scheduleId = id, scheduledAt = dueAt, overlap = false}), {})
  if not mayOverlap then putNote(queue, 'schedule:' .. id, added.id) end
end`,
);

/** Adds a due run's job and moves the schedule on, in one step. A full queue misses the run. */
export const fireSchedule = script<
  [channelRoot: string, id: string, timing: string, dueAt: string, nextRunAt: number],
  [dues: Dues]
>(
  `#!lua
  local queue, id, timing, dueAt, nextRunAt = openTiedQueue(keys, ARGV[1]), unpack(ARGV, 2)
  -- A and B both read the 9:00 run as due; A fires it and moves it to 10:00; B arrives here with 9:00.
  if redis.call('ZSCORE', keys.timetable, id) == dueAt and timingOf(keys, id) == timing then
    addScheduledJob(queue, id, redis.call('HGET', keys.schedules, id):sub(#timing + 2), tonumber(dueAt))
    redis.call('ZADD', keys.timetable, nextRunAt, id)
    noteNextRun(keys)
  end
  return {commit(queue)}
`,
  { keys: ALL_KEYS, uses: [openTiedQueue, timingOf, addScheduledJob, noteNextRun, commit] },
);
