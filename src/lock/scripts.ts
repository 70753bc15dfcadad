import { publish } from "../redis/publish.js";
import { lua, script } from "../redis/script.js";
import { HOUR_MS } from "../support/checks.js";
import { FENCE_DIGITS, PERMITS_DIGITS } from "./keys.js";
import { MAX_LEASE_MS, MAX_WAITERS } from "./options.js";

/** What came of a step. A request that joins the line is answered with its fence instead, negative if it waits. */
export const OUTCOME = { gone: 0, holds: 1, waits: 2, taken: 3, lineFull: 4, askAgain: 5 } as const;

/** These keep a script short. What is left over is done by the next one. */
const MAX_EXPIRED = 250;
const MAX_ADMITTED = 25;
const MAX_SEARCHED = 250;

const KEEP_MS = MAX_LEASE_MS + HOUR_MS;
const KEY_NAMES = ["line", "deadlines", "fence"];

/** `side` is 'h' for the holders, 'w' for the waiters, and '' for both. A place starts with a digit. */
const countOf = lua(
  [],
  `
local function countOf(shard, lock, side)
  return redis.call('ZLEXCOUNT', shard.line, '[' .. lock .. side, '(' .. lock .. side .. '~')
end`,
);

const membersOf = lua(
  [],
  `
local function membersOf(shard, lock, side, count)
  return redis.call('ZRANGE', shard.line, '[' .. lock .. side, '(' .. lock .. side .. '~', 'BYLEX', 'LIMIT', '0', count)
end`,
);

/** A lock's newest members, the waiters first. */
const newestOf = lua(
  [],
  `
local function newestOf(shard, lock, count)
  return redis.call('ZRANGE', shard.line, '(' .. lock .. '~', '[' .. lock, 'BYLEX', 'REV', 'LIMIT', '0', count)
end`,
);

const lockOf = lua(
  [],
  `
local function lockOf(member)
  return member:sub(1, (member:find('\\0', 1, true)))
end`,
);

/**
 * Hands free permits to the first waiters, and tells each one alone. A waiter keeps its deadline, so
 * however many dead ones are admitted in turn, all are gone within one lease. `freed` is how many
 * places have just expired, each of which may be filled on top of the usual number.
 */
const admitWaiters = lua(
  [countOf, membersOf, publish],
  `
local function admitWaiters(shard, lock, freed)
  local holders
  for _ = 1, ${MAX_ADMITTED} + (freed or 0) do
    local waiter = membersOf(shard, lock, 'w', '1')[1]
    if not waiter then return end
    local place = waiter:sub(#lock + 2)
    local permits = tonumber(place:sub(${FENCE_DIGITS + 1}, ${FENCE_DIGITS + PERMITS_DIGITS}))
    holders = holders or countOf(shard, lock, 'h')
    if holders >= permits then return end

    redis.call('ZADD', shard.line, '0', lock .. 'h' .. place)
    redis.call('ZREM', shard.line, waiter)
    local request = place:sub(${FENCE_DIGITS + 1})
    local instance = request:match('^(.*)%.', ${PERMITS_DIGITS + 1})
    if instance == shard.caller then
      shard.admitted[#shard.admitted + 1] = request
    else
      publish(shard.channelStart .. instance, request)
    end
    holders = holders + 1
    if holders == permits then return end
  end
end`,
);

/**
 * Writes what was put off, in one command of each kind however many locks it is for. It must run before
 * another step on any of those locks.
 */
const commit = lua(
  [],
  `
local function noChanges()
  return {locks = {}, newPlaces = {}, newDeadlines = {}, oldDeadlines = {}}
end

local function commit(shard)
  local changes = shard.changes
  if not next(changes.locks) then return end
  if changes.oldDeadlines[1] then redis.call('ZREM', shard.deadlines, unpack(changes.oldDeadlines)) end
  if changes.newPlaces[1] then
    redis.call('ZADD', shard.line, unpack(changes.newPlaces))
    redis.call('ZADD', shard.deadlines, unpack(changes.newDeadlines))
  end
  shard.changes = noChanges()
end`,
);

/** Tells whether the place was there. */
const removePlace = lua(
  [],
  `
local function removePlace(shard, lock, place)
  local changes = shard.changes
  changes.locks[lock] = true
  changes.oldDeadlines[#changes.oldDeadlines + 1] = lock .. place
  return redis.call('ZREM', shard.line, lock .. 'h' .. place) == 1
    or redis.call('ZREM', shard.line, lock .. 'w' .. place) == 1
end`,
);

