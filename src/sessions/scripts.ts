import { script } from "../redis/script.js";
import { CHANNELS_FIELD, chooseIdleMs, expire, readLines, readOwn } from "./lua.js";

/** The hash as lines, or null for a wide one, and when it expires. */
export type State = [lines: string | null, expiresAt: number];

/** A session's `own` field and its granted channels. */
export type Holder = [own: string | null, channels: string | null];

/** Each key is a session. */
export const readMany = script<[], (State[0] | Error)[]>(
  `#!lua flags=no-writes
  local replies = {}
  for i, session in ipairs(KEYS) do
    local ok, reply = pcall(readLines, session)
    if not ok then reply = {err = type(reply) == 'table' and reply.err or reply} end
    replies[i] = reply
  end
  return replies`,
  { uses: [readLines] },
);

/** Restarts each session's own idle time. */
export const renewMany = script<[], null>(
  `#!lua flags=allow-oom
  for _, session in ipairs(KEYS) do
    local own = redis.pcall('HGET', session, 'own')
    if type(own) == 'string' then
      local endsAt, idleMs = string.match(own, '^(%d+)\\t(%d+)')
      expire(session, idleMs, endsAt)
    end
  end`,
  { uses: [expire] },
);

export const readWithExpiry = script<[], State>(
  `#!lua flags=no-writes
  return {readLines(KEYS[1]), redis.call('PEXPIRETIME', KEYS[1])}`,
  { uses: [readLines] },
);

export const readToken = script<[], string | null>(
  `#!lua flags=no-writes
  local own = readOwn(KEYS[1])
  return own and own.token`,
  { uses: [readOwn] },
);

export const readHolder = script<[], Holder>(`#!lua flags=no-writes
  return redis.call('HMGET', KEYS[1], 'own', '${CHANNELS_FIELD}')`);

/** Restarts the session's own idle time. */
export const renewAndReadHolder = script<[], Holder>(
  `#!lua flags=allow-oom
  local session = KEYS[1]
  local holder = redis.call('HMGET', session, 'own', '${CHANNELS_FIELD}')
  local endsAt, idleMs = string.match(holder[1] or '', '^(%d+)\\t(%d+)')
  if endsAt then expire(session, idleMs, endsAt) end
  return holder`,
  { uses: [expire] },
);

/** Restarts the idle time with a life that is not the session's own. */
export const renewFor = script<[wantedMs: number] | [wantedMs: number, loadedMs: number], null>(
  `#!lua flags=allow-oom
  local session, wantedMs, loadedMs = KEYS[1], ARGV[1], ARGV[2]
  local own = readOwn(session)
  if own then expire(session, chooseIdleMs(own, wantedMs, loadedMs), own.endsAt) end`,
  { uses: [readOwn, chooseIdleMs, expire] },
);

export const destroy = script<[], [userId: string, entry: string] | null>(
  `#!lua flags=allow-oom
  local own = readOwn(KEYS[1])
  redis.call('UNLINK', KEYS[1])
  return own and {own.userId, own.entry}`,
  { uses: [readOwn] },
);

/** Ends the session of an index entry, unless another user has signed in to it since. */
export const destroyOfUser = script<[userIdJson: string, entry: string], 0 | 1>(
  `#!lua flags=allow-oom
  local session, userId, entry = KEYS[1], ARGV[1], ARGV[2]
  local own = readOwn(session)
  local isTheirs = own and own.userId == userId
  if isTheirs or redis.call('HEXISTS', session, 'joining:' .. entry) == 1 then redis.call('UNLINK', session) end
  return isTheirs and 1 or 0`,
  { uses: [readOwn] },
);

export type EntryState = "live" | "joining" | "dead";

export const stateOfEntry = script<[entry: string], EntryState>(
  `#!lua flags=no-writes
  local session, entry = KEYS[1], ARGV[1]
  local own = readOwn(session)
  if own and own.entry == entry then return 'live' end
  return redis.call('HEXISTS', session, 'joining:' .. entry) == 1 and 'joining' or 'dead'`,
  { uses: [readOwn] },
);

/** Adds an entry and makes the index last as long as its session can. Gives some older entries, at random. */
export const addEntry = script<[entry: string, endsAt: number, sampleSize: number], string[]>(`#!lua
  local index, entry, endsAt, sampleSize = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
  local sample = redis.call('ZRANDMEMBER', index, sampleSize)
  redis.call('ZADD', index, 0, entry)
  if endsAt == '0' then
    redis.call('PERSIST', index)
  else
    redis.call('PEXPIREAT', index, endsAt, #sample == 0 and 'NX' or 'GT')
  end
  return sample`);

/** A session of stock connect-redis, and the milliseconds it has left (-1 for no end). */
export const readStock = script<[], [text: string | null, remainingMs: number]>(`#!lua flags=no-writes
  return {redis.call('GET', KEYS[1]), redis.call('PTTL', KEYS[1])}`);

/** Whether an import must leave this session alone. With `rememberMs`, that outlasts the session. */
export const isKnown = script<[] | [rememberMs: number], 0 | 1>(
  `#!lua
  local session, marker, rememberMs = KEYS[1], KEYS[2], ARGV[1]
  if redis.call('HEXISTS', session, 'own') == 0 and redis.call('EXISTS', marker) == 0 then return 0 end
  if rememberMs then
    redis.call('SET', marker, 1)
    expire(marker, rememberMs, 0)
  end
  return 1`,
  { uses: [expire] },
);
