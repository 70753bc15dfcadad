// A job's ties are its group, its key and its family in a flow. `meta` says which of them a queue has ever
// used, so that one which has used none reads no record to finish a job.
import { lua, seldom } from "../../redis/script.js";
import { followFamily } from "./family.js";
import { followGroup, leaveGroupLine, placeInGroup, readGroups, saveGroups, touchGroup } from "./groups.js";
import { followKey } from "./job-keys.js";
import { isFinished, optionsOf } from "./jobs.js";
import { openQueue, setMeta, whole } from "./queue-state.js";
import { readOptions } from "./record.js";
import { outcomeOfFirstRun } from "./run.js";

const follow = lua(
  [optionsOf, isFinished, touchGroup, followGroup, followKey, followFamily],
  `
local function follow(queue, job, from)
  local options = optionsOf(queue, job)
  if options.group and not (isFinished(from) and job.state == 'removed') then
    followGroup(queue, touchGroup(queue, options.group), job.id, from, job.state, job.isStarting)
  end
  if options.key then followKey(queue, job, from, options.key) end
  if options.parent or options.children then followFamily(queue, job, from, options) end
end`,
);

/** `follow` for jobs that have started in bulk, which only groups care about. */
const followStarted = lua(
  [readOptions, touchGroup, followGroup],
  `
local function followStarted(queue, ids, records)
  local groupOfTaken = queue.groupOfTaken
  for i = 1, queue.meta.hasGroups and #ids or 0 do
    local group = groupOfTaken[ids[i]]
    -- An earlier release puts a group's job back in the plain line.
    local name = not group and readOptions(records[i]).group
    if name then group = touchGroup(queue, name) end
    if group then followGroup(queue, group, ids[i], 'waiting', 'active', true) end
  end
end`,
);

/** `follow` for jobs that have completed in bulk. It takes what `allToCompleted` does. */
const followCompleted = lua(
  [readOptions, outcomeOfFirstRun, readGroups, touchGroup, followGroup, followKey, followFamily],
  `
local function followCompleted(queue, ids, idsAndRuns, groups)
  if groups then readGroups(queue, groups) end
  for i = 1, groups and #ids or 0 do
    if groups[i] ~= '' then followGroup(queue, touchGroup(queue, groups[i]), ids[i], 'active', 'completed') end
  end
  if not queue.meta.hasKeys and not queue.meta.hasFlows then return end
  for i, record in ipairs(redis.call('HMGET', queue.keys.jobs, unpack(ids))) do
    local options, job = readOptions(record), {id = ids[i], state = 'completed', outcome = outcomeOfFirstRun(idsAndRuns[2 * i])}
    queue.bytes = queue.bytes + #record
    if options.key then followKey(queue, job, 'active', options.key) end
    if options.parent then followFamily(queue, job, 'active', options) end
  end
end`,
);

const tie = lua(
  [follow, followStarted, followCompleted, placeInGroup, leaveGroupLine, saveGroups],
  `
local function tie(queue)
  if queue.ties then return end
  queue.ties = {
    follow = follow, followStarted = followStarted, followCompleted = followCompleted,
    placeInGroup = placeInGroup, leaveGroupLine = leaveGroupLine, saveGroups = saveGroups,
  }
  local concurrency, rate = queue.meta.groupConcurrency, queue.meta.groupRateLimit
  queue.groupConcurrency, queue.groupRateLimit = tonumber(concurrency), rate and cjson.decode(rate)
  queue.groups, queue.touchedGroups, queue.groupOfTaken = {}, {}, {}
end`,
);

/** `openQueue` for a script that may move any job. Sweeping and finishing one need its `nowText`. */
export const openTiedQueue = lua(
  [openQueue, whole, seldom(tie)],
  `
local function openTiedQueue(keys, channelRoot)
  local queue = openQueue(keys, channelRoot)
  local meta = queue.meta
  queue.nowText = whole(now())
  if meta.hasGroups or meta.hasKeys or meta.hasFlows then seldom().tie(queue) end
  return queue
end`,
);

/** Comes before a job with these options is added. */
export const noteTies = lua(
  [tie, setMeta],
  `
local function noteTies(queue, options)
  if options.group then setMeta(queue, 'hasGroups', '1'); tie(queue) end
  if options.key then setMeta(queue, 'hasKeys', '1'); tie(queue) end
  if options.parent or options.children then setMeta(queue, 'hasFlows', '1'); tie(queue) end
end`,
);
