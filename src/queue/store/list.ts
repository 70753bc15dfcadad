// Walks the jobs of one state, a bounded step at a time. A place is the score and the id of the next job, so
// a page is not shifted when the jobs before it leave. The list counts as score 0 of `ranked`, and the
// groups' lines follow all of it.
import { lua, script } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import type { JobState } from "../job.js";
import { commit, type Dues } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { findJob } from "./jobs.js";
import { WORKING_KEYS } from "./keys.js";
import { retry } from "./operate.js";
import { createdAt, isSpent, openQueue, prefixOf, whole } from "./queue-state.js";
import { readOptions } from "./record.js";
import { flushAndTrim } from "./sweep.js";
import { openTiedQueue } from "./ties.js";
import { toRemoved } from "./transitions.js";

const GROUPED_SCORE = 2_000_000;

export const PLACE_FORM = new RegExp(`^(?:-?\\d{1,14} \\d{16}|${GROUPED_SCORE} .+\\d{16})$`, "s");

export interface JobQuery {
  state: JobState;
  name?: string;
  group?: string;
  isDescending?: boolean;
  /** Where to go on. */
  place?: string;
  /** Only jobs that had finished by then, or if unfinished, had been added. */
  until?: number;
}

/** How many members stand before a score and an id. */
const rankIn = lua(
  [],
  `
local function rankIn(set, score, id)
  local low, high = redis.call('ZCOUNT', set, '-inf', '(' .. score), redis.call('ZCOUNT', set, '-inf', score)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if tonumber(redis.call('ZRANGE', set, middle, middle)[1]) < id then low = middle + 1 else high = middle end
  end
  return low
end`,
);

// Each of these three appends to `walk.found`, until that has `walk.size` jobs.

const walkSet = lua(
  [rankIn],
  `
local function walkSet(walk, set, above, upTo)
  local first, last = redis.call('ZCOUNT', set, '-inf', above), redis.call('ZCOUNT', set, '-inf', upTo) - 1
  local wanted, id = walk.size - #walk.found, walk.member and tonumber(walk.member:sub(-16))
  if walk.isDescending then
    if id then last = math.min(last, rankIn(set, walk.score, id + 1) - 1) end
    first = math.max(first, last - wanted + 1)
  else
    if id then first = math.max(first, rankIn(set, walk.score, id)) end
    last = math.min(last, first + wanted - 1)
  end
  if last < first then return end
  local members = redis.call('ZRANGE', set, first, last, 'WITHSCORES')
  for i = 1, #members, 2 do
    local at = walk.isDescending and #members - i or i
    walk.found[#walk.found + 1] = {id = members[at], score = tonumber(members[at + 1])}
  end
end`,
);

const walkList = lua(
  [],
  `
local function walkList(walk, list)
  local wanted, score, step = walk.size - #walk.found, tonumber(walk.score), walk.isDescending and 1 or -1
  if wanted <= 0 or score and score * step < 0 then return end
  local from = walk.isDescending and 0 or redis.call('LLEN', list) - 1
  -- If the job at the place has been taken, so have all that were before it.
  if score == 0 then from = redis.call('LPOS', list, walk.member, 'RANK', step) or walk.isDescending and -1 or from end
  if from < 0 then return end
  local ids = redis.call('LRANGE', list, walk.isDescending and from or math.max(from - wanted + 1, 0),
    walk.isDescending and from + wanted - 1 or from)
  for i = 1, #ids do
    local id = ids[walk.isDescending and i or #ids + 1 - i]
    walk.found[#walk.found + 1] = {id = id, score = 0, listIndex = from + (i - 1) * step}
  end
end`,
);

const walkGroups = lua(
  [prefixOf],
  `
local function walkGroups(walk, lines, group)
  local wanted, isInside = walk.size - #walk.found, tonumber(walk.score) == ${GROUPED_SCORE}
  if wanted <= 0 or walk.isDescending and walk.score and not isInside then return end
  local from, to, order = '-', '+', {'BYLEX'}
  if group then from, to = '[' .. prefixOf(group), '(' .. prefixOf(group) .. ':' end
  if walk.isDescending then from, to, order = to, from, {'BYLEX', 'REV'} end
  if isInside then from = '[' .. walk.member end
  for _, member in ipairs(redis.call('ZRANGE', lines, from, to, 'LIMIT', 0, wanted, unpack(order))) do
    walk.found[#walk.found + 1] = {id = member:sub(-16), score = ${GROUPED_SCORE}, member = member}
  end
end`,
);

