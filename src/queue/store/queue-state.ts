// Every script starts with `openQueue`, and hands the table that it gives to each helper. Changes gather
// there, and go to Redis as one command for each key, which is most of the queue's speed.
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { MAX_CALL_BYTES } from "../limits.js";

/** Up to 80 ms of Redis's time. A step is the handling of one job or one group. */
const MAX_WORK_STEPS = 3_000;
/** Even, so that no pair is split, and below the 8,000 values that Lua can unpack. */
const MAX_WORDS = 4_000;

/** A queue that has held a larger record or note hands out its jobs a few at a time. */
export const LARGE_BYTES = Math.floor(MAX_CALL_BYTES / MAX_ITEMS);

/** The due time of a job that waits for other jobs. */
export const NEVER = 99_999_999_999_999;

/** tostring keeps 14 digits, and an id has 16. */
export const whole = lua([], `\nlocal function whole(number) return string.format('%d', number) end`);

export const openQueue = lua(
  [],
  `
local function openQueue(keys, channelRoot)
  local fields, meta = redis.call('HGETALL', keys.meta), {}
  for i = 1, #fields, 2 do meta[fields[i]] = fields[i + 1] end
  return {
    keys = keys, channelRoot = channelRoot, meta = meta, changedMeta = {},
    jobs = {}, changedJobs = {}, writes = {}, events = meta.keepEvents and {},
    bytes = 0, steps = 0,
    -- Sleepers leave no flag on a queue that was never used, as that would make a key for any name.
    hasSleepers = meta.idle or not meta.lastId,
  }
end`,
);

/** Whether the script has done as much as one may. A loop over jobs then stops, and its caller comes again. */
export const isSpent = lua(
  [],
  `
local function isSpent(queue) return queue.bytes > ${MAX_CALL_BYTES} or queue.steps > ${MAX_WORK_STEPS} end`,
);

/** `nil` removes the field. */
export const setMeta = lua(
  [],
  `
local function setMeta(queue, field, value)
  if queue.meta[field] ~= value then queue.meta[field], queue.changedMeta[field] = value, true end
end`,
);

export const countInMeta = lua(
  [setMeta],
  `
local function countInMeta(queue, field, change)
  local count = (queue.meta[field] or 0) + change
  setMeta(queue, field, count > 0 and count or nil)
  return count
end`,
);

/** An id is the time in milliseconds and then a count, so none comes round again after Redis forgets. */
export const nextId = lua(
  [setMeta, whole],
  `
local function nextId(queue)
  local id = math.max(tonumber(queue.meta.lastId) or 0, now() * 1000) + 1
  setMeta(queue, 'lastId', id)
  return whole(id)
end`,
);

export const createdAt = lua([], `\nlocal function createdAt(id) return tonumber(id:sub(1, -4)) end`);

/** Adds one or two words to the command that `sendWrites` will run on `key`. */
export const write = lua(
  [],
  `
local function write(queue, command, key, first, second)
  local byKey = queue.writes[command]
  if not byKey then byKey = {}; queue.writes[command] = byKey end
  local words = byKey[key]
  if not words then byKey[key] = {first, second} return end
  local size = #words
  words[size + 1], words[size + 2] = first, second
end`,
);

/** Removals go first, so that a job can leave a set and join it again. */
export const sendWrites = lua(
  [],
  `
local COMMANDS = {'ZREM', 'HDEL', 'HSET', 'ZADD', 'LPUSH', 'RPUSH'}
local function sendWrites(queue)
  local writes = queue.writes
  for _, command in ipairs(COMMANDS) do
    if writes[command] then
      for key, words in pairs(writes[command]) do
        for first = 1, #words, ${MAX_WORDS} do
          redis.call(command, key, unpack(words, first, math.min(first + ${MAX_WORDS - 1}, #words)))
        end
      end
    end
  end
  queue.writes = {}
end`,
);

export const emit = lua(
  [],
  `
local function emit(queue, eventType, job)
  local events = queue.events
  if not events then return end
  local more = job.extras.cancelled and eventType == 'dead' and ',"cancelled":true' or ''
  events[#events + 1] = '{"type":"' .. eventType .. '","jobId":"' .. job.id .. '"' .. more .. '}'
end`,
);

/** A name as the start of a member of a set that is sorted by text. Its length leads, so none starts another. */
export const prefixOf = lua(
  [],
  `\nlocal function prefixOf(name) return string.format('%04d', #name) .. name end`,
);
