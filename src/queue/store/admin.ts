// The scripts that look into a queue, or change its settings.
import { lua, script } from "../../redis/script.js";
import { commit, type Dues, flush } from "./commit.js";
import { describe, type StoredJob } from "./describe.js";
import { readGroup } from "./group-record.js";
import { firstInGroup, touchGroup } from "./groups.js";
import { newestWithKey } from "./job-keys.js";
import { ALL_KEYS, WORKING_KEYS } from "./keys.js";
import { dropStrayNotes } from "./notes.js";
import { createdAt, isSpent, openQueue, setMeta, whole } from "./queue-state.js";
import { sweep, trim } from "./sweep.js";
import { noteTies, openTiedQueue } from "./ties.js";

/** How many groups are asked for their next job, to find the longest wait. */
const GROUPS_SAMPLED = 50;

/** One bounded step of what time and the settings ask for. */
export const tidy = script<[channelRoot: string], [dues: Dues, hasMore: 1 | null]>(
  `#!lua flags=allow-oom
  local queue = openTiedQueue(keys, ARGV[1])
  dropStrayNotes(queue, 8)
  local moreDue = sweep(queue)
  flush(queue)
  local moreCompleted, moreDead = trim(queue, 'completed'), trim(queue, 'dead')
  return {commit(queue), moreDue or moreCompleted or moreDead}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, dropStrayNotes, sweep, flush, trim, commit] },
);

/** Of the jobs that are first in a line: looking at all would take a time that grows with the queue. */
const longestWaitMs = lua(
  [firstInGroup, createdAt],
  `
local function longestWaitMs(queue)
  local keys, ids = queue.keys, {}
  ids[1] = redis.call('LRANGE', keys.waiting, -1, -1)[1]
  ids[#ids + 1] = redis.call('ZRANGE', keys.ranked, 0, 0)[1]
  local lowest = redis.call('ZRANGE', keys.ranked, -1, -1, 'WITHSCORES')[2]
  if lowest then ids[#ids + 1] = redis.call('ZRANGEBYSCORE', keys.ranked, lowest, lowest, 'LIMIT', 0, 1)[1] end
  for _, set in ipairs(queue.meta.hasGroups and {keys.groupTurns, keys.groupNames} or {}) do
    for _, name in ipairs(redis.call('ZRANGE', set, 0, ${GROUPS_SAMPLED - 1})) do
      ids[#ids + 1] = select(2, firstInGroup(queue, name))
    end
  end
  local longest = false
  for _, id in ipairs(ids) do
    local since = tonumber(redis.call('HGET', keys.notes, id .. ':since')) or createdAt(id)
    longest = math.max(longest or 0, now() - since)
  end
  return longest
end`,
);

export type StoredStatus = [
  counts: [waiting: number, delayed: number, active: number, completed: number, dead: number],
  meta: string,
  oldestWaitingMs: number | null,
  now: number,
];

export const readStatus = script<[], StoredStatus>(
  `#!lua flags=no-writes
  local queue = openQueue(keys)
  local function size(set) return redis.call('ZCARD', set) end
  local due = redis.call('ZCOUNT', keys.delayed, '-inf', whole(now()))
  local waiting = redis.call('LLEN', keys.waiting) + size(keys.ranked) + size(keys.groupLines) + due
  local counts = {waiting, size(keys.delayed) - due, size(keys.active), size(keys.completed), size(keys.dead)}
  return {counts, cjson.encode(queue.meta), longestWaitMs(queue), now()}
`,
  { keys: WORKING_KEYS, uses: [openQueue, longestWaitMs, whole] },
);

/** As many of the jobs as fit in a reply, and null for each that does not exist. */
export const readJobs = script<string[], (StoredJob | null)[]>(
  `#!lua flags=no-writes
  local queue, jobs = openQueue(keys), {}
  for i, id in ipairs(ARGV) do
    if isSpent(queue) then break end
    jobs[i] = describe(queue, id)
  end
  return jobs
`,
  { keys: WORKING_KEYS, uses: [openQueue, isSpent, describe] },
);

export const readJobWithKey = script<[key: string], StoredJob | null>(
  `#!lua flags=no-writes
  local queue = openQueue(keys)
  local id = newestWithKey(queue, ARGV[1])
  return id and describe(queue, id) or false
`,
  { keys: WORKING_KEYS, uses: [openQueue, newestWithKey, describe] },
);

/** `changes` is JSON: the text of each setting, or false to remove it. A full server allows it: it can free memory. */
export const configure = script<[channelRoot: string, changes: string], [dues: Dues]>(
  `#!lua flags=allow-oom
  local queue = openQueue(keys, ARGV[1])
  local meta, changed = queue.meta, queue.changedMeta
  for name, value in pairs(cjson.decode(ARGV[2])) do setMeta(queue, name, value or nil) end
  if not meta.rateLimit then setMeta(queue, 'starts', nil) end
  if meta.hasGroups and (changed.groupConcurrency or changed.groupRateLimit) then setMeta(queue, 'regroupFrom', '-') end
  -- Nothing is recorded from here on, so whoever resumes from before must be told of a gap.
  if changed.keepEvents and not meta.keepEvents then redis.call('UNLINK', keys.events, keys.eventMarks) end
  queue.hasSleepers, queue.hasWork = true, true
  return {commit(queue)}
`,
  { keys: WORKING_KEYS, uses: [openQueue, setMeta, commit] },
);

/** `changes` is JSON: each setting, or false to remove it. Gives the group as JSON. */
export const configureGroup = script<
  [channelRoot: string, name: string, changes: string],
  [dues: Dues, group: string, now: number]
>(
  `#!lua flags=allow-oom
  local queue, name = openTiedQueue(keys, ARGV[1]), ARGV[2]
  noteTies(queue, {group = name})
  local group = touchGroup(queue, name)
  for setting, value in pairs(cjson.decode(ARGV[3])) do group[setting] = value or nil end
  return {commit(queue), cjson.encode(group), now()}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, noteTies, touchGroup, commit] },
);

/** Between two bounds, as ZRANGE BYLEX takes them. */
export const readGroups = script<
  [from: string, to: string, limit: number],
  [names: string[], groups: string[], now: number]
>(
  `#!lua flags=no-writes
  local names = redis.call('ZRANGE', keys.groupNames, ARGV[1], ARGV[2], 'BYLEX', 'LIMIT', 0, ARGV[3])
  local groups = #names > 0 and redis.call('HMGET', keys.groups, unpack(names)) or {}
  for i, record in ipairs(groups) do groups[i] = cjson.encode(readGroup(names[i], record)) end
  return {names, groups, now()}
`,
  { keys: WORKING_KEYS, uses: [readGroup] },
);

export const readClock = script<[], number>(`#!lua flags=no-writes
  return now()
`);

export const removeQueue = script<[], null>(
  `#!lua flags=allow-oom
  for _, key in pairs(keys) do redis.call('UNLINK', key) end
`,
  { keys: ALL_KEYS },
);
