import { script } from "../redis/script.js";
import type { Algorithm } from "./algorithms.js";
import { GENERATION_LENGTH } from "./definition.js";
import { DEFINITION_FIELD } from "./keys.js";

/**
 * The stored definition, if it is not the one expected. Otherwise the time, and four values for each
 * request: the wait (or the subject's own limits, if not those expected), then what remains of the
 * tightest limit, when that grows, and which limit it is. Some actions add details of their own.
 */
export type Verdicts = string | (number | string)[];
export const VERDICT_LENGTH = 4;

type CountingArgs = [
  stored: string,
  ownLimits: string,
  layout: string,
  costs: string,
  argument: number | string,
];

/** An attempt whose outcome has not come after this long has failed. */
export const ATTEMPT_OPEN_MS = 60_000;

/** An action's Lua. */
interface Steps {
  flags?: "no-writes" | "allow-oom";
  /** The function of the algorithm that it calls, beside the common ones. */
  uses?: "charge" | "refund";
  /** Before the rest. Like `last`, it is for an action that takes one request at a time. */
  first?: string;
  /** For each counter `c`. */
  counter: string;
  /** For the key `block`, where the limiter has `blockMs`. It runs before the counters' step. */
  block?: string;
  /** After the rest. It may add details to the reply, from place 6 on. */
  last?: string;
}

const line = (lua: string | undefined): string => (lua ? `\n      ${lua}` : "");

/**
 * Applies an action to each request of a batch. KEYS are the limiter's hash, then each request's counters
 * and perhaps its block, and last, unless the action is `consume`, the subject's open attempts.
 * A counter is read once and written once, however many requests share it.
 */
const counting = (algorithm: Algorithm, { flags, uses, first, counter, block, last }: Steps) =>
  script<CountingArgs, Verdicts>(`#!lua${flags ? ` flags=${flags}` : ""}
  local definition, ownLimits, layout, costs = ARGV[1], ARGV[2], cjson.decode(ARGV[3]), cjson.decode(ARGV[4])
  local subjectAt, limits, windows, blockMs = layout[1], layout[2], layout[3], layout[4]
  local width, time = #limits, now()
  local stride = blockMs and width + 1 or width
  local function whole(number) return string.format('%d', number) end${algorithm.common}${uses ? algorithm[uses] : ""}

  -- The caller chose the keys by the rules it last saw. If another instance has changed them since,
  -- it is told the new ones, and nothing is counted under the old.
  local fields = {}
  for request = 1, #costs do fields[request] = string.sub(KEYS[2 + (request - 1) * stride], subjectAt) end
  local rules = redis.call('HMGET', KEYS[1], '${DEFINITION_FIELD}', unpack(fields))
  if (rules[1] or '') ~= definition then return rules[1] or '' end

  local values, loaded, counters, reply = redis.call('MGET', unpack(KEYS, 2)), {}, {}, {time}
  for request = 1, #costs do
    local cost, first, waitMs, least, resetMs, tightest = costs[request], (request - 1) * stride, 0, 0, 0, 0
    if (rules[request + 1] or '') ~= ownLimits then
      waitMs = rules[request + 1] or ''
    else${line(first)}
      for i = 1, width do
        local key = KEYS[first + i + 1]
        local c = loaded[key] or load(key, values[first + i], limits[i], windows[i])
        local needed = wait(c, cost)
        if needed > waitMs then waitMs = needed end
        loaded[key], counters[i] = c, c
      end
      local blockedMs = 0
      if blockMs then
        local block = KEYS[first + stride + 1]
        blockedMs = math.max(0, redis.call('PEXPIRETIME', block) - time)${line(block)}
        waitMs = math.max(waitMs, blockedMs)
      end
      for i = 1, width do
        local c = counters[i]
        ${counter}
        local remaining, growsIn = standing(c)
        if i == 1 or remaining < least or (remaining == least and growsIn > resetMs) then
          least, resetMs, tightest = remaining, growsIn, i - 1
        end
      end
      if blockedMs > 0 then least, resetMs = 0, math.max(blockedMs, least == 0 and resetMs or 0) end${line(last)}
    end
    local at = (request - 1) * ${VERDICT_LENGTH} + 2
    reply[at] = waitMs
    reply[at + 1] = least
    reply[at + 2] = resetMs
    reply[at + 3] = tightest
  end
  for key, c in pairs(loaded) do
    if c.changed then save(key, c) end
  end
  return reply`);

