// Groups share five keys, whatever their number. One that may start a job has a turn in `groupTurns`. One
// that waits for a time is in `groupTimers`. One at its concurrency is in neither, and so costs nothing.
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { RANGES } from "../limits.js";
import { isOnLastChance } from "./commit.js";
import { readGroup, writeGroup } from "./group-record.js";
import { optionsOf } from "./jobs.js";
import { prefixOf, setMeta, whole, write } from "./queue-state.js";
import { countStarts, recentStarts, startsLeft } from "./rate.js";

/** In a group's line, the rank stands between the group and the id. */
const RANK = { lastChance: "0", begun: "1", byPriority: "2" };

/** Reads those that this script has not read yet. */
export const readGroups = lua(
  [readGroup],
  `
local function readGroups(queue, names)
  if #names == 0 then return end
  local groups, records, count = queue.groups, redis.call('HMGET', queue.keys.groups, unpack(names)), 0
  for i = 1, #names do
    local name = names[i]
    if not groups[name] then groups[name], count = readGroup(name, records[i]), count + 1 end
  end
  queue.steps = queue.steps + count
end`,
);

/** Gives a group, and has `saveGroups` look at it again. */
export const touchGroup = lua(
  [readGroups],
  `
local function touchGroup(queue, name)
  local group = queue.groups[name]
  if not group then readGroups(queue, {name}); group = queue.groups[name] end
  if not group.isTouched then
    local touched = queue.touchedGroups
    group.isTouched, touched[#touched + 1] = true, group
  end
  return group
end`,
);

/** When the group may start its next job: 0 for now, and nil if time alone will not bring that. */
export const nextStartOf = lua(
  [recentStarts, startsLeft],
  `
local function nextStartOf(queue, group)
  local concurrency, rate = group.concurrency or queue.groupConcurrency, group.rateLimit or queue.groupRateLimit
  if group.waiting == 0 or group.paused or concurrency and group.active >= concurrency then return nil end
  if concurrency == 1 and group.begun and group.begun.state ~= 'waiting' then return nil end
  local at = group.heldUntil or 0
  if rate then at = math.max(at, select(2, startsLeft(recentStarts(group.starts, rate), rate)) or 0) end
  return at > 0 and at > now() and at or 0
end`,
);

export const nextTurn = lua(
  [],
  `
local function nextTurn(queue)
  local turn = (queue.meta.lastTurn or 0) + 1
  queue.meta.lastTurn, queue.changedMeta.lastTurn = turn, true
  return turn
end`,
);

/** Forgets the starts and the hold that no longer count. Gives when all that are left will have ceased to. */
const ageGroup = lua(
  [recentStarts],
  `
local function ageGroup(queue, group)
  local rate = group.rateLimit or queue.groupRateLimit
  local recent = rate and recentStarts(group.starts, rate) or {}
  group.starts = recent[1] and recent
  if group.heldUntil and group.heldUntil <= now() then group.heldUntil = nil end
  if not group.starts then return group.heldUntil end
  return math.max(recent[#recent][1] + rate.windowMs + 1, group.heldUntil or 0)
end`,
);

/** Decides where a group belongs, after anything has changed. Gives its turn, its timer, and whether to store it. */
const placeGroup = lua(
  [ageGroup, nextStartOf, nextTurn],
  `
local function placeGroup(queue, group)
  local freeAt = (group.starts or group.heldUntil) and ageGroup(queue, group)
  if group.waiting + group.delayed + group.active == 0 then
    -- An empty group is kept until its starts and its hold no longer count, or a new job would escape them.
    return false, freeAt, (freeAt or group.concurrency or group.rateLimit or group.paused) ~= nil
  end
  local startsAt = nextStartOf(queue, group)
  if startsAt == 0 then return group.turn or nextTurn(queue), nil, true end
  return false, startsAt, true
end`,
);

const rescore = lua(
  [write, whole],
  `
local function rescore(queue, key, name, after)
  if after then write(queue, 'ZADD', key, whole(after), name) else write(queue, 'ZREM', key, name) end
end`,
);

