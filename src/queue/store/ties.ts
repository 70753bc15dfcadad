// A job's ties are its group, its key and its family in a flow. `meta` says which of them a queue has ever
// used, so that one which has used none reads no record to finish a job.
import { lua, seldom } from "../../redis/script.js";
import { followFamily } from "./family.js";
import { followGroup, leaveGroupLine, placeInGroup, readGroups, saveGroups } from "./groups.js";
import { followKey } from "./job-keys.js";
import { optionsOf } from "./jobs.js";
import { openQueue, setMeta } from "./queue-state.js";

const follow = lua(
  [optionsOf, followGroup, followKey, followFamily],
  `
local function follow(queue, job, from)
  local options = optionsOf(queue, job)
  if options.group then followGroup(queue, job, from, options.group) end
  if options.key then followKey(queue, job, from, options.key) end
  if options.parent or options.children then followFamily(queue, job, from, options) end
end`,
);

/** `follow` for jobs that have completed in bulk. Their groups are read with one command. */
const followCompleted = lua(
  [optionsOf, readGroups, follow],
  `
local function followCompleted(queue, ids, results)
  local jobs, names = {}, {}
  for i, record in ipairs(redis.call('HMGET', queue.keys.jobs, unpack(ids))) do
    jobs[i] = {id = ids[i], state = 'completed', record = record, options = false, outcome = results[i]}
    names[#names + 1], queue.bytes = optionsOf(queue, jobs[i]).group, queue.bytes + #record
  end
  readGroups(queue, names)
  for i = 1, #jobs do follow(queue, jobs[i], 'active') end
end`,
);

const tie = lua(
  [follow, followCompleted, placeInGroup, leaveGroupLine, saveGroups],
  `
local function tie(queue)
  if queue.ties then return end
  queue.ties = {
    follow = follow, followCompleted = followCompleted,
    placeInGroup = placeInGroup, leaveGroupLine = leaveGroupLine, saveGroups = saveGroups,
  }
  queue.groups, queue.storedGroups, queue.touchedGroups = {}, {}, {}
end`,
);

/** `openQueue` for a script that may move any job. */
export const openTiedQueue = lua(
  [openQueue, seldom(tie)],
  `
local function openTiedQueue(keys, channelRoot)
  local queue = openQueue(keys, channelRoot)
  local meta = queue.meta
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
