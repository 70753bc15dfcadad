// Each of these gives nil if the caller's definition is out of date.
import { lua, script } from "../redis/script.js";
import type { Row } from "./entry.js";
import {
  dropWorst,
  openBoard,
  PERIOD_KEYS,
  type PeriodArgs,
  positionOf,
  rankOf,
  STAMP_LENGTH,
} from "./lua.js";

export type Rows = [total: number, rows: Row[]];

/** The stamped members from one position to another, each followed by its score. */
const rangeOf = lua(
  [],
  `
local function rangeOf(board, first, last)
  return redis.call(board.descending and 'ZREVRANGE' or 'ZRANGE', board.scores, first - 1, last - 1, 'WITHSCORES')
end`,
);

/** The position of the last member whose score is this one or better. */
const lastPositionAt = lua(
  [],
  `
local function lastPositionAt(board, score)
  if board.descending then return redis.call('ZCOUNT', board.scores, score, '+inf') end
  return redis.call('ZCOUNT', board.scores, '-inf', score)
end`,
);

/** A member's row without its data, or nil. */
const rowOf = lua(
  [rankOf, positionOf],
  `
local function rowOf(board, member)
  local held = redis.call('HGET', board.members, member)
  if not held then return nil end
  local stamped, score = held:sub(1, ${STAMP_LENGTH}) .. member, held:sub(${STAMP_LENGTH + 1})
  return {stamped, score, rankOf(board, score), positionOf(board, stamped)}
end`,
);

/** Only the first row's rank is counted. Each later one shares the rank above, or equals its position. */
const rowsBetween = lua(
  [rangeOf, rankOf],
  `
local function rowsBetween(board, first, last)
  if last < first then return {} end
  local range, rows, rank = rangeOf(board, first, last), {}, nil
  for i = 1, #range, 2 do
    local score, position = range[i + 1], first + #rows
    if i == 1 then rank = rankOf(board, score) elseif score ~= range[i - 1] then rank = position end
    rows[#rows + 1] = {range[i], score, rank, position}
  end
  return rows
end`,
);

const withData = lua(
  [],
  `
local function withData(board, rows)
  for _, row in ipairs(rows) do row[5] = redis.call('HGET', board.data, row[1]:sub(${STAMP_LENGTH + 1})) end
  return rows
end`,
);

/** How many rows stand up to and including the place of an earlier page's last row. */
const rowsUpTo = lua(
  [positionOf, rankOf, rangeOf, lastPositionAt],
  `
local function rowsUpTo(board, score, stamped)
  if tonumber(redis.call('ZSCORE', board.scores, stamped)) == tonumber(score) then
    return positionOf(board, stamped)
  end
  -- That member has moved. Bisect its old ties for the place where it stood.
  local stamp = tonumber(stamped:sub(1, ${STAMP_LENGTH}), 16)
  local low, high = rankOf(board, score) - 1, lastPositionAt(board, score)
  while low < high do
    local middle = math.floor((low + high) / 2)
    local other = tonumber(rangeOf(board, middle + 1, middle + 1)[1]:sub(1, ${STAMP_LENGTH}), 16)
    if (other > stamp) == board.descending then low = middle + 1 else high = middle end
  end
  return low
end`,
);

/** Which rows `readPage` gives. Scores are text, since Lua would write a number back with 14 digits. */
export interface PageQuery {
  count: number;
  offset: number;
  after?: { score: string; stampedMember: string };
  members?: string[];
  minScore?: string;
  maxScore?: string;
  maxRank?: number;
}

/** Up to `count` rows, by a `PageQuery` as JSON. */
export const readPage = script<PeriodArgs<[query: string]>, Rows | null>(
  `#!lua flags=no-writes
  local board, query = openBoard(keys, ARGV[1], ARGV[2]), cjson.decode(ARGV[3])
  if not board then return false end
  local total = redis.call('ZCARD', board.scores)

  -- Every bound becomes a span of positions.
  local best, worst = query.minScore, query.maxScore
  if board.descending then best, worst = worst, best end
  local first = (best and rankOf(board, best) or 1) + query.offset
  local last = worst and lastPositionAt(board, worst) or total
  if query.after then first = math.max(first, rowsUpTo(board, query.after.score, query.after.stampedMember) + 1) end
  if query.maxRank and query.maxRank < last then
    last = lastPositionAt(board, rangeOf(board, query.maxRank, query.maxRank)[2])
  end
  if not query.members then
    return {total, withData(board, rowsBetween(board, first, math.min(last, first + query.count - 1)))}
  end

  local rows, POSITION = {}, 4
  for _, member in ipairs(query.members) do
    local row = rowOf(board, member)
    if row and row[POSITION] >= first and row[POSITION] <= last then rows[#rows + 1] = row end
  end
  table.sort(rows, function(a, b) return a[POSITION] < b[POSITION] end)
  return {total, withData(board, {unpack(rows, 1, math.min(query.count, #rows))})}
`,
  {
    keys: PERIOD_KEYS,
    uses: [openBoard, rankOf, rangeOf, lastPositionAt, rowsUpTo, rowOf, rowsBetween, withData],
  },
);

/** A member's row with `radius` rows on each side. No rows if the member is absent. */
export const readAround = script<PeriodArgs<[member: string, radius: number]>, Rows | null>(
  `#!lua flags=no-writes
  local board, member, radius = openBoard(keys, ARGV[1], ARGV[2]), ARGV[3], tonumber(ARGV[4])
  if not board then return false end
  local rows = {rowOf(board, member)}
  if rows[1] and radius > 0 then
    local position = rows[1][4]
    rows = rowsBetween(board, math.max(position - radius, 1), position + radius)
  end
  return {redis.call('ZCARD', board.scores), withData(board, rows)}
`,
  { keys: PERIOD_KEYS, uses: [openBoard, rowOf, rowsBetween, withData] },
);

/** Works on a closed period too, so that a cheat can be taken out before the prizes are paid. */
export const removeMember = script<PeriodArgs<[member: string]>, 0 | 1 | null>(
  `#!lua flags=allow-oom
  local board, member = openBoard(keys, ARGV[1], ARGV[2]), ARGV[3]
  if not board then return false end
  local held = redis.call('HGET', board.members, member)
  if not held then return 0 end
  redis.call('ZREM', board.scores, held:sub(1, ${STAMP_LENGTH}) .. member)
  redis.call('HDEL', board.members, member)
  redis.call('HDEL', board.data, member)
  return 1
`,
  { keys: PERIOD_KEYS, uses: [openBoard] },
);

/** One step of cutting a period down to a new `maxMembers`. Gives how many it dropped. */
export const trim = script<PeriodArgs<[maxMembers: number]>, number | null>(
  `#!lua flags=allow-oom
  local board = openBoard(keys, ARGV[1], ARGV[2])
  if not board then return false end
  return #dropWorst(board, tonumber(ARGV[3]), 1000)
`,
  { keys: PERIOD_KEYS, uses: [openBoard, dropWorst] },
);
