// The note "key:<key>" names the unfinished job that has a key: "id", or "id followerId dueAt" when a
// debounced add has queued one more run behind it. The set `keyed` lists every kept job that has a key.
import { lua } from "../../redis/script.js";
import { findJob, isFinished, newJob, optionsOf, saveRecord } from "./jobs.js";
import { putNote, readNote } from "./notes.js";
import { createdAt, NEVER, prefixOf, whole } from "./queue-state.js";
import { writeRecord } from "./record.js";
import { toDelayed, toDueAt } from "./transitions.js";

const readKey = lua(
  [readNote],
  `
local function readKey(queue, key)
  local id, followerId, dueAt = (readNote(queue, 'key:' .. key) or ''):match('^(%d+) ?(%d*) ?(%d*)')
  return id, followerId ~= '' and followerId, tonumber(dueAt)
end`,
);

/** The unfinished job with this key, and its follower. */
export const holdersOf = lua(
  [readKey, findJob, isFinished],
  `
local function holdersOf(queue, key)
  local id, followerId = readKey(queue, key)
  local job = id and findJob(queue, id)
  if job and not isFinished(job.state) then return job, followerId and findJob(queue, followerId) end
end`,
);

export const claimKey = lua(
  [putNote, prefixOf],
  `
local function claimKey(queue, key, job)
  putNote(queue, 'key:' .. key, job.id)
  redis.call('ZADD', queue.keys.keyed, '0', prefixOf(key) .. job.id)
end`,
);

/** The job that an add with this key would stand for, if it would add none. */
export const duplicateOf = lua(
  [holdersOf],
  `
local function duplicateOf(queue, key, timing)
  local first, follower = holdersOf(queue, key)
  local latest = follower or first
  -- A job that has begun has read its data, so a debounced add must not be lost in it.
  if latest and not (timing.debounceMs and latest.status) then return latest end
end`,
);

/** Gives the job that will run with this record's data, and whether it waits for another. */
export const debounce = lua(
  [
    holdersOf,
    claimKey,
    newJob,
    optionsOf,
    saveRecord,
    writeRecord,
    createdAt,
    putNote,
    toDelayed,
    toDueAt,
    whole,
  ],
  `
local function debounce(queue, key, record, timing, duplicate)
  local first, job = holdersOf(queue, key), duplicate or newJob(queue, record)
  if duplicate then
    -- Its place in a line depends on these two.
    local options = optionsOf(queue, job)
    saveRecord(queue, job, writeRecord(record, {priority = options.priority, group = options.group or false}))
  else claimKey(queue, key, job) end

  local dueAt = math.min(now() + timing.debounceMs, createdAt(job.id) + (timing.maxDebounceMs or math.huge))
  local isFollower = first and first ~= job
  if isFollower then
    putNote(queue, 'key:' .. key, first.id .. ' ' .. job.id .. ' ' .. whole(dueAt))
    toDelayed(queue, job, ${NEVER})
  elseif dueAt > now() or job.state ~= 'waiting' then toDueAt(queue, job, dueAt) end
  return job, isFollower
end`,
);

export const followKey = lua(
  [readKey, findJob, isFinished, putNote, prefixOf, toDueAt],
  `
local function followKey(queue, job, from, key)
  if job.state == 'removed' then redis.call('ZREM', queue.keys.keyed, prefixOf(key) .. job.id) end
  if isFinished(from) or not (isFinished(job.state) or job.state == 'removed') then return end
  local id, followerId, dueAt = readKey(queue, key)
  if job.id == followerId then return putNote(queue, 'key:' .. key, id) end
  if job.id ~= id then return end
  local follower = followerId and findJob(queue, followerId)
  if not follower then return redis.call('HDEL', queue.keys.notes, 'key:' .. key) end
  putNote(queue, 'key:' .. key, followerId)
  toDueAt(queue, follower, dueAt)
end`,
);

export const newestWithKey = lua(
  [prefixOf],
  `
local function newestWithKey(queue, key)
  local prefix = prefixOf(key)
  local member = redis.call('ZRANGE', queue.keys.keyed, '(' .. prefix .. ':', '[' .. prefix, 'BYLEX', 'REV', 'LIMIT', '0', '1')[1]
  return member and member:sub(-16)
end`,
);
