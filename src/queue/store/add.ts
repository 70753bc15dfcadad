// The scripts that add jobs. Each takes the jobs of several calls, and adds each call whole or not at all.
import { firstReply, keepReply, MISMATCH } from "../../redis/idempotency.js";
import { lua, script, seldom } from "../../redis/script.js";
import { MAX_ITEMS, MINUTE_MS } from "../../support/checks.js";
import { MAX_CALL_BYTES } from "../limits.js";
import { allToWaiting } from "./bulk.js";
import { commit, type Dues, flush } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { claimKey, debounce, duplicateOf } from "./job-keys.js";
import { newJob } from "./jobs.js";
import { ADDING_KEYS, WORKING_KEYS } from "./keys.js";
import { dropStrayNotes } from "./notes.js";
import { isSpent, nextId, openQueue, setMeta, whole } from "./queue-state.js";
import { readOptions } from "./record.js";
import { noteTies, openTiedQueue } from "./ties.js";
import { toDueAt } from "./transitions.js";

export const FULL = "full";
export const REPLACES_TOO_MUCH = "replacesTooMuch";

/** How many more jobs `maxLength` allows. */
export const roomToAdd = lua(
  [],
  `
local function roomToAdd(queue)
  local keys, maxLength = queue.keys, queue.meta.maxLength
  if not maxLength then return math.huge end
  return maxLength - redis.call('LLEN', keys.waiting) - redis.call('ZCARD', keys.ranked)
    - redis.call('ZCARD', keys.groupLines) - redis.call('ZCARD', keys.delayed)
end`,
);

/**
 * Whether the caller should write the queue's name in the index, which is in another Cluster slot. That is
 * asked for once a minute, so a write that was missed is made up for.
 */
const shouldRelist = lua(
  [setMeta],
  `
local function shouldRelist(queue)
  if not queue.changedMeta.lastId or (tonumber(queue.meta.relistAt) or 0) > now() then return false end
  setMeta(queue, 'relistAt', now() + ${MINUTE_MS})
  return true
end`,
);

/** Gives the first of the jobs' ids. */
const addInBulk = lua(
  [nextId, whole, setMeta, allToWaiting],
  `
local function addInBulk(queue, records)
  local ids = {nextId(queue)}
  local firstId = queue.meta.lastId
  for i = 2, #records do ids[i] = whole(firstId + i - 1) end
  setMeta(queue, 'lastId', ids[#ids])
  allToWaiting(queue, ids, records)
  return firstId
end`,
);

/** `calls` has a list of delays for each call, whose records follow one another from `words[from]` on. */
const addEachPlain = lua(
  [roomToAdd, newJob, toDueAt],
  `
local function addEachPlain(queue, calls, words, from)
  local room, outcomes = roomToAdd(queue), {}
  for index, delays in ipairs(calls) do
    if #delays > room then outcomes[index] = '${FULL}'
    else
      for i, delayMs in ipairs(delays) do toDueAt(queue, newJob(queue, words[from + i - 1]), now() + delayMs) end
      outcomes[index], room = queue.meta.lastId - #delays + 1, room - #delays
    end
    from = from + #delays
  end
  return outcomes
end`,
);

/**
 * For jobs with no key, group or idempotency key. `calls` is JSON, with a list of delays for each call, and
 * `isOneLine` says that no job has a delay or a priority. A call's jobs get consecutive ids, and its outcome is
 * the first. Where all were added in bulk, the first id of all stands for the outcomes.
 */
export const addPlain = script<
  [channelRoot: string, calls: string, isOneLine: 0 | 1, ...records: string[]],
  [dues: Dues, relist: 1 | null, outcomes: number | (number | typeof FULL)[]]