export function countingScripts(algorithm: Algorithm) {
  const leaveAlone = "c.changed = false";
  const chargeIfFree = "if waitMs == 0 then charge(c, cost); c.changed = true end";
  const closeAttempt = `local attempts, id = KEYS[#KEYS], ARGV[5]
      redis.call('ZREMRANGEBYSCORE', attempts, '-inf', whole(time - ${ATTEMPT_OPEN_MS}))
      local beganAt = tonumber(redis.call('ZSCORE', attempts, id) or '')
      redis.call('ZREM', attempts, id)`;
  return {
    consume: counting(algorithm, {
      uses: "charge",
      counter: chargeIfFree,
      // A refusal during a block does not lengthen it, and a cost that could never pass starts none.
      block: `if waitMs > 0 and blockedMs == 0 and blockMs > 0 and cost <= math.min(unpack(limits)) then
          blockedMs = blockMs
          redis.call('SET', block, 'over-limit', 'PXAT', whole(time + blockMs))
        end`,
    }),
    /** Its argument is the attempt's id. It tells how many open attempts are worth waiting for. */
    attempt: counting(algorithm, {
      uses: "charge",
      counter: chargeIfFree,
      last: `local attempts, id = KEYS[#KEYS], ARGV[5]
      redis.call('ZREMRANGEBYSCORE', attempts, '-inf', whole(time - ${ATTEMPT_OPEN_MS}))
      if waitMs == 0 then
        redis.call('ZADD', attempts, whole(time), id)
        redis.call('PEXPIRE', attempts, ${ATTEMPT_OPEN_MS})
      end
      reply[6] = blockedMs > 0 and 0 or redis.call('ZCARD', attempts)`,
    }),
    succeed: counting(algorithm, {
      flags: "allow-oom",
      uses: "refund",
      first: closeAttempt,
      counter: "if beganAt and values[first + i] then refund(c, cost, beganAt); c.changed = true end",
    }),
    fail: counting(algorithm, {
      first: closeAttempt,
      counter: leaveAlone,
      // With the limit used up and no attempt open, every charge is a failure.
      block: `if beganAt and waitMs > 0 and blockedMs == 0 and blockMs > 0 and redis.call('ZCARD', attempts) == 0 then
          redis.call('SET', block, 'failed-attempts', 'PXAT', whole(time + blockMs))
        end`,
    }),
    /** It tells how long the block lasts, and why it began. */
    peek: counting(algorithm, {
      flags: "no-writes",
      counter: leaveAlone,
      last: "reply[6], reply[7] = blockedMs, blockMs and values[first + stride] or ''",
    }),
    /** Its argument is the time of the charge. */
    refund: counting(algorithm, {
      flags: "allow-oom",
      uses: "refund",
      first: "local chargedAt = math.min(tonumber(ARGV[5]), time)",
      counter: "if values[first + i] then refund(c, cost, chargedAt); c.changed = true end",
    }),
    reset: counting(algorithm, {
      flags: "allow-oom",
      counter: `redis.call('DEL', KEYS[first + i + 1]); ${leaveAlone}`,
      block: "redis.call('DEL', block)",
      last: "redis.call('DEL', KEYS[#KEYS])",
    }),
    unblock: counting(algorithm, {
      flags: "allow-oom",
      counter: leaveAlone,
      block: "redis.call('DEL', block)",
    }),
    /** Its cost is the block's length. */
    block: counting(algorithm, {
      counter: leaveAlone,
      block: "redis.call('SET', block, 'manual', 'PXAT', whole(time + cost))",
    }),
  };
}

