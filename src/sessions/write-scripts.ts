import { script } from "../redis/script.js";
import {
  applyChanges,
  CHANNELS_FIELD,
  chooseIdleMs,
  expire,
  keepSize,
  mayWrite,
  readLines,
  readOwn,
  readSize,
  writeOwn,
} from "./lua.js";
import type { State } from "./scripts.js";

/** `update` needs a live session, `import` needs none to have been there, and `replace` takes either. */
export type WriteMode = "update" | "replace" | "import";

/** The first step of signing in (see user-index.ts): marks the hash with its future entry in the index. */
export const beginJoin = script<
  [mode: WriteMode, entrySuffix: string, absoluteMs: number],
  [entry: string, endsAt: number] | null
>(
  `#!lua
  local session, importMarker = KEYS[1], KEYS[2]
  local mode, entrySuffix, absoluteMs = ARGV[1], ARGV[2], tonumber(ARGV[3])
  local own = readOwn(session)
  if not mayWrite(mode, own, importMarker) then return false end

  local time = redis.call('TIME')
  local entry = time[1] .. string.format('%06d', time[2]) .. entrySuffix
  redis.call('HSET', session, 'joining:' .. entry, 1)
  if own then return {entry, tonumber(own.endsAt)} end
  -- Far longer than the next two steps can take. If the process dies, this is all that is left.
  redis.call('PEXPIRE', session, 60000)
  return {entry, absoluteMs > 0 and now() + absoluteMs or 0}`,
  { uses: [readOwn, mayWrite] },
);

/** What `write` does, as JSON. Each value is a string, which cjson passes on untouched. */
export interface WritePlan {
  /** By field: the new value, or '' to remove it. */
  changes: Record<string, string>;
  maxBytes: string;
  /** Without it, the session's own. */
  idleMs?: string;
  /** From a caller that changed neither: each is written only if it is still as that caller loaded it. */
  loadedIdleMs?: string;
  loadedCookie?: string;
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
>(
  `#!lua
  local session, importMarker, mode, plan = KEYS[1], KEYS[2], ARGV[1], cjson.decode(ARGV[2])
  local own, changes, source = readOwn(session), plan.changes, plan.userSource
  if not mayWrite(mode, own, importMarker) then return false end
  if mode == 'import' then
    redis.call('SET', importMarker, 1)
    expire(importMarker, plan.rememberMs, 0)
  end
  local joining = plan.entry and 'joining:' .. plan.entry
  local function refuse(reply)
    if joining then redis.call('HDEL', session, joining) end
    return reply
  end
  -- The user logged out everywhere after the entry reached the index.
  if joining and redis.call('HEXISTS', session, joining) == 0 then return false end
  -- A reads the user from the session; B signs that user out of it; A arrives here to list it as theirs.
  if source and redis.call('HGET', session, source[1]) ~= source[2] then return refuse(false) end

  if plan.loadedCookie and redis.call('HGET', session, '"cookie"') ~= plan.loadedCookie then
    changes['"cookie"'] = nil
  end
  -- What one user was granted must not pass to the next one on that browser.
  if own and own.userId ~= '' and (plan.userId or own.userId) ~= own.userId then
    changes['${CHANNELS_FIELD}'] = changes['${CHANNELS_FIELD}'] or ''
  end
  if mode ~= 'update' then
    for _, name in ipairs(redis.call('HKEYS', session)) do
      if string.sub(name, 1, 1) == '"' then changes[name] = changes[name] or '' end
    end
  end

  local before, countedAt = readSize(session)
  local after = mode == 'update' and before or 0
  for name, value in pairs(changes) do
    local oldBytes = mode == 'update' and redis.call('HSTRLEN', session, name) or 0
    if oldBytes > 0 then after = after - #name - oldBytes end
    if value ~= '' then after = after + #name + #value end
  end
  -- One that is over the limit already, as an imported one can be, may still shrink.
  local fits = after <= math.max(tonumber(plan.maxBytes), before)
  keepSize(session, fits and after or before, countedAt)
  if not fits then return refuse('too large') end

  own = own or {
    endsAt = plan.endsAt or (plan.absoluteMs == '0' and 0 or now() + plan.absoluteMs),
    createdAt = now(), userId = '', entry = '', token = plan.token,
  }
  local formerUserId, formerEntry = own.userId, own.entry
  if plan.userId then own.userId, own.entry = plan.userId, plan.entry or '' end
  own.idleMs = chooseIdleMs(own, plan.idleMs, plan.loadedIdleMs)
  if joining then changes[joining] = '' end
  writeOwn(session, own)
  applyChanges(session, changes)
  -- Read first: a very short life can be over as soon as it is set.
  local lines = readLines(session)
  if not source then expire(session, plan.remainingMs or own.idleMs, own.endsAt) end
  local expiresAt = redis.call('PEXPIRETIME', session)
  return {{lines, expiresAt == -2 and now() or expiresAt}, formerUserId, formerEntry}`,
  {
    uses: [readOwn, mayWrite, expire, readSize, keepSize, chooseIdleMs, writeOwn, applyChanges, readLines],
  },
);