>(
  `#!lua
  local queue = openQueue(keys, ARGV[1])
  local outcomes = ARGV[3] == '1' and not queue.meta.maxLength and not queue.events and addInBulk(queue, {unpack(ARGV, 4)})
    or seldom().addEachPlain(queue, cjson.decode(ARGV[2]), ARGV, 4)
  local relist = shouldRelist(queue)
  return {commit(queue), relist, outcomes}
`,
  { keys: ADDING_KEYS, uses: [openQueue, addInBulk, seldom(addEachPlain), shouldRelist, commit] },
);

/** An idempotency key, as `addAny` takes it. */
export interface Once {
  /** Where its record stands in KEYS. Its receipt follows. */
  keyIndex: number;
  /** Of the request with the queue object's defaults filled in. */
  fingerprint: string;
  /** Of the request as it was asked, so that it is still known after those defaults have changed. */
  asked: string;
  /** Those defaults as JSON, if the two differ. */
  defaults?: string;
}

export interface Timing {
  delayMs?: number;
  runAt?: number;
  debounceMs?: number;
  maxDebounceMs?: number;
}

export interface AddCall {
  once?: Once;
  items: (Timing & { once?: Once })[];
}

export interface AddOutcome {
  id: string;
  isDuplicate?: true;
  /** It waits for the job that has its key. */
  isFollower?: true;
  /** In a repeat: the queue object's defaults at the first add as JSON, if they were not those of now. */
  defaults?: string;
}

/** The outcomes of the first add with this key, `MISMATCH`, or nil if there was none. */
const earlierOutcomes = lua(
  [firstReply, whole],
  `
local function earlierOutcomes(once, count)
  local record = once and redis.call('GET', once.recordKey)
  if not record then return nil end
  local receipt = cjson.decode(redis.call('GET', once.receiptKey) or '{}')
  local defaults
  if firstReply(record, once.fingerprint, true) == '${MISMATCH}' then
    defaults = receipt.asked == once.asked and receipt.defaults
      or firstReply(record, once.asked, true) ~= '${MISMATCH}' and '{}'
    if not defaults then return '${MISMATCH}' end
  end
  local outcomes = receipt.outcomes or {}
  for i = 1, count do
    outcomes[i] = outcomes[i] or {id = whole(record:sub(1, 16) + i - 1)}
    outcomes[i].defaults = defaults or outcomes[i].defaults
  end
  return outcomes
end`,
);

const rememberOutcomes = lua(
  [keepReply],
  `
local function rememberOutcomes(once, outcomes)
  if not once then return end
  keepReply(once.recordKey, once.fingerprint, outcomes[1].id, true)
  local receipt = {asked = once.defaults and once.asked, defaults = once.defaults}
  for i, outcome in ipairs(outcomes) do
    if outcome.isDuplicate or outcome.isFollower or outcome.id - outcomes[1].id ~= i - 1 then receipt.outcomes = outcomes end
  end
  if next(receipt) then keepReply(once.receiptKey, '', cjson.encode(receipt)) end
end`,
);

/** Adds a job, unless its key has one. */
export const addJob = lua(
  [readOptions, noteTies, duplicateOf, debounce, claimKey, newJob, toDueAt],
  `
local function addJob(queue, record, timing)
  local options = readOptions(record)
  noteTies(queue, options)
  local duplicate = options.key and duplicateOf(queue, options.key, timing)
  if timing.debounceMs then
    local job, isFollower = debounce(queue, options.key, record, timing, duplicate)
    return {id = job.id, isDuplicate = duplicate and true, isFollower = isFollower or nil}
  end
  if duplicate then return {id = duplicate.id, isDuplicate = true} end
  local job = newJob(queue, record)
  job.options = options
  if options.key then claimKey(queue, options.key, job) end
  toDueAt(queue, job, timing.runAt or now() + (timing.delayMs or 0))
  return {id = job.id}
end`,
);

/** How many jobs the items would add, or `MISMATCH`. */
const countNew = lua(
  [earlierOutcomes, readOptions, duplicateOf],
  `
local function countNew(queue, items)
  local count, seenKeys = 0, {}
  for _, item in ipairs(items) do
    local earlier = earlierOutcomes(item.once, 1)
    if earlier == '${MISMATCH}' then return earlier end
    if not earlier and queue.meta.maxLength then
      local key = readOptions(item.record).key
      if not key or not seenKeys[key] and not duplicateOf(queue, key, item) then count = count + 1 end
      if key then seenKeys[key] = true end
    end
  end
  return count
end`,
);

