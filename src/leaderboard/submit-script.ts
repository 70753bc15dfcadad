// `items` is a flat list with four values for each submission: member, score, mode, and the index of its
// data in ARGV, or 0 for data that stays. `held` maps a member to its stamp + score.
import { firstReply, MISMATCH } from "../redis/idempotency.js";
import { lua, script } from "../redis/script.js";
import { IDEMPOTENCY_TTL_MS } from "../support/idempotency.js";
import {
  dropWorst,
  exactSum,
  openBoard,
  PERIOD_KEYS,
  type PeriodArgs,
  positionOf,
  rankOf,
  STAMP_LENGTH,
} from "./lua.js";

/**
 * Score, rank, position and data for each submission. The score is null where the sum was refused, and the
 * data may be where the submission gave its own. A keyed reply ends with the name of its period.
 */
export type Standings = (string | number | null)[];

export const CLOSED = "closed";

/** A record would otherwise hold up to 16 MB of members' data, and take 300 ms to encode. */
const MAX_RECORDED_DATA_BYTES = 256 * 1024;

const readHeld = lua(
  [],
  `
local function readHeld(board, items)
  local names, held = {}, {}
  for i = 1, #items, 4 do names[#names + 1] = items[i] end
  for i, value in ipairs(redis.call('HMGET', board.members, unpack(names))) do held[names[i]] = value end
  return held
end`,
);

/** The score that a submission leaves, or nil for a sum that cannot be exact. */
const nextScore = lua(
  [exactSum],
  `
local function nextScore(board, old, score, mode)
  if not old then return score end
  if mode == 'add' then score = exactSum(old, score) end
  if not score then return nil end
  local was, is = tonumber(old), tonumber(score)
  return (is == was or (mode == 'best' and (is < was) == board.descending)) and old or score
end`,
);

/** Nothing rolls back, so a batch is tried before it is applied. Gives the index of its first refused sum. */
const firstRefused = lua(
  [nextScore],
  `
local function firstRefused(board, items, held)
  local scores = {}
  for i = 1, #items, 4 do
    local member = items[i]
    local old = scores[member] or held[member] and held[member]:sub(${STAMP_LENGTH + 1})
    scores[member] = nextScore(board, old, items[i + 1], items[i + 2])
    if not scores[member] then return (i - 1) / 4 end
  end
end`,
);

/**
 * Moves a member to its place in the sorted set. `old` is its stamp + score, if it has one. Gives its score,
 * rank and position, and its new stamp + score if that has changed. Gives nil for a sum that cannot be exact.
 */
const placeMember = lua(
  [nextScore, rankOf, positionOf],
  `
local function placeMember(board, member, old, submitted, mode, stamp)
  local oldScore, stamped = old and old:sub(${STAMP_LENGTH + 1}), old and old:sub(1, ${STAMP_LENGTH}) .. member
  local score, new = nextScore(board, oldScore, submitted, mode), nil
  if not score then return nil end
  if score ~= oldScore then
    if old then redis.call('ZREM', board.scores, stamped) end
    -- Redis orders ties by member, and a descending board is read backwards, so its stamps count down.
    local digits = string.format('%0${STAMP_LENGTH}x', board.descending and ${16 ** STAMP_LENGTH} - stamp or stamp)
    stamped, new = digits .. member, digits .. score
    redis.call('ZADD', board.scores, score, stamped)
  end
  return score, rankOf(board, score), positionOf(board, stamped), new
end`,
);

const storeData = lua(
  [],
  `
local function storeData(board, member, data)
  if data == 'null' then redis.call('HDEL', board.data, member) else redis.call('HSET', board.data, member, data) end
end`,
);

/** Applies the submissions in order, and gives their Standings. */
const applyScores = lua(
  [placeMember, storeData, dropWorst],
  `
local function applyScores(board, items, held, args, maxMembers)
  local stamp = redis.call('HINCRBY', board.board, 'stamps', #items / 4) - #items / 4
  local reply, changed, anyData = {}, {}, redis.call('EXISTS', board.data) == 1
  for i = 1, #items, 4 do
    local member, given, data = items[i], args[items[i + 3]], false
    stamp = stamp + 1
    local score, rank, position, new = placeMember(board, member, held[member], items[i + 1], items[i + 2], stamp)
    if new then held[member], changed[member] = new, true end
    if score and given then
      storeData(board, member, given)
      anyData = true
    elseif score then
      data = anyData and redis.call('HGET', board.data, member)
    end
    if score and maxMembers > 0 then
      -- One more than was added, so that a board over its limit comes back to it.
      for _, name in ipairs(dropWorst(board, maxMembers, 2)) do held[name], changed[name] = nil, nil end
    end
    reply[i], reply[i + 1], reply[i + 2], reply[i + 3] = score or false, rank or false, position or false, data
  end

  local fields = {}
  for member in pairs(changed) do fields[#fields + 1], fields[#fields + 2] = member, held[member] end
  if fields[1] then redis.call('HSET', board.members, unpack(fields)) end
  return reply
end`,
);

const isClosed = lua(
  [],
  `
local function isClosed(board, period, ttlMs)
  return ttlMs <= 0 or period <= (board.closedThrough or '')
end`,
);

const expireLater = lua(
  [],
  `
local function expireLater(board, period, ttlMs)
  for _, key in ipairs({board.scores, board.members, board.data}) do redis.call('PEXPIRE', key, ttlMs) end
  if redis.call('ZADD', board.periods, now() + ttlMs, period) == 1 then
    redis.call('ZREMRANGEBYSCORE', board.periods, '-inf', now())
  end
end`,
);