/** Drops the holders and waiters whose time is up, of every lock. Tells whether some may be left. */
const dropExpired = lua(
  [lockOf, removePlace, admitWaiters],
  `
local function dropExpired(shard)
  local expired = redis.call('ZRANGE', shard.deadlines, '-inf', shard.nowMs, 'BYSCORE', 'LIMIT', '0', '${MAX_EXPIRED}')
  local freedByLock = {}
  for _, member in ipairs(expired) do
    local lock = lockOf(member)
    removePlace(shard, lock, member:sub(#lock + 1))
    freedByLock[lock] = (freedByLock[lock] or 0) + 1
  end
  for lock, freed in pairs(freedByLock) do admitWaiters(shard, lock, freed) end
  return #expired == ${MAX_EXPIRED}
end`,
);

/** Permits go in order of arrival, so the number of an arrival can be its fence. */
const nextFence = lua(
  [],
  `
local function nextFence(shard)
  shard.lastFence = math.max((shard.lastFence or redis.call('GET', shard.fence) or 0) + 1, shard.nowUs)
  return shard.lastFence
end`,
);

const arrive = lua(
  [countOf, newestOf, nextFence],
  `
local function arrive(shard, lock, request, leaseMs, mayWait)
  local side = 'h'
  local present = countOf(shard, lock, '')
  if present > 0 then
    local last = newestOf(shard, lock, '1')[1]
    if last:sub(#lock + 1, #lock + 1) == 'w' or present >= tonumber(request:sub(1, ${PERMITS_DIGITS})) then
      if not mayWait then return shard.hasExpired and ${OUTCOME.askAgain} or ${OUTCOME.taken} end
      if present >= ${MAX_WAITERS} and countOf(shard, lock, 'w') >= ${MAX_WAITERS} then return ${OUTCOME.lineFull} end
      side, shard.hasWaiter = 'w', true
      local ahead = last:sub(#lock + ${FENCE_DIGITS + 2})
      if ahead:find(shard.caller, 1, true) then shard.neighbours[#shard.neighbours + 1] = {request, ahead} end
    end
  end
  local fence = nextFence(shard)
  local digits = string.format('%0${FENCE_DIGITS}d', fence)
  local changes = shard.changes
  local places, deadlines, last = changes.newPlaces, changes.newDeadlines, #changes.newPlaces
  changes.locks[lock] = true
  places[last + 1], places[last + 2] = '0', lock .. side .. digits .. request
  deadlines[last + 1], deadlines[last + 2] = shard.nowMs + leaseMs, lock .. digits .. request
  shard.hasNewDeadline = true
  return side == 'h' and fence or -fence
end`,
);

/** A deadline never moves closer: waiters sleep until the earliest one that they were told of. */
const renew = lua(
  [admitWaiters],
  `
local function renew(shard, lock, place, leaseMs)
  if not redis.call('ZSCORE', shard.deadlines, lock .. place) then return ${OUTCOME.gone} end
  redis.call('ZADD', shard.deadlines, 'GT', shard.nowMs + leaseMs, lock .. place)
  shard.hasNewDeadline = true
  admitWaiters(shard, lock)
  if redis.call('ZSCORE', shard.line, lock .. 'h' .. place) then return ${OUTCOME.holds} end
  shard.hasWaiter = true
  return ${OUTCOME.waits}
end`,
);

const leave = lua(
  [removePlace, admitWaiters],
  `
local function leave(shard, lock, place)
  if not removePlace(shard, lock, place) then return ${OUTCOME.gone} end
  admitWaiters(shard, lock)
  return ${OUTCOME.holds}
end`,
);

/** `leave` for a request whose reply was lost, and its fence with it. It is among the newest. */
const withdraw = lua(
  [newestOf, leave],
  `
local function withdraw(shard, lock, request)
  for _, member in ipairs(newestOf(shard, lock, '${MAX_SEARCHED}')) do
    if member:sub(-#request) == request then return leave(shard, lock, member:sub(#lock + 2)) end
  end
  return ${OUTCOME.gone}
end`,
);

/** `id` is a request, which is a place without its fence, for the first three, and a place for the others. */
export type Step = [
  action: "take" | "takeOrWait" | "withdraw" | "renew" | "leave" | "sweep",
  lock: string,
  id: string,
  leaseMs: number,
];

