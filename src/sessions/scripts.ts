import { script } from "../redis/script.js";
import { CHANNELS } from "./properties.js";

// A session's hash has one field for each top-level property, with its name and value both as JSON.
// The quotes set those apart from the store's own fields: `joining:<entry>` for an entry that is on its
// way into an index, and `own`, without which the hash is no session. `own` holds, with tabs between:
//   endsAt, idleMs   the absolute deadline and the idle life; 0 is none
//   createdAt        in milliseconds
//   userId, entry    its user, and its entry in that user's index; empty for none
//   token            the secret id, for the store's ids() and all()
// As six fields they would cost more to keep and to read than the rest of a usual session.
// token and userId are JSON too, so nothing in the hash holds a raw tab or a line break.

export type State = [lines: string, expiresAt: number];

/** `update` needs a live session, `import` needs none to have been there, and `replace` takes either. */
export type WriteMode = "update" | "replace" | "import";

/** The hash as one string, for record.ts. A list costs Node more, and a loop in Lua doubles Redis's time. */
const LINES = `table.concat(redis.call('HGETALL', KEYS[1]), '\\n')`;

/** Each of these is nil if there is no session. */
const OWN = `
  local endsAt, idleMs, createdAt, userId, entry, token = string.match(
    redis.call('HGET', KEYS[1], 'own') or '', '^(%d+)\\t(%d+)\\t(%d+)\\t([^\\t]*)\\t([^\\t]*)\\t(.*)')`;

const EXPIRE = `
  local function expire(session, idleMs, endsAt)
    endsAt = tonumber(endsAt)
    if idleMs ~= '0' and (endsAt == 0 or now() + idleMs < endsAt) then
      redis.call('PEXPIRE', session, idleMs)
    elseif endsAt > 0 then
      redis.call('PEXPIREAT', session, endsAt)
    else
      redis.call('PERSIST', session)
    end
  end`;

const MAY_WRITE = `${OWN}
  local isLive = endsAt ~= nil
  -- A loads the session; B logs out; A arrives here with its changes.
  if mode == 'update' and not isLive then return false end
  if mode == 'import' and (isLive or redis.call('EXISTS', KEYS[2]) == 1) then return false end`;

export const readMany = script<[], (string | Error)[]>(`#!lua flags=no-writes
  local replies = {}
  for i, session in ipairs(KEYS) do
    local fields = redis.pcall('HGETALL', session)
    replies[i] = fields.err and fields or table.concat(fields, '\\n')
  end
  return replies
`);

export const expireMany = script<number[], null>(`#!lua flags=allow-oom
  for i, session in ipairs(KEYS) do redis.call('PEXPIRE', session, ARGV[i]) end
`);

export const readWithExpiry = script<[], State>(`#!lua flags=no-writes
  return {${LINES}, redis.call('PEXPIRETIME', KEYS[1])}
`);

export const readToken = script<[], string | null>(`#!lua flags=no-writes${OWN}
  return token
`);

/** The user's id and the granted channels, each as JSON or empty, with a tab between. */
const HOLDER = `userId and userId .. '\\t' .. (redis.call('HGET', KEYS[1], '"${CHANNELS}"') or '')`;

export const readHolder = script<[], string | null>(`#!lua flags=no-writes${OWN}
  return ${HOLDER}
`);

/** Restarts the idle time, by default the session's own. Gives what `readHolder` does. */
export const renew = script<[] | [idleMs: number], string | null>(`#!lua flags=allow-oom${EXPIRE}${OWN}
  if endsAt then expire(KEYS[1], ARGV[1] or idleMs, endsAt) end
  return ${HOLDER}
`);

/** The first step of signing in (see user-index.ts): marks the hash with its future entry in the index. */
export const beginJoin = script<
  [mode: WriteMode, entrySuffix: string, absoluteMs: number],
  [entry: string, endsAt: number] | null
>(`#!lua
  local session, mode, entrySuffix, absoluteMs = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])${MAY_WRITE}

  local time = redis.call('TIME')
  local newEntry = time[1] .. string.format('%06d', time[2]) .. entrySuffix
  redis.call('HSET', session, 'joining:' .. newEntry, 1)
  if isLive then return {newEntry, tonumber(endsAt)} end
  -- Far longer than the next two steps can take. If the process dies, this is all that is left.
  redis.call('PEXPIRE', session, 60000)
  return {newEntry, absoluteMs > 0 and now() + absoluteMs or 0}
`);

/** What `write` does, as JSON. Each value is a string, which cjson passes on untouched. */
export interface WritePlan {
  /** By field: the new value, or '' to remove it. */
  changes: Record<string, string>;
  maxBytes: string;
  /** Without it, the session's own. */
  idleMs?: string;
  /** The time left, where it is not a whole idle life. */
  remainingMs?: string;
  /** These two are for a new session. */
  token?: string;
  absoluteMs?: string;
  /** The new user as JSON, or '' for none, with what `beginJoin` gave. Without it the user stays. */
  userId?: string;
  entry?: string;
  endsAt?: string;
  /** How long an import is remembered. 0 is for good. */
  rememberMs?: string;
  /** The field that `userId` was read from, and its value. The write needs it unchanged, and renews nothing. */
  userSource?: [field: string, value: string];
}

