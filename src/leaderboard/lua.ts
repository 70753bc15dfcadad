// Helpers take `board`: the keys `scores`, `members` and `data` of one period, and the flag `descending`.
import { lua } from "../redis/script.js";

/** Hex digits before each member in the sorted set: enough for 100,000 submits a second for 89 years. */
export const STAMP_LENGTH = 12;

/** The leading keys of each script on one period. */
export const PERIOD_KEYS = ["board", "scores", "members", "data"];

/** The leading arguments of each script on one period. */
export type PeriodArgs<Rest extends unknown[]> = [definition: string, order: string, ...Rest];

/** Makes the `board` of the other helpers, or gives nil if `definition` is no longer the stored one. */
export const openBoard = lua(
  [],
  `
local function openBoard(keys, definition, order)
  local stored = redis.call('HMGET', keys.board, 'definition', 'closedThrough')
  -- A remembers a daily board; B deletes it and defines a weekly one; A arrives here with a day's keys.
  if stored[1] ~= definition then return nil end
  keys.descending, keys.closedThrough = order == 'desc', stored[2]
  return keys
end`,
);

export const rankOf = lua(
  [],
  `
local function rankOf(board, score)
  if board.descending then return redis.call('ZCOUNT', board.scores, '(' .. score, '+inf') + 1 end
  return redis.call('ZCOUNT', board.scores, '-inf', '(' .. score) + 1
end`,
);

export const positionOf = lua(
  [],
  `
local function positionOf(board, stamped)
  return redis.call(board.descending and 'ZREVRANK' or 'ZRANK', board.scores, stamped) + 1
end`,
);

/** Removes up to `atMost` of the worst members, down to `maxMembers`, and gives their names. */
export const dropWorst = lua(
  [],
  `
local function dropWorst(board, maxMembers, atMost)
  local count, names = math.min(redis.call('ZCARD', board.scores) - maxMembers, atMost), {}
  if count <= 0 then return names end
  local first = board.descending and 0 or -count
  for i, stamped in ipairs(redis.call('ZRANGE', board.scores, first, first + count - 1)) do
    names[i] = stamped:sub(${STAMP_LENGTH + 1})
  end
  redis.call('ZREMRANGEBYRANK', board.scores, first, first + count - 1)
  redis.call('HDEL', board.members, unpack(names))
  redis.call('HDEL', board.data, unpack(names))
  return names
end`,
);

/** Adds two scores as the decimals that they are written as, so 0.1 + 0.2 is 0.3. Nil if no double holds the sum. */
export const exactSum = lua(
  [],
  `
local function exactSum(a, b)
  if tonumber(a) == 0 then return b elseif tonumber(b) == 0 then return a end
  local function decimal(text)
    local whole, fraction, exponent = text:match('^(-?%d+)%.?(%d*)e?(.*)$')
    return whole .. fraction, #fraction - (tonumber(exponent) or 0)
  end
  local aDigits, aPlaces = decimal(a)
  local bDigits, bPlaces = decimal(b)
  local places = math.max(aPlaces, bPlaces)
  local x = tonumber(aDigits .. string.rep('0', places - aPlaces))
  local y = tonumber(bDigits .. string.rep('0', places - bPlaces))
  local sum = x + y
  if math.max(math.abs(x), math.abs(y), math.abs(sum)) >= 2^53 then return nil end
  while places > 0 and sum % 10 == 0 do sum, places = sum / 10, places - 1 end
  if places == 0 then return string.format('%d', sum) end
  -- A double gives back every decimal of 15 digits, short of the very smallest, but not every one of 16.
  if math.abs(sum) >= 1e15 or places > 300 then return nil end
  return string.format('%de-%d', sum, places)
end`,
);