/**
 * `admitted` and `neighbours` name the caller's own requests alone. `nextDeadlineMs` is how soon the shard's
 * first lease ends, if a waiter needs to know, and else -1.
 */
export type StepsReply = [
  outcomes: number[],
  admitted: string[],
  neighbours: [request: string, aheadRequest: string][],
  nextDeadlineMs: number,
];

const applySteps = (flags: string) =>
  script<[steps: string, caller: string, channelStart: string], StepsReply>(
    `#!lua${flags}
    local time = redis.call('TIME')
    local shard = {
      line = keys.line, deadlines = keys.deadlines, fence = keys.fence,
      caller = ARGV[2], channelStart = ARGV[3], admitted = {}, neighbours = {}, changes = noChanges(),
      nowUs = time[1] * 1000000 + time[2], nowMs = time[1] * 1000 + math.floor(time[2] / 1000),
    }
    -- Eviction took one of the two. A holder without a deadline would hold for ever.
    if redis.call('EXISTS', keys.line, keys.deadlines) == 1 then redis.call('DEL', keys.line, keys.deadlines) end
    shard.hasExpired = dropExpired(shard)

    local steps, outcomes = cjson.decode(ARGV[1]), {}
    for i = 1, #steps / 4 do
      local action, lock, id, leaseMs = unpack(steps, 4 * i - 3, 4 * i)
      if shard.changes.locks[lock] then commit(shard) end
      if action == 'leave' then outcomes[i] = leave(shard, lock, id)
      elseif action == 'renew' then outcomes[i] = renew(shard, lock, id, leaseMs)
      elseif action == 'withdraw' then outcomes[i] = withdraw(shard, lock, id)
      elseif action == 'sweep' then
        outcomes[i], shard.hasWaiter = shard.hasExpired and ${OUTCOME.askAgain} or ${OUTCOME.gone}, true
      else outcomes[i] = arrive(shard, lock, id, leaseMs, action == 'takeOrWait') end
    end

    commit(shard)
    if shard.lastFence then redis.call('SET', keys.fence, string.format('%d', shard.lastFence), 'PX', '${KEEP_MS}') end
    if shard.hasNewDeadline then
      redis.call('PEXPIRE', keys.line, '${KEEP_MS}')
      redis.call('PEXPIRE', keys.deadlines, '${KEEP_MS}')
    end
    local deadline = shard.hasWaiter and redis.call('ZRANGE', keys.deadlines, '0', '0', 'WITHSCORES')[2]
    return {outcomes, shard.admitted, shard.neighbours, deadline and math.max(deadline - shard.nowMs, 0) or -1}`,
    { keys: KEY_NAMES, uses: [commit, dropExpired, arrive, renew, leave, withdraw] },
  );

/** Applies one tick's steps on a shard's locks, in order. `steps` is one JSON list of all their fields. */
export const apply = applySteps("");

/** For steps that take no new place, which a full server must still serve. */
export const applyWhenFull = applySteps(" flags=allow-oom");

/** The shard's first `count` locks after the lock `after`, which may be empty. */
export const listLocks = script<[after: string, count: number], string[]>(
  `#!lua flags=no-writes
  local after, count, locks = ARGV[1], tonumber(ARGV[2]), {}
  while #locks < count do
    local from = after == '' and '-' or '(' .. after .. '~'
    local member = redis.call('ZRANGE', keys.line, from, '+', 'BYLEX', 'LIMIT', '0', '1')[1]
    if not member then break end
    after = lockOf(member)
    locks[#locks + 1] = after
  end
  return locks`,
  { keys: KEY_NAMES, uses: [lockOf] },
);

export type Side = [count: number, first: [place: string, deadline: string][]];

/** How many hold a lock and wait for it, and the first `shown` of each. */
export const describeLock = script<[lock: string, shown: number], [holders: Side, waiters: Side]>(
  `#!lua flags=no-writes
  local lock, shown, sides = ARGV[1], ARGV[2], {}
  for i, side in ipairs({'h', 'w'}) do
    local first = {}
    for j, member in ipairs(membersOf(keys, lock, side, shown)) do
      local place = member:sub(#lock + 2)
      first[j] = {place, redis.call('ZSCORE', keys.deadlines, lock .. place) or '0'}
    end
    sides[i] = {countOf(keys, lock, side), first}
  end
  return sides`,
  { keys: KEY_NAMES, uses: [countOf, membersOf] },
);