const walkState = lua(
  [walkSet, walkList, walkGroups, whole],
  `
local function walkState(queue, query, size)
  local keys, state = queue.keys, query.state
  local walk = {found = {}, size = size, isDescending = query.isDescending}
  if query.place then walk.score, walk.member = query.place:match('^(%S+) (.*)') end
  if state == 'delayed' then walkSet(walk, keys.delayed, whole(now()), '+inf')
  elseif state == 'active' then walkSet(walk, keys.active, '-inf', '+inf')
  elseif state ~= 'waiting' then walkSet(walk, keys[state], '-inf', query['until'] and whole(query['until']) or '+inf')
  elseif query.group then walkGroups(walk, keys.groupLines, query.group)
  elseif query.isDescending then
    walkGroups(walk, keys.groupLines)
    walkSet(walk, keys.ranked, 0, '+inf')
    walkList(walk, keys.waiting)
    walkSet(walk, keys.ranked, '-inf', 0)
  else
    walkSet(walk, keys.ranked, '-inf', 0)
    walkList(walk, keys.waiting)
    walkSet(walk, keys.ranked, 0, '+inf')
    walkGroups(walk, keys.groupLines)
  end
  return walk.found
end`,
);

const matches = lua(
  [readOptions, createdAt],
  `
local function matches(queue, query, id)
  local isFinishedState = query.state == 'completed' or query.state == 'dead'
  if query['until'] and not isFinishedState and createdAt(id) > query['until'] then return false end
  if not query.name and not query.group then return true end
  local record = redis.call('HGET', queue.keys.jobs, id)
  queue.bytes = queue.bytes + #record
  local options = readOptions(record)
  return (not query.name or query.name == options.name) and (not query.group or query.group == options.group)
end`,
);

/** Calls `visit` for up to `limit` jobs that match. Gives the place to go on from, or false at the end. */
const visitJobs = lua(
  [walkState, matches, isSpent, whole],
  `
local function visitJobs(queue, query, limit, visit)
  local size, visited = (query.name or query.group) and ${MAX_ITEMS} or limit, 0
  for i, found in ipairs(walkState(queue, query, size + 1)) do
    if i > size or visited == limit or i > 1 and isSpent(queue) then
      return whole(found.score) .. ' ' .. (found.member or found.id)
    end
    local isGone = found.member and redis.call('HEXISTS', queue.keys.jobs, found.id) == 0
    if not isGone and matches(queue, query, found.id) then visited = visited + 1; visit(found) end
  end
  return false
end`,
);

export const listJobs = script<[query: string, limit: number], [jobs: StoredJob[], nextPlace: string | null]>(
  `#!lua flags=no-writes
  local queue, jobs = openQueue(keys), {}
  local nextPlace = visitJobs(queue, cjson.decode(ARGV[1]), tonumber(ARGV[2]), function(found)
    jobs[#jobs + 1] = describe(queue, found.id)
  end)
  return {jobs, nextPlace}
`,
  { keys: WORKING_KEYS, uses: [openQueue, visitJobs, describe] },
);

export type BulkArguments = [channelRoot: string, query: string];
export type BulkReply = [dues: Dues, count: number, nextPlace: string | null];

export const retryJobs = script<BulkArguments, BulkReply>(
  `#!lua
  local queue, count = openTiedQueue(keys, ARGV[1]), 0
  local nextPlace = visitJobs(queue, cjson.decode(ARGV[2]), ${MAX_ITEMS}, function(found)
    local job = findJob(queue, found.id, 'dead')
    if not job.extras.cancelled and not retry(queue, job) then count = count + 1 end
  end)
  return {commit(queue), count, nextPlace}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, visitJobs, findJob, retry, commit] },
);

export const removeJobs = script<BulkArguments, BulkReply>(
  `#!lua flags=allow-oom
  local queue, query, count = openTiedQueue(keys, ARGV[1]), cjson.decode(ARGV[2]), 0
  local nextPlace = visitJobs(queue, query, ${MAX_ITEMS}, function(found)
    local job = findJob(queue, found.id, query.state)
    -- Removing an earlier job may have moved this one, if it was its parent or its follower.
    if job.state ~= query.state then return end
    job.listIndex, count = found.listIndex, count + 1
    toRemoved(queue, job)
  end)
  flushAndTrim(queue)
  return {commit(queue), count, nextPlace}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, visitJobs, findJob, toRemoved, flushAndTrim, commit] },
);
