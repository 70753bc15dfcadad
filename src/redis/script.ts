import { createHash } from "node:crypto";

export type Argument = string | number | Buffer;

export interface Program {
  source: string;
  sha: string;
}

/** Lua that scripts share: one named function, which takes all that it needs as arguments. */
export interface LuaHelper {
  source: string;
  uses: readonly LuaHelper[];
  /** The helper that this one stands for: see `seldom`. */
  deferred?: LuaHelper;
}

export interface ScriptOptions {
  /** The helpers that the body calls. */
  uses?: readonly LuaHelper[];
  /** Names the leading keys of a call, which the body then reads as `keys.<name>`. */
  keys?: readonly string[];
  /** Whether strings in the reply stay bytes. */
  binary?: boolean;
}

export interface Script<Args extends readonly Argument[], Reply> {
  /** The script as written, for one call. */
  single: Program;
  /** The same body in a loop, for the calls of one tick. */
  batch: Program;
  /** Whether strings in the reply stay bytes. */
  binary: boolean;
  /** The names of its keys, in the order that a call must give them. */
  keyNames: readonly string[];
  /** Carries the types alone. */
  signature?: (...args: Args) => Reply;
}

const CLOCK = `
local nowMs
local function now()
  if not nowMs then
    local time = redis.call('TIME')
    nowMs = time[1] * 1000 + math.floor(time[2] / 1000)
  end
  return nowMs
end`;

/** ARGV[1] lists each call's number of keys and of arguments. One call's error fails it alone. */
const LOOP = `
local shape, replies, key, arg = cjson.decode(ARGV[1]), {}, 1, 2
for i = 1, #shape, 2 do
  local nextKey, nextArg = key + shape[i], arg + shape[i + 1]
  local ok, reply = pcall(runOne, {unpack(KEYS, key, nextKey - 1)}, {unpack(ARGV, arg, nextArg - 1)})
  if not ok then reply = {err = type(reply) == 'table' and reply.err or tostring(reply)} end
  replies[(i + 1) / 2] = reply or false
  key, arg = nextKey, nextArg
end
return replies`;

/** Declares a helper, with the helpers that it calls. */
export function lua(uses: readonly LuaHelper[], source: string): LuaHelper {
  return { source, uses };
}

/**
 * For a helper that most calls do not need. Lua defines each function of a script anew in every call, and a
 * hundred cost as much as a short call's own work. This one is called as `seldom().name(…)`, and is defined then.
 */
export function seldom(helper: LuaHelper): LuaHelper {
  return { source: "", uses: [], deferred: helper };
}

/**
 * Declares a Lua script. Its first line is `#!lua`, with `flags=no-writes` for a read and
 * `flags=allow-oom` for a write that must work on a full server. The body and its helpers may call
 * `now()` for the server's time in milliseconds.
 */
export function script<Args extends readonly Argument[], Reply>(
  source: string,
  { uses = [], keys = [], binary = false }: ScriptOptions = {},
): Script<Args, Reply> {
  const bodyStart = source.indexOf("\n");
  const namedKeys = keys.map((name, index) => `${name} = KEYS[${index + 1}]`).join(", ");
  const body = (namedKeys && `\nlocal keys = {${namedKeys}}`) + source.slice(bodyStart);
  const helpers = sourceOf(uses);
  const head = source.slice(0, bodyStart) + ((helpers + body).includes("now()") ? CLOCK : "") + helpers;
  return {
    single: program(head + body),
    batch: program(`${head}\nlocal function runOne(KEYS, ARGV)${body}\nend${LOOP}`),
    binary,
    keyNames: keys,
  };
}

function sourceOf(uses: readonly LuaHelper[]): string {
  const all = inOrderOfNeed(uses);
  const usualCount = all.size;
  const names = new Set<string | undefined>();
  for (const { deferred } of all) {
    if (!deferred) continue;
    names.add(/^local function (\w+)/m.exec(deferred.source)?.[1]);
    inOrderOfNeed([deferred], all);
  }
  const sources = Array.from(all, (helper) => helper.source);
  if (names.size === 0) return sources.join("");
  return `
local seldom, seldomHelpers${sources.slice(0, usualCount).join("")}
function seldom()
if seldomHelpers then return seldomHelpers end${sources.slice(usualCount).join("")}
seldomHelpers = {${Array.from(names, (name) => `${name} = ${name}`).join(", ")}}
return seldomHelpers
end`;
}

/** Each helper once, after those that it calls. */
function inOrderOfNeed(helpers: readonly LuaHelper[], found = new Set<LuaHelper>()): Set<LuaHelper> {
  for (const helper of helpers) if (!found.has(helper)) inOrderOfNeed(helper.uses, found).add(helper);
  return found;
}

function program(source: string): Program {
  return { source, sha: createHash("sha1").update(source).digest("hex") };
}
