import { firstReply, keepReply } from "../redis/idempotency.js";
import { script } from "../redis/script.js";
import { appendToStream } from "../redis/stream/index.js";

/** A stream entry as Redis gives it. `previous` chains each message to the one before. */
export type Entry = [id: string, fields: ["previous", string, "data", string]];

/** Every script takes a channel's two keys, and `historyMs` as its first argument. */
const CHANNEL = `
  local stream, marks, historyMs = KEYS[1], KEYS[2], tonumber(ARGV[1])
  local oldestMs = now() - historyMs
  local function serialOf(id) return tonumber(string.match(id, '%d+$')) end`;

/** Reads a few entries at a time, since each may be 1 MB. Also returns the id of the next, if any. */
const RANGE = `
  local function range(command, from, to, maxEntries, maxBytes)
    local entries, bytes = {}, 0
    while true do
      local step = redis.call(command, stream, from, to, 'COUNT', 8)
      for _, entry in ipairs(step) do
        if #entries == maxEntries or bytes >= maxBytes then return entries, entry[1] end
        entries[#entries + 1] = entry
        bytes = bytes + #entry[2][4]
      end
      if #step < 8 then return entries, false end
      from = '(' .. step[8][1]
    end
  end`;

/** Serials have no holes, so counting needs only the two ends. */
const UNREAD = `
  local function firstKeptAfter(id)
    return tonumber(string.match(id, '^%d+')) < oldestMs and oldestMs or '(' .. id
  end
  local function unread()
    local from = firstKeptAfter(redis.call('HGET', marks, 'read') or '0-0')
    local first = redis.call('XRANGE', stream, from, '+', 'COUNT', 1)[1]
    if not first then return 0 end
    return serialOf(redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1][1]) - serialOf(first[1]) + 1
  end`;

/**
 * Keeps a message and announces it. A `historyLength` of 0 only announces it, and its id is empty.
 * KEYS[3] is the receipt of an idempotency key: the reply is nil if that was for another request.
 */
export const publish = script<
  [historyMs: number, historyLength: number, channel: string, data: string, request: string],
  string
>(
  `#!lua
  local historyLength, channel, data, request = ARGV[2], ARGV[3], ARGV[4], ARGV[5]
  local receipt = keys.receipt and redis.call('GET', keys.receipt)
  if receipt then return firstReply(receipt, request) end

  local id = ''
  if historyLength == '0' then
    redis.call('PUBLISH', channel, '{"id":null,"data":' .. data .. '}')
  else
    id = appendToStream({entries = keys.entries, marks = keys.marks, channel = channel,
      maxLength = historyLength, keepMs = tonumber(ARGV[1])}, {data})
  end
  if keys.receipt then keepReply(keys.receipt, request, id) end
  return id
`,
  { uses: [appendToStream, firstReply, keepReply], keys: ["entries", "marks", "receipt"] },
);

/** A page of the feed, newest first, from an id or from `+`. */
export const readFeed = script<
  [historyMs: number, from: string, maxEntries: number, maxBytes: number],
  [entries: Entry[], next: string | null, unread: number]
>(`#!lua flags=no-writes${CHANNEL}${RANGE}${UNREAD}
  local entries, nextId = range('XREVRANGE', ARGV[2], oldestMs, tonumber(ARGV[3]), tonumber(ARGV[4]))
  return {entries, nextId, unread()}
`);

/** Moves the read mark forward to an id, and returns the unread count. */
export const markRead = script<
  [historyMs: number, id: string],
  number
>(`#!lua flags=allow-oom${CHANNEL}${UNREAD}
  -- The mark is always a real message's id: one from the future would hide what comes next.
  local from = firstKeptAfter(redis.call('HGET', marks, 'read') or '0-0')
  local newest = redis.call('XREVRANGE', stream, ARGV[2], from, 'COUNT', 1)[1]
  if newest then
    redis.call('HSET', marks, 'read', newest[1])
    redis.call('PEXPIRE', marks, historyMs, 'NX')
  end
  return unread()
`);
