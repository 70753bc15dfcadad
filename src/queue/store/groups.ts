// Groups share five keys, whatever their number. One that may start a job has a turn in `groupTurns`. One
// that waits for a time is in `groupTimers`. One at its concurrency is in neither, and so costs nothing.
import { lua } from "../../redis/script.js";
import { MAX_ITEMS } from "../../support/checks.js";
import type { JobRateLimit } from "../job.js";
import { RANGES } from "../limits.js";
import { isOnLastChance } from "./commit.js";
import { optionsOf } from "./jobs.js";
import { prefixOf, setMeta, whole, write } from "./queue-state.js";
import { countStarts, recentStarts, startsLeft } from "./rate.js";

/** A field of the hash `groups`, as JSON. */
export interface StoredGroup {
  waiting: number;
  delayed: number;
  active: number;
  concurrency?: number;
  rateLimit?: JobRateLimit;
  paused?: true;
  heldUntil?: number;
  starts?: [time: number, count: number][];
  /** With a concurrency of 1: the job that has begun and is between two runs. No other may start. */
  begun?: { id: string; state: "waiting" | "delayed" };
  turn?: number;
  timerAt?: number;
}

/** In a group's line, the rank stands between the group and the id. */
const RANK = { lastChance: "0", begun: "1", byPriority: "2" };

/** Reads those that this script has not read yet. */
export const readGroups = lua(
  [],
  `
local function readGroups(queue, names)
  if #names == 0 then return end
  local groups, storedGroups = queue.groups, queue.storedGroups
  for i, json in ipairs(redis.call('HMGET', queue.keys.groups, unpack(names))) do
    local name = names[i]
    if not groups[name] then
      local group = json and cjson.decode(json) or {waiting = 0, delayed = 0, active = 0}
      groups[name], queue.steps = group, queue.steps + 1
      storedGroups[name] = {exists = json and true, turn = group.turn, timerAt = group.timerAt, isTouched = false}
    end
  end
end`,
);

/** Gives a group, and has `saveGroups` look at it again. */
export const touchGroup = lua(
  [readGroups],
  `
local function touchGroup(queue, name)
  if not queue.groups[name] then readGroups(queue, {name}) end
  local stored = queue.storedGroups[name]
  if not stored.isTouched then stored.isTouched, queue.touchedGroups[#queue.touchedGroups + 1] = true, name end
  return queue.groups[name]
end`,
);

const limitsOf = lua(
  [],
  `
local function limitsOf(queue, group)
  local shared = queue.groupLimits
  return group.concurrency or shared.concurrency, group.rateLimit or shared.rate
end`,
);

/** When the group may start its next job: 0 for now, and nil if time alone will not bring that. */
export const nextStartOf = lua(
  [limitsOf, recentStarts, startsLeft],
  `
local function nextStartOf(queue, group)
  local concurrency, rate = limitsOf(queue, group)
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

/** Decides where a group belongs, after anything has changed. Gives whether it must still be stored. */
const placeGroup = lua(
  [limitsOf, nextStartOf, recentStarts, nextTurn],
  `
local function placeGroup(queue, group)
  local _, rate = limitsOf(queue, group)
  local recent = rate and recentStarts(group.starts, rate)
  -- Even a nil makes a table grow, so no field that is absent is cleared.
  if group.starts then group.starts = recent and #recent > 0 and recent or nil end
  if group.heldUntil and group.heldUntil <= now() then group.heldUntil = nil end

  local startsAt = nextStartOf(queue, group)
  local turn, timerAt = startsAt == 0 and (group.turn or nextTurn(queue)) or nil, startsAt ~= 0 and startsAt or nil
  if turn ~= group.turn then group.turn = turn end
  if timerAt ~= group.timerAt then group.timerAt = timerAt end
  if group.waiting + group.delayed + group.active > 0 then return true end

  -- An empty group is kept until its starts and its hold no longer count, or a new job would escape them.
  if group.starts then group.timerAt = recent[#recent][1] + rate.windowMs + 1 end
  if group.heldUntil then group.timerAt = math.max(group.timerAt or 0, group.heldUntil) end
  return group.timerAt or group.concurrency or group.rateLimit or group.paused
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
  [placeGroup, rescore, write],
  `
local function saveGroups(queue)
  local keys = queue.keys
  for _, name in ipairs(queue.touchedGroups) do
    local group, stored = queue.groups[name], queue.storedGroups[name]
    local exists = placeGroup(queue, group) and true or false
    if exists then write(queue, 'HSET', keys.groups, name, cjson.encode(group))
    else write(queue, 'HDEL', keys.groups, name) end
    local turn, timerAt = group.turn, group.timerAt
    if exists ~= stored.exists then rescore(queue, keys.groupNames, name, exists and 0) end
    if turn ~= stored.turn then rescore(queue, keys.groupTurns, name, turn) end
    if timerAt ~= stored.timerAt then rescore(queue, keys.groupTimers, name, timerAt) end
    if turn and not stored.turn then queue.hasWork = true end
    if timerAt and timerAt ~= stored.timerAt then queue.hasTimer = true end
    stored.exists, stored.turn, stored.timerAt, stored.isTouched = exists, turn, timerAt, false
  end
  queue.touchedGroups = {}
end`,
);

/** Counts follow the transitions, and a lapsed lease is one, so a crash cannot leak a slot. */
export const followGroup = lua(
  [touchGroup, limitsOf, countStarts],
  `
local function followGroup(queue, name, id, from, to, isStarting)
  if (from == 'completed' or from == 'dead') and to == 'removed' then return end
  local group = touchGroup(queue, name)
  if (group[from] or 0) > 0 then group[from] = group[from] - 1 end
  if group[to] then group[to] = group[to] + 1 end

  local concurrency, rate = limitsOf(queue, group)
  if rate and to == 'active' and isStarting then group.starts = countStarts(group.starts, rate, 1) end
  local begun, isBetweenRuns = group.begun, to == 'waiting' or to == 'delayed'
  if begun and begun.id == id or not begun and isBetweenRuns and from == 'active' and concurrency == 1 then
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
  if member then return member, member:sub(-16), member:sub(#prefix + 1, #prefix + 1) == '${RANK.lastChance}' end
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
