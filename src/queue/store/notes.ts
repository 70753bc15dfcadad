// What only some jobs have is in the hash `notes`, under "<id>:<kind>", and goes with the job's record.
// Logs, failures and steps are lines of JSON, each ended by a line break.
import { lua } from "../../redis/script.js";
import { MAX_FAILURES, MAX_LOG_LINES, MAX_STEPS, MAX_STEPS_BYTES } from "../limits.js";
import { LARGE_BYTES, prefixOf, setMeta, whole, write } from "./queue-state.js";

/** `since` is when a job joined the line, if that was not when it was added. */
const KINDS = ["logs", "failures", "steps", "since", "awaited"];

/** A job's logs, failures and steps. */
export type StoredHistory = [logs: string | null, failures: string | null, steps: string | null];

export function decodeLines<Line>(lines: string | null | undefined): Line[] {
  return lines ? JSON.parse(`[${lines.slice(0, -1).replaceAll("\n", ",")}]`) : [];
}

export const readNote = lua(
  [],
  `
local function readNote(queue, field)
  local note = redis.call('HGET', queue.keys.notes, field)
  queue.bytes = queue.bytes + (note and #note or 0)
  return note
end`,
);

export const putNote = lua(
  [setMeta],
  `
local function putNote(queue, field, note)
  redis.call('HSET', queue.keys.notes, field, note)
  setMeta(queue, 'hasNotes', '1')
  if #note > ${LARGE_BYTES} then setMeta(queue, 'hasLarge', '1') end
end`,
);

export const readHistory = lua(
  [],
  `
local function readHistory(queue, id)
  if not queue.meta.hasNotes then return false end
  local history = redis.call('HMGET', queue.keys.notes, id .. ':logs', id .. ':failures', id .. ':steps')
  for _, note in ipairs(history) do queue.bytes = queue.bytes + (note and #note or 0) end
  return history
end`,
);

/** For up to 1,000 jobs, as Lua can unpack 8,000 values. */
export const eraseNotes = lua(
  [],
  `
local function eraseNotes(queue, ids)
  local fields, count = {}, 0
  for _, id in ipairs(ids) do
    ${KINDS.map((kind, index) => `fields[count + ${index + 1}] = id .. ':${kind}'`).join("\n    ")}
    count = count + ${KINDS.length}
  end
  redis.call('HDEL', queue.keys.notes, unpack(fields))
end`,
);

/** Deletes all that is stored under an id. The caller takes the id out of its set. */
export const erase = lua(
  [write],
  `
local function erase(queue, id)
  local keys = queue.keys
  write(queue, 'HDEL', keys.jobs, id)
  write(queue, 'HDEL', keys.runs, id)
  if not queue.meta.hasNotes then return end
  ${KINDS.map((kind) => `write(queue, 'HDEL', keys.notes, id .. ':${kind}')`).join("\n  ")}
end`,
);

/** An earlier release drops a job and leaves its notes. This looks at a few, and deletes such ones. */
export const dropStrayNotes = lua(
  [setMeta, prefixOf],
  `
local function dropStrayNotes(queue, count)
  if not queue.meta.hasNotes then return end
  -- An ACL rule written for that release lacks this command.
  local fields = redis.pcall('HRANDFIELD', queue.keys.notes, count)
  if fields.err then return end
  if #fields == 0 then setMeta(queue, 'hasNotes', nil) end
  for _, field in ipairs(fields) do
    local key = field:match('^key:(.*)')
    local id = key and redis.call('HGET', queue.keys.notes, field):match('^%d+$') or field:match('^%d+')
    if id and redis.call('HEXISTS', queue.keys.jobs, id) == 0 then
      redis.call('HDEL', queue.keys.notes, field)
      if key then redis.call('ZREM', queue.keys.keyed, prefixOf(key) .. id) end
    end
  end
end`,
);

const lineEndsOf = lua(
  [],
  `
local function lineEndsOf(lines)
  local ends, at = {}, lines:find('\\n', 1, true)
  while at do ends[#ends + 1], at = at, lines:find('\\n', at + 1, true) end
  return ends
end`,
);

const appendLines = lua(
  [readNote, putNote, lineEndsOf],
  `
local function appendLines(queue, field, added, keep)
  local lines = (readNote(queue, field) or '') .. added .. '\\n'
  local ends = lineEndsOf(lines)
  putNote(queue, field, #ends > keep and lines:sub(ends[#ends - keep] + 1) or lines)
end`,
);

/** `from` counts the lines that this attempt logged before these. Without it, all are new. */
export const addLogs = lua(
  [appendLines],
  `
local function addLogs(queue, job, lines, from)
  local known = from and math.max((job.extras.logged or 0) - from, 0) or 0
  if known >= #lines then return end
  appendLines(queue, job.id .. ':logs', table.concat(lines, '\\n', known + 1), ${MAX_LOG_LINES})
  if from then job.extras.logged = from + #lines end
end`,
);

export const addFailure = lua(
  [appendLines, whole],
  `
local function addFailure(queue, job, messageJson, stackJson, at)
  local failure = '{"attempt":' .. job.attempts .. ',"at":' .. whole(at or now()) ..
    ',"message":' .. messageJson .. ',"stack":' .. (stackJson or 'null') .. '}'
  appendLines(queue, job.id .. ':failures', failure, ${MAX_FAILURES})
end`,
);

/** Gives 'added', 'known' if the job has a step of this name, or 'full'. `rest` is the step's last member. */
export const addStep = lua(
  [readNote, putNote, lineEndsOf, whole],
  `
local function addStep(queue, job, nameJson, rest)
  local steps, start = readNote(queue, job.id .. ':steps') or '', '{"name":' .. nameJson .. ','
  if steps:sub(1, #start) == start or steps:find('\\n' .. start, 1, true) then return 'known' end
  steps = steps .. start .. '"at":' .. whole(now()) .. ',' .. rest .. '}\\n'
  if #steps > ${MAX_STEPS_BYTES} or #lineEndsOf(steps) > ${MAX_STEPS} then return 'full' end
  putNote(queue, job.id .. ':steps', steps)
  return 'added'
end`,
);