export type CountOnesArgs = [
  stored: string,
  ownLimits: string,
  subjectAt: number,
  limit: number,
  windowMs: number,
  aligned: 0 | 1,
];

/**
 * `consume` for the commonest case: a cost of 1 against one fixed window. It takes Redis a third of the
 * time. After the time, its reply has one value for each request: the subject's own limits if not those
 * expected, or else a number that holds what remains (-1 for a refusal) and the time to the window's end.
 */
export const countOnes = script<CountOnesArgs, Verdicts>(`#!lua
  local call, keys, time = redis.call, KEYS, now()
  local stored, ownLimits, limit, window = ARGV[1], ARGV[2], tonumber(ARGV[4]), tonumber(ARGV[5])
  local ruleCount = call('HLEN', keys[1])
  local definition = ruleCount > 0 and call('HGET', keys[1], '${DEFINITION_FIELD}')
  if (definition or '') ~= stored then return definition or '' end
  local anyOwnLimits = ruleCount > (definition and 1 or 0)

  local reply, newEnd = {time}, time + window - (ARGV[6] == '1' and time % window or 0)
  for i = 2, #keys do
    local key = keys[i]
    local actual = anyOwnLimits and call('HGET', keys[1], string.sub(key, ARGV[3])) or ''
    if actual ~= ownLimits then
      reply[i] = actual
    else
      local remaining, ends = limit - call('INCR', key), call('PEXPIRETIME', key)
      if ends <= time or ends > time + window then
        -- Redis keeps a key through its last millisecond, which belongs to the next window.
        if ends >= 0 and ends <= time then remaining = limit - 1; call('SET', key, '1') end
        ends = newEnd
        call('PEXPIREAT', key, string.format('%d', ends))
      end
      if remaining < 0 then remaining = -1; call('DECR', key) end
      reply[i] = remaining * window + (ends - time - 1)
    end
  end
  return reply`);

/** The reply of `countOnes` in the form of the other scripts'. */
export function asVerdicts(reply: (number | string)[], windowMs: number): (number | string)[] {
  const verdicts = reply.slice(0, 1);
  for (let at = 1; at < reply.length; at++) {
    const value = reply[at] as number | string;
    if (typeof value === "string") {
      verdicts.push(value, 0, 0, 0);
      continue;
    }
    const remaining = Math.floor(value / windowMs);
    const resetMs = value - remaining * windowMs + 1;
    verdicts.push(remaining < 0 ? resetMs : 0, Math.max(remaining, 0), resetMs, 0);
  }
  return verdicts;
}

/** Stores a definition. A replacement keeps the generation, and so the counts. */
export const storeDefinition = script<
  [generation: string, json: string],
  [created: 0 | 1, stored: string]
>(`#!lua
  local limiter, generation, json = KEYS[1], ARGV[1], ARGV[2]
  local old = redis.call('HGET', limiter, '${DEFINITION_FIELD}')
  local stored = (old and string.sub(old, 1, ${GENERATION_LENGTH}) or generation) .. json
  redis.call('HSET', limiter, '${DEFINITION_FIELD}', stored)
  return {old and 0 or 1, stored}`);

/** Gives a subject its own limits: 1 if it had none, else 0. Null if the limiter must be stored and is not. */
export const storeOwnLimits = script<[field: string, json: string, mustBeStored: 0 | 1], 0 | 1 | null>(`#!lua
  local limiter, field, json, mustBeStored = KEYS[1], ARGV[1], ARGV[2], ARGV[3] == '1'
  if mustBeStored and redis.call('HEXISTS', limiter, '${DEFINITION_FIELD}') == 0 then return false end
  return redis.call('HSET', limiter, field, json)`);