/** The Standings that were recorded for a key, `MISMATCH`, or nil. */
const recordedReply = lua(
  [firstReply],
  `
local function recordedReply(board, items, key, fingerprint)
  if (tonumber(redis.call('ZSCORE', board.markerDeadlines, key)) or 0) <= now() then return nil end
  local record = redis.call('HGET', board.markers, key)
  local text = record and firstReply(record, fingerprint)
  if not text or text == '${MISMATCH}' then return text end
  local reply = cjson.decode(text)
  local dataWasLeftOut = reply[#items + 2]
  for i = 1, dataWasLeftOut and #items or 0, 4 do
    reply[i + 3] = items[i + 3] == 0 and redis.call('HGET', board.data, items[i])
  end
  return reply
end`,
);

const recordReply = lua(
  [],
  `
local function recordReply(board, items, args, key, fingerprint, reply)
  local record, bytes = {unpack(reply)}, 0
  for i = 4, #items, 4 do
    record[i] = args[items[i]] or reply[i]
    bytes = bytes + #(record[i] or '')
  end
  if bytes > ${MAX_RECORDED_DATA_BYTES} then
    for i = 4, #items, 4 do record[i] = false end
    record[#items + 2] = true
  end

  -- A busy board keeps renewing these two keys, so each new record clears a few lapsed ones.
  local lapsed = redis.call('ZRANGE', board.markerDeadlines, '-inf', now(), 'BYSCORE', 'LIMIT', 0, 16)
  if lapsed[1] then
    redis.call('HDEL', board.markers, unpack(lapsed))
    redis.call('ZREM', board.markerDeadlines, unpack(lapsed))
  end
  redis.call('HSET', board.markers, key, fingerprint .. cjson.encode(record))
  redis.call('ZADD', board.markerDeadlines, now() + ${IDEMPOTENCY_TTL_MS}, key)
  redis.call('PEXPIRE', board.markers, ${IDEMPOTENCY_TTL_MS})
  redis.call('PEXPIRE', board.markerDeadlines, ${IDEMPOTENCY_TTL_MS})
end`,
);

/** What most submits leave out. */
export interface SubmitTerms {
  /** With `ttlMs`, how long it has left: a span, so that Redis's clock need not agree with this one. */
  period?: string;
  ttlMs?: number;
  maxMembers?: number;
  /** The reply to a refused sum is then its index. */
  allOrNone?: boolean;
  idempotencyKey?: string;
  fingerprint?: string;
  /** With a key: the reply is empty, so that its record is small however many scores there are. */
  withoutReply?: boolean;
}

/** Where the first of `data` stands in ARGV. */
export const FIRST_DATA_INDEX = 4;

/**
 * `request` is `[SubmitTerms, items]` as JSON. A board with periods also gives the key `periods`, and a
 * keyed submit all three that follow the period's. Gives nil if the definition is out of date.
 */
export const submit = script<
  PeriodArgs<[request: string, ...data: string[]]>,
  Standings | number | typeof MISMATCH | typeof CLOSED | null
>(
  `#!lua
  local board = openBoard(keys, ARGV[1], ARGV[2])
  if not board then return false end
  local terms, items = unpack(cjson.decode(ARGV[3]))
  local period, key = terms.period, terms.idempotencyKey

  local earlier = key and recordedReply(board, items, key, terms.fingerprint)
  if earlier then return earlier end
  if period and isClosed(board, period, terms.ttlMs) then return '${CLOSED}' end
  if #items == 0 then return {} end

  local held = readHeld(board, items)
  local refused = terms.allOrNone and firstRefused(board, items, held)
  if refused then return refused end

  local reply = applyScores(board, items, held, ARGV, terms.maxMembers or 0)
  if period then expireLater(board, period, terms.ttlMs) end
  if key then
    if terms.withoutReply then items, reply, period = {}, {}, nil end
    reply[#items + 1] = period
    recordReply(board, items, ARGV, key, terms.fingerprint, reply)
  end
  return reply
`,
  {
    keys: [...PERIOD_KEYS, "periods", "markers", "markerDeadlines"],
    uses: [openBoard, isClosed, recordedReply, readHeld, firstRefused, applyScores, expireLater, recordReply],
  },
);

/**
 * As `submit`, for a score that travels alone to a board without `maxMembers`. With nobody to share them,
 * the lists and the JSON of `submit` would only slow it down.
 */
export const submitAlone = script<
  PeriodArgs<[member: string, score: string, mode: string, data: string, ...period: (string | number)[]]>,
  Standings | typeof CLOSED | null
>(
  `#!lua
  local board = openBoard(keys, ARGV[1], ARGV[2])
  if not board then return false end
  local member, submitted, mode, given, period, ttlMs = unpack(ARGV, 3)
  if period and isClosed(board, period, tonumber(ttlMs)) then return '${CLOSED}' end

  local old, stamp = redis.call('HGET', board.members, member), redis.call('HINCRBY', board.board, 'stamps', '1')
  local score, rank, position, new = placeMember(board, member, old, submitted, mode, stamp)
  if not score then return {false} end
  if new then redis.call('HSET', board.members, member, new) end
  if given ~= '' then storeData(board, member, given) end
  if period then expireLater(board, period, ttlMs) end
  return {score, rank, position, given == '' and redis.call('HGET', board.data, member)}
`,
  { keys: [...PERIOD_KEYS, "periods"], uses: [openBoard, isClosed, placeMember, storeData, expireLater] },
);