/** A debounced add reads the record that it replaces, however small its own is. */
const replacesTooMuch = lua(
  [readOptions, duplicateOf],
  `
local function replacesTooMuch(queue, items)
  local bytes = 0
  for _, item in ipairs(queue.meta.hasLarge and items or {}) do
    local job = item.debounceMs and duplicateOf(queue, readOptions(item.record).key, item)
    if job and not job.record then bytes = bytes + redis.call('HSTRLEN', queue.keys.jobs, job.id) end
  end
  return bytes > ${MAX_CALL_BYTES}
end`,
);

const addCall = lua(
  [earlierOutcomes, rememberOutcomes, countNew, replacesTooMuch, addJob],
  `
local function addCall(queue, call)
  local outcomes = earlierOutcomes(call.once, #call.items)
  if outcomes then queue.hasRepeat = true return outcomes end
  local count = countNew(queue, call.items)
  if count == '${MISMATCH}' then return count end
  if count > math.max(queue.room, 0) then return '${FULL}' end
  if replacesTooMuch(queue, call.items) then return '${REPLACES_TOO_MUCH}' end
  outcomes, queue.room = {}, queue.room - count
  for i, item in ipairs(call.items) do
    local earlier = earlierOutcomes(item.once, 1)
    outcomes[i] = earlier and earlier[1] or addJob(queue, item.record, item)
    if earlier then queue.hasRepeat = true else rememberOutcomes(item.once, {outcomes[i]}) end
  end
  rememberOutcomes(call.once, outcomes)
  return outcomes
end`,
);

/**
 * For jobs with any options. `calls` is a JSON list of `AddCall`, and `outcomes` has for each a refusal or a
 * list of `AddOutcome`. `duplicates` has as many of the jobs that stood for an add as fit in the reply.
 */
export const addAny = script<
  [channelRoot: string, calls: string, ...records: string[]],
  [dues: Dues, relist: 1 | null, outcomes: string, duplicates: (StoredJob | null)[]]
>(
  `#!lua
  local queue, outcomes, duplicates, recordIndex = openTiedQueue(keys, ARGV[1]), {}, {}, 3
  local function findKeys(once)
    if once then once.recordKey, once.receiptKey = KEYS[once.keyIndex], KEYS[once.keyIndex + 1] end
  end
  queue.room = roomToAdd(queue)
  for index, call in ipairs(cjson.decode(ARGV[2])) do
    findKeys(call.once)
    for _, item in ipairs(call.items) do
      findKeys(item.once)
      item.record, recordIndex = ARGV[recordIndex], recordIndex + 1
    end
    outcomes[index] = addCall(queue, call)
  end

  flush(queue)
  -- Where only an earlier release works on the queue, every keyed job leaves notes. This outpaces them.
  if queue.meta.hasKeys and now() % 8 == 0 then dropStrayNotes(queue, math.min(16 * (#ARGV - 2), ${MAX_ITEMS})) end
  for _, ofCall in ipairs(outcomes) do
    for _, outcome in ipairs(type(ofCall) == 'table' and ofCall or {}) do
      if outcome.isDuplicate and not isSpent(queue) then duplicates[#duplicates + 1] = describe(queue, outcome.id) end
    end
  end
  -- The reply that asked for the queue to be listed may be the one that a repeat's caller never got.
  local relist = shouldRelist(queue) or queue.hasRepeat and queue.meta.relistAt and true or false
  return {commit(queue), relist, cjson.encode(outcomes), duplicates}
`,
  {
    keys: WORKING_KEYS,
    uses: [openTiedQueue, roomToAdd, addCall, flush, dropStrayNotes, isSpent, describe, shouldRelist, commit],
  },
);