export const write = script<
  [mode: WriteMode, plan: string],
  [state: State, formerUserId: string, formerEntry: string] | "too large" | null
>(`#!lua${EXPIRE}
  local session, mode, plan = KEYS[1], ARGV[1], cjson.decode(ARGV[2])${MAY_WRITE}
  if mode == 'import' then
    redis.call('SET', KEYS[2], 1)
    expire(KEYS[2], plan.rememberMs, 0)
  end
  -- The user logged out everywhere after the entry reached the index.
  if plan.entry and redis.call('HEXISTS', session, 'joining:' .. plan.entry) == 0 then return false end
  -- A reads the user from the session; B signs that user out of it; A arrives here to list it as theirs.
  local source = plan.userSource
  if source and redis.call('HGET', session, source[1]) ~= source[2] then
    redis.call('HDEL', session, 'joining:' .. plan.entry)
    return false
  end

  local changes, before, after = plan.changes, 0, 0
  local fields = redis.call('HGETALL', session)
  for i = 1, #fields, 2 do
    local name = fields[i]
    if string.byte(name) == 34 then
      local bytes = #name + #fields[i + 1]
      before = before + bytes
      if mode ~= 'update' then changes[name] = changes[name] or '' end
      if not changes[name] then after = after + bytes end
    end
  end
  for name, value in pairs(changes) do
    if value ~= '' then after = after + #name + #value end
  end
  if plan.entry then redis.call('HDEL', session, 'joining:' .. plan.entry) end
  -- One that is over the limit already, as an imported one can be, may still shrink.
  if after > tonumber(plan.maxBytes) and after > before then return 'too large' end

  local formerUserId, formerEntry = userId or '', entry or ''
  if not isLive then
    endsAt = plan.endsAt or (plan.absoluteMs == '0' and 0 or now() + plan.absoluteMs)
    createdAt, userId, entry, token = now(), '', '', plan.token
  end
  if plan.userId then userId, entry = plan.userId, plan.entry or '' end
  idleMs = plan.idleMs or idleMs
  redis.call('HSET', session, 'own', table.concat({endsAt, idleMs, createdAt, userId, entry, token}, '\\t'))
  for name, value in pairs(changes) do
    if value == '' then redis.call('HDEL', session, name) else redis.call('HSET', session, name, value) end
  end
  -- Read first: a very short life can be over as soon as it is set.
  local lines = ${LINES}
  if not source then expire(session, plan.remainingMs or idleMs, endsAt) end
  local expiresAt = redis.call('PEXPIRETIME', session)
  return {{lines, expiresAt == -2 and now() or expiresAt}, formerUserId, formerEntry}
`);

export const destroy = script<[], [userId: string, entry: string] | null>(`#!lua flags=allow-oom${OWN}
  redis.call('DEL', KEYS[1])
  return endsAt and {userId, entry}
`);

/** Ends the session of an index entry, unless another user has signed in to it since. */
export const destroyOfUser = script<[userIdJson: string, entry: string], 0 | 1>(`#!lua flags=allow-oom${OWN}
  local isTheirs = userId == ARGV[1]
  if isTheirs or redis.call('HEXISTS', KEYS[1], 'joining:' .. ARGV[2]) == 1 then redis.call('DEL', KEYS[1]) end
  return isTheirs and 1 or 0
`);

export type Standing = "live" | "joining" | "dead";

export const standingOf = script<[entry: string], Standing>(`#!lua flags=no-writes${OWN}
  if entry == ARGV[1] then return 'live' end
  return redis.call('HEXISTS', KEYS[1], 'joining:' .. ARGV[1]) == 1 and 'joining' or 'dead'
`);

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
  return sample
`);

/** A session of stock connect-redis, and the milliseconds it has left (-1 for no end). */
export const readStock = script<[], [text: string | null, remainingMs: number]>(`#!lua flags=no-writes
  return {redis.call('GET', KEYS[1]), redis.call('PTTL', KEYS[1])}
`);

/** Whether an import must leave this session alone. With `rememberMs`, that outlasts the session. */
export const isKnown = script<[] | [rememberMs: number], 0 | 1>(`#!lua${EXPIRE}
  local session, marker, rememberMs = KEYS[1], KEYS[2], ARGV[1]
  if redis.call('HEXISTS', session, 'own') == 0 and redis.call('EXISTS', marker) == 0 then return 0 end
  if rememberMs then
    redis.call('SET', marker, 1)
    expire(marker, rememberMs, 0)
  end
  return 1
`);
