// Helpers take a `stream` table: the keys `entries` and `marks`, and `keepMs`, how long an entry is kept.
import { DAY_MS } from "../../support/checks.js";
import { publish } from "../publish.js";
import { lua } from "../script.js";

/** An entry as Redis gives it. `previous` chains it to the one before. */
export type StoredEntry = [id: string, fields: ["previous", string, "data", string]];

/** `partsOf(id)` gives an id's time and serial. */
export const partsOf = lua(
  [],
  `
local function partsOf(id)
  local ms, serial = string.match(id, '^(%d+)-(%d+)$')
  return tonumber(ms), tonumber(serial)
end`,
);

/** The marks outlive the entries, so that a reader who saw the last one is not told of a gap. */
export const marksLifeMs = lua(
  [],
  `
local function marksLifeMs(stream)
  return math.max(stream.keepMs, ${7 * DAY_MS})
end`,
);

/** The newest id. A stream without one starts from an id that no earlier life of it has used. */
export const headOf = lua(
  [],
  `
local function headOf(stream)
  local id = redis.call('HGET', stream.marks, 'head')
  if id then return id end
  local newest = redis.call('XREVRANGE', stream.entries, '+', '-', 'COUNT', 1)[1]
  -- The microseconds set it apart even if Redis was emptied within this millisecond.
  id = newest and newest[1] or string.format('%d-%d', now(), redis.call('TIME')[2] % 1000)
  redis.call('HSET', stream.marks, 'head', id)
  return id
end`,
);

/**
 * `appendToStream(stream, payloads)` keeps one or more JSON texts, announces them in one PUBLISH, and gives
 * the last id. Here `stream` also has `channel`, and `maxLength`, the number of entries to keep.
 */
export const appendToStream = lua(
  [partsOf, marksLifeMs, headOf, publish],
  `
local function appendToStream(stream, payloads)
  local id, lines = headOf(stream), {}
  local ms, serial = partsOf(id)
  -- Ids must grow even if the clock steps back.
  ms = math.max(now(), ms)
  for i, data in ipairs(payloads) do
    local previous = id
    id = string.format('%d-%d', ms, serial + i)
    redis.call('XADD', stream.entries, 'MAXLEN', stream.maxLength, id, 'previous', previous, 'data', data)
    lines[i] = '{"id":"' .. id .. '","previous":"' .. previous .. '","data":' .. data .. '}'
  end
  redis.call('XTRIM', stream.entries, 'MINID', now() - stream.keepMs)
  redis.call('PEXPIRE', stream.entries, stream.keepMs)
  redis.call('HSET', stream.marks, 'head', id)
  redis.call('PEXPIRE', stream.marks, marksLifeMs(stream))
  publish(stream.channel, #lines == 1 and lines[1] or table.concat(lines, '\\n'))
  return id
end`,
);

/** One read ends at this many entries, or with the entry that passes this many bytes: a few milliseconds. */
export const MAX_READ_ENTRIES = 100;
const MAX_READ_BYTES = 256 * 1024;

/**
 * `readEntries(stream, command, from, to, count)`, with XRANGE or XREVRANGE. It takes one entry at a time,
 * as each may be 1 MB.
 */
export const readEntries = lua(
  [],
  `
local function readEntries(stream, command, from, to, count)
  local entries, bytes = {}, 0
  while #entries < count and bytes < ${MAX_READ_BYTES} do
    local entry = redis.call(command, stream.entries, from, to, 'COUNT', '1')[1]
    if not entry then break end
    entries[#entries + 1] = entry
    bytes, from = bytes + #entry[2][4], '(' .. entry[1]
  end
  return entries
end`,
);
