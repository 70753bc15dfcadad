// A job's record: "priority maxAttempts backoffMs timeoutMs more\ndata". `more` is JSON with any other
// options, and is left out if there are none. The first line is empty for the defaults. JSON text holds no
// raw line break, so one can separate the parts.
import { lua } from "../../redis/script.js";
import { DEFAULTS } from "../limits.js";

export interface StoredOptions {
  priority: number;
  maxAttempts: number;
  backoffMs: number;
  timeoutMs: number | null;
  backoff?: "fixed";
  maxBackoffMs?: number;
  name?: string;
  key?: string;
  group?: string;
  traceparent?: string;
  scheduleId?: string;
  scheduledAt?: number;
  /** In a schedule's record alone. */
  overlap?: false;
  /** `index` is the job's place among its parent's children, and `isLocal` that they share a queue. */
  parent?: { queue: string; id: string; index: number; isLocal?: true };
  /** How many it has. */
  children?: number;
  onChildFailure?: "continue";
  /** When a parent is due at the earliest. */
  notBefore?: number;
}

const { priority, maxAttempts, backoffMs } = DEFAULTS;
export const DEFAULT_OPTIONS: StoredOptions = { priority, maxAttempts, backoffMs, timeoutMs: null };
const DEFAULT_NUMBERS = `${priority} ${maxAttempts} ${backoffMs} 0`;

export function encodeRecord(options: StoredOptions, dataJson: string): string {
  if (options === DEFAULT_OPTIONS) return `\n${dataJson}`;
  const { priority, maxAttempts, backoffMs, timeoutMs, ...others } = options;
  const numbers = `${priority} ${maxAttempts} ${backoffMs} ${timeoutMs ?? 0}`;
  const more = JSON.stringify(others);
  if (more !== "{}") return `${numbers} ${more}\n${dataJson}`;
  return `${numbers === DEFAULT_NUMBERS ? "" : numbers}\n${dataJson}`;
}

export function decodeOptions(record: string): StoredOptions {
  if (record[0] === "\n") return DEFAULT_OPTIONS;
  const line = record.slice(0, record.indexOf("\n"));
  const numbers = line.split(" ", 4).map(Number);
  const [priority, maxAttempts, backoffMs, timeoutMs] = numbers as [number, number, number, number];
  const options = { priority, maxAttempts, backoffMs, timeoutMs: timeoutMs || null };
  return line.endsWith("}") ? Object.assign(options, JSON.parse(line.slice(line.indexOf("{")))) : options;
}

export function dataJsonOf(record: string): string {
  return record.slice(record.indexOf("\n") + 1);
}

/** The table that it gives may be shared, so `writeRecord` takes changes apart from it. */
export const readOptions = lua(
  [],
  `
local DEFAULT_OPTIONS = {priority = ${priority}, maxAttempts = ${maxAttempts}, backoffMs = ${backoffMs}, timeoutMs = 0}
local WITH_DEFAULTS = {__index = DEFAULT_OPTIONS}
local function readOptions(record)
  if record:byte() == 10 then return DEFAULT_OPTIONS end
  if record:find('^${DEFAULT_NUMBERS} {') then
    local more = record:sub(${DEFAULT_NUMBERS.length + 2}, record:find('\\n', 1, true))
    return setmetatable(cjson.decode(more), WITH_DEFAULTS)
  end
  local priority, maxAttempts, backoffMs, timeoutMs, more = record:match('^(%S+) (%d+) (%d+) (%d+) ?([^\\n]*)')
  local options = more == '' and {} or cjson.decode(more)
  options.priority, options.maxAttempts = tonumber(priority), tonumber(maxAttempts)
  options.backoffMs, options.timeoutMs = tonumber(backoffMs), tonumber(timeoutMs)
  return options
end`,
);

/** A quick look, which data that holds the same words can only turn to true. */
export const mayHaveKeyOrChildren = lua(
  [],
  `
local function mayHaveKeyOrChildren(record)
  return record:byte() ~= 10 and (record:find('key":', 1, true) or record:find('children":', 1, true))
end`,
);

/** A copy of `record` with other options, where `false` removes one, and perhaps with other data. */
export const writeRecord = lua(
  [readOptions],
  `
local function writeRecord(record, changes, dataJson)
  local old = readOptions(record)
  local options = {priority = old.priority, maxAttempts = old.maxAttempts, backoffMs = old.backoffMs, timeoutMs = old.timeoutMs}
  for name, value in pairs(old) do options[name] = value end
  for name, value in pairs(changes) do options[name] = value or nil end
  local line = string.format('%d %d %d %d', options.priority, options.maxAttempts, options.backoffMs, options.timeoutMs)
  options.priority, options.maxAttempts, options.backoffMs, options.timeoutMs = nil, nil, nil, nil
  if next(options) then line = line .. ' ' .. cjson.encode(options)
  elseif line == '${DEFAULT_NUMBERS}' then line = '' end
  return line .. '\\n' .. (dataJson or record:sub(record:find('\\n', 1, true) + 1))
end`,
);