export const saveGroups = lua(
  [placeGroup, rescore, write, writeGroup],
  `
local function saveGroups(queue)
  local keys, touched = queue.keys, queue.touchedGroups
  if not touched[1] then return end
  for i = 1, #touched do
    local group = touched[i]
    local name, turn, timerAt, isKept = group.name, placeGroup(queue, group)
    if isKept ~= group.isStored then group.isStored = isKept; rescore(queue, keys.groupNames, name, isKept and 0) end
    if turn ~= group.storedTurn then
      rescore(queue, keys.groupTurns, name, turn)
      if not group.storedTurn then queue.hasWork = true end
    end
    if timerAt ~= group.timerAt then
      rescore(queue, keys.groupTimers, name, timerAt)
      group.timerAt, queue.hasTimer = timerAt, queue.hasTimer or timerAt ~= nil
    end
    group.turn, group.storedTurn, group.isTouched = turn, turn, false
    if isKept then write(queue, 'HSET', keys.groups, name, writeGroup(group))
    else write(queue, 'HDEL', keys.groups, name) end
  end
  queue.touchedGroups = {}
end`,
);

/** Counts follow the transitions, and a lapsed lease is one, so a crash cannot leak a slot. */
export const followGroup = lua(
  [countStarts],
  `
local function followGroup(queue, group, id, from, to, isStarting)
  if (group[from] or 0) > 0 then group[from] = group[from] - 1 end
  if group[to] then group[to] = group[to] + 1 end

  local rate = isStarting and to == 'active' and (group.rateLimit or queue.groupRateLimit)
  if rate then group.starts = countStarts(group.starts, rate, 1) end
  local begun, isBetweenRuns = group.begun, to == 'waiting' or to == 'delayed'
  if begun and begun.id == id
    or not begun and isBetweenRuns and from == 'active' and (group.concurrency or queue.groupConcurrency) == 1 then
    group.begun = isBetweenRuns and {id = id, state = to} or nil
  end
end`,
);

const rankOf = lua(
  [],
  `
local function rankOf(priority) return string.format('${RANK.byPriority}%07d', ${RANGES.priority[1]} - priority) end`,
);

/** The job's member of `groupLines`. */
export const placeInGroup = lua(
  [optionsOf, touchGroup, isOnLastChance, rankOf, prefixOf],
  `
local function placeInGroup(queue, job)
  local options = optionsOf(queue, job)
  local begun = touchGroup(queue, options.group).begun
  local rank = isOnLastChance(job, options) and '${RANK.lastChance}'
    or begun and begun.id == job.id and '${RANK.begun}' or rankOf(options.priority)
  return prefixOf(options.group) .. rank .. job.id
end`,
);

/** Whether it was there. */
export const leaveGroupLine = lua(
  [optionsOf, rankOf, prefixOf],
  `
local function leaveGroupLine(queue, job)
  local options = optionsOf(queue, job)
  if not options.group then return false end
  local prefix = prefixOf(options.group)
  return redis.call('ZREM', queue.keys.groupLines, prefix .. rankOf(options.priority) .. job.id,
    prefix .. '${RANK.lastChance}' .. job.id, prefix .. '${RANK.begun}' .. job.id) > 0
end`,
);

/** The member of a group's next job, its id, and whether it is on its last chance. */
export const firstInGroup = lua(
  [prefixOf],
  `
local function firstInGroup(queue, name)
  local prefix = prefixOf(name)
  local member = redis.call('ZRANGE', queue.keys.groupLines, '[' .. prefix, '(' .. prefix .. ':', 'BYLEX', 'LIMIT', '0', '1')[1]
  if member then return member, member:sub(-16), member:byte(#prefix + 1) == ${RANK.lastChance.charCodeAt(0)} end
end`,
);

/** Looks again at the groups whose time has come, and at all after a change of settings. Gives whether more are left. */
export const sweepGroups = lua(
  [touchGroup, setMeta, whole],
  `
local function sweepGroups(queue)
  local keys, from = queue.keys, queue.meta.regroupFrom
  local due = redis.call('ZRANGEBYSCORE', keys.groupTimers, '-inf', whole(now()), 'LIMIT', '0', '${MAX_ITEMS}')
  for _, name in ipairs(due) do touchGroup(queue, name) end
  if from then
    local names = redis.call('ZRANGE', keys.groupNames, from, '+', 'BYLEX', 'LIMIT', '0', '${MAX_ITEMS}')
    for _, name in ipairs(names) do touchGroup(queue, name) end
    setMeta(queue, 'regroupFrom', #names == ${MAX_ITEMS} and '(' .. names[#names] or nil)
  end
  return #due == ${MAX_ITEMS} or queue.meta.regroupFrom ~= nil
end`,
);
