import { lua } from "../redis/script.js";
import { CHANNELS } from "./properties.js";

// A session's hash has one field for each top-level property, with its name and value both as JSON.
// The quotes set those apart from the store's own fields:
//   own               without it the hash is no session. It holds, with tabs between:
//     endsAt, idleMs    the absolute deadline and the idle life; 0 is none
//     createdAt         in milliseconds
//     userId, entry     its user, and its entry in that user's index; empty for none
//     token             the secret id, for the store's ids() and all()
//   joining:<entry>   an entry that is on its way into an index
//   size              in a wide session: its bytes, a tab, and when they were last counted
// As six fields, `own` would cost more to keep and to read than the rest of a usual session.
// token and userId are JSON too, so no property holds a raw tab and nothing holds a line break.

/** A session with more fields than this is wide. Lua takes a microsecond for each, so it avoids them. */
const WIDE = 100;
/** Version 0.1 writes without updating `size`, so a count is trusted only this long. */
const RECOUNT_MS = 10_000;

export const CHANNELS_FIELD = JSON.stringify(CHANNELS);

/** The parts of `own`, or nil if there is no session. */
export const readOwn = lua(
  [],
  `
local function readOwn(session)
  local endsAt, idleMs, createdAt, userId, entry, token = string.match(
    redis.call('HGET', session, 'own') or '', '^(%d+)\\t(%d+)\\t(%d+)\\t([^\\t]*)\\t([^\\t]*)\\t(.*)')
  return endsAt and
    {endsAt = endsAt, idleMs = idleMs, createdAt = createdAt, userId = userId, entry = entry, token = token}
end`,
);

export const writeOwn = lua(
  [],
  `
local function writeOwn(session, own)
  local parts = {own.endsAt, own.idleMs, own.createdAt, own.userId, own.entry, own.token}
  redis.call('HSET', session, 'own', table.concat(parts, '\\t'))
end`,
);

/** Gives a key `idleMs` to live, but not past `endsAt`. */
export const expire = lua(
  [],
  `
local function expire(key, idleMs, endsAt)
  endsAt = tonumber(endsAt)
  if idleMs ~= '0' and (endsAt == 0 or now() + idleMs < endsAt) then
    redis.call('PEXPIRE', key, idleMs)
  elseif endsAt > 0 then
    redis.call('PEXPIREAT', key, endsAt)
  else
    redis.call('PERSIST', key)
  end
end`,
);

/** The idle life that a call gets: the one it wants, unless the one that it loaded has been changed. */
export const chooseIdleMs = lua(
  [],
  `
local function chooseIdleMs(own, wantedMs, loadedMs)
  -- A loads a session of a minute; B makes it a month; A arrives here to renew it for a minute.
  if loadedMs and loadedMs ~= own.idleMs then return own.idleMs end
  return wantedMs or own.idleMs
end`,
);

export const mayWrite = lua(
  [],
  `
local function mayWrite(mode, own, importMarker)
  -- A loads the session; B logs out; A arrives here with its changes.
  if mode == 'update' then return own ~= nil end
  return mode ~= 'import' or (not own and redis.call('EXISTS', importMarker) == 0)
end`,
);

/** The hash as one string, since a list costs Node more. False for a wide one, which Node reads by itself. */
export const readLines = lua(
  [],
  `
local function readLines(session)
  return redis.call('HLEN', session) <= ${WIDE} and table.concat(redis.call('HGETALL', session), '\\n')
end`,
);

/** The bytes of a session's properties. For a wide one also when they were counted, to give to `keepSize`. */
export const readSize = lua(
  [],
  `
local function readSize(session)
  local kept, countedAt = string.match(redis.call('HGET', session, 'size') or '', '^(%d+)\\t(%d+)')
  if kept and now() - countedAt < ${RECOUNT_MS} then return tonumber(kept), countedAt end
  local fields, bytes = redis.call('HGETALL', session), 0
  for i = 1, #fields, 2 do
    if string.sub(fields[i], 1, 1) == '"' then bytes = bytes + #fields[i] + #fields[i + 1] end
  end
  return bytes, #fields > ${2 * WIDE} and now()
end`,
);

export const keepSize = lua(
  [],
  `
local function keepSize(session, bytes, countedAt)
  if countedAt then redis.call('HSET', session, 'size', math.max(bytes, 0) .. '\\t' .. countedAt) end
end`,
);

/** `changes` maps a field to its new value, or to '' to remove it. */
export const applyChanges = lua(
  [],
  `
local function applyChanges(session, changes)
  local words = {HSET = {}, HDEL = {}}
  for name, value in pairs(changes) do
    local list = value == '' and words.HDEL or words.HSET
    list[#list + 1] = name
    if value ~= '' then list[#list + 1] = value end
  end
  for command, list in pairs(words) do
    -- unpack fails at 8,000 values.
    for first = 1, #list, 1000 do redis.call(command, session, unpack(list, first, math.min(first + 999, #list))) end
  end
end`,
);
