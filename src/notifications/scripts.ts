import { firstReply, keepReply } from "../redis/idempotency.js";
import { publish as announce } from "../redis/publish.js";
import { lua, script } from "../redis/script.js";
import { appendToStream, marksLifeMs, partsOf, readEntries, type StoredEntry } from "../redis/stream/lua.js";

/**
 * Keeps a message and announces it. A `historyLength` of 0 only announces it, and its id is empty.
 * With an idempotency key's receipt, the reply may be `MISMATCH`.
 */
export const publish = script<
  [historyMs: number, historyLength: number, channel: string, data: string, fingerprint: string],
  string
>(
  `#!lua
  local historyMs, historyLength, channel, data, fingerprint = tonumber(ARGV[1]), unpack(ARGV, 2)
  local receipt = keys.receipt and redis.call('GET', keys.receipt)
  if receipt then return firstReply(receipt, fingerprint) end

  local id = ''
  if historyLength == '0' then
    -- Nothing is stored yet, so a refusal may be an error.
    redis.call('PUBLISH', channel, '{"id":null,"data":' .. data .. '}')
  else
    keys.channel, keys.maxLength, keys.keepMs = channel, historyLength, historyMs
    id = appendToStream(keys, {data})
  end
  if keys.receipt then keepReply(keys.receipt, fingerprint, id) end
  return id
`,
  { uses: [appendToStream, firstReply, keepReply], keys: ["entries", "marks", "receipt"] },
);

const INBOX_KEYS = ["entries", "marks", "deleted", "reader"];

/**
 * Gives the unread count, the oldest id in the feed, and the read mark. Serials have no holes but those in
 * `deleted`, so counting needs only the two ends.
 */
const standingOf = lua(
  [partsOf],
  `
local function standingOf(keys, historyMs)
  local mark = redis.call('HGET', keys.reader, 'read') or '0-0'
  local oldest = redis.call('XRANGE', keys.entries, now() - historyMs, '+', 'COUNT', 1)[1]
  if not oldest then return 0, false, mark end
  local head = redis.call('HGET', keys.marks, 'head') or redis.call('XREVRANGE', keys.entries, '+', '-', 'COUNT', 1)[1][1]
  local _, last = partsOf(head)
  local oldestMs, first = partsOf(oldest[1])
  local markMs, marked = partsOf(mark)
  if markMs >= oldestMs then first = math.max(first, marked + 1) end
  return math.max(last - first + 1 - redis.call('ZCOUNT', keys.deleted, first, last), 0), oldest[1], mark
end`,
);

/** Part of a page of the feed, newest first, from an id or from `+`. `next` is where the feed goes on. */
export const readFeed = script<
  [historyMs: number, from: string, count: number],
  [entries: StoredEntry[], next: string | null, unread: number, mark: string]
>(
  `#!lua flags=no-writes
  local historyMs, from, count = tonumber(ARGV[1]), ARGV[2], tonumber(ARGV[3])
  local unread, oldest, mark = standingOf(keys, historyMs)
  local entries = oldest and readEntries(keys, 'XREVRANGE', from, oldest, count) or {}
  local last = entries[#entries]
  return {entries, last and last[1] ~= oldest and last[2][2] or false, unread, mark}
`,
  { uses: [standingOf, readEntries], keys: INBOX_KEYS },
);

/** Moves a read mark forward to an id, tells the user's other listeners, and gives the unread count. */
export const markRead = script<[historyMs: number, id: string, changes: string, userId: string], number>(
  `#!lua flags=allow-oom
  local historyMs, id, changes, userId = tonumber(ARGV[1]), unpack(ARGV, 2)
  -- The mark is always a real message's id: one from the future would hide what comes next.
  local mark = redis.call('HGET', keys.reader, 'read') or '0-0'
  local newest = redis.call('XREVRANGE', keys.entries, id, '(' .. mark, 'COUNT', 1)[1]
  if newest then
    redis.call('HSET', keys.reader, 'read', newest[1])
    -- By then, all that it covers has left the feed.
    if redis.call('PTTL', keys.reader) < historyMs then redis.call('PEXPIRE', keys.reader, historyMs) end
  end
  local unread = standingOf(keys, historyMs)
  if newest then publish(changes, cjson.encode({type = 'read', id = newest[1], unread = unread, userId = userId})) end
  return unread
`,
  { uses: [standingOf, announce], keys: INBOX_KEYS },
);

/** Deletes a message, and notes the hole, so that a listener who resumes across it gets no reset. */
export const deleteMessage = script<
  [historyMs: number, historyLength: number, id: string, changes: string],
  0 | 1
>(
  `#!lua flags=allow-oom
  local historyMs, historyLength, id, changes = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3], ARGV[4]
  local entry = redis.call('XRANGE', keys.entries, id, id)[1]
  if not entry then return 0 end
  local _, serial = partsOf(id)
  redis.call('XDEL', keys.entries, id)
  redis.call('ZADD', keys.deleted, serial, entry[2][2])
  redis.call('PEXPIRE', keys.deleted, historyMs)
  -- Serials start afresh once the marks are gone, and no hole may be left over then.
  redis.call('PEXPIRE', keys.marks, marksLifeMs({keepMs = historyMs}))

  -- The holes are capped too. What is older than a forgotten one has over historyLength messages after it.
  if redis.call('ZCARD', keys.deleted) > historyLength then
    local ms, before = partsOf(redis.call('ZRANGE', keys.deleted, 0, 0)[1])
    redis.call('XTRIM', keys.entries, 'MINID', string.format('%d-%d', ms, before + 1))
    redis.call('ZREMRANGEBYRANK', keys.deleted, 0, 0)
  end
  publish(changes, cjson.encode({type = 'deleted', id = id}))
  return 1
`,
  { uses: [partsOf, marksLifeMs, announce], keys: INBOX_KEYS },
);

/** The head stays, one step on: every listener then finds a gap, and no read mark covers a later message. */
export const deleteChannel = script<[changes: string], null>(
  `#!lua flags=allow-oom
  local head = redis.call('HGET', keys.marks, 'head')
  if redis.call('UNLINK', keys.entries, keys.deleted) == 0 or not head then return end
  local ms, serial = partsOf(head)
  redis.call('HSET', keys.marks, 'head', string.format('%d-%d', ms, serial + 1))
  redis.call('HDEL', keys.marks, 'read')
  publish(ARGV[1], '{"type":"emptied"}')
`,
  { uses: [partsOf, announce], keys: INBOX_KEYS },
);
