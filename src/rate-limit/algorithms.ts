/**
 * Each algorithm is the same few Lua functions over a counter `c`, a table with `limit` and `window`:
 *
 *   load(key, stored, limit, window)   the counter as of `time`, from the key's value or false
 *   standing(c)                        what remains, and the milliseconds until that grows
 *   wait(c, cost)                      the milliseconds until `cost` fits, or 0
 *   save(key, c)
 *   charge(c, cost), refund(c, cost, chargedAt)
 */
export interface Algorithm {
  /** The first four, which every script needs. */
  common: string;
  charge: string;
  refund: string;
}

/** `windowEnd` is Lua for the end of a window that opens now. */
const fixedWindow = (windowEnd: string): Algorithm => ({
  common: `
  local function load(key, stored, limit, window)
    local ends = stored and redis.call('PEXPIRETIME', key) or 0
    local lasts = ends > time and ends <= time + window
    -- A counter without a TTL would refuse for ever. It keeps its count, and gets one more window.
    local used = (ends > time or ends == -1) and tonumber(stored) or 0
    return {
      limit = limit, window = window, used = used, saved = stored and tonumber(stored) or 0,
      ends = lasts and ends or ${windowEnd}, lasts = lasts, changed = used > 0 and not lasts,
    }
  end
  local function standing(c)
    if c.used == 0 then return c.limit, 0 end
    return c.used < c.limit and c.limit - c.used or 0, c.ends - time
  end
  local function wait(c, cost) return c.used + cost > c.limit and c.ends - time or 0 end
  local function save(key, c)
    local added = c.used - c.saved
    if added == 1 then redis.call('INCR', key)
    elseif added ~= 0 then redis.call('INCRBY', key, whole(added)) end
    if not c.lasts then redis.call('PEXPIREAT', key, whole(c.ends)) end
  end`,
  charge: `
  local function charge(c, cost) c.used = c.used + cost end`,
  refund: `
  local function refund(c, cost, chargedAt)
    if chargedAt >= c.ends - c.window then c.used = math.max(0, c.used - cost) end
  end`,
});

/**
 * A log of time, cost, time, cost. Past 64 entries' worth of limit, the charges of each 64th of the
 * window share an entry with the latest of their times. That bounds the log, and errs towards refusing.
 */
const slidingWindow: Algorithm = {
  common: `
  local function load(_, stored, limit, window)
    local old, log, used = stored and cmsgpack.unpack(stored) or {}, {}, 0
    for i = 1, #old, 2 do
      if old[i] + window > time and old[i + 1] > 0 then
        log[#log + 1] = old[i]
        log[#log + 1] = old[i + 1]
        used = used + old[i + 1]
      end
    end
    return {limit = limit, window = window, used = used, log = log}
  end
  local function wait(c, cost)
    local excess = c.used + cost - c.limit
    if excess <= 0 then return 0 end
    for i = 1, #c.log, 2 do
      excess = excess - c.log[i + 1]
      if excess <= 0 then return c.log[i] + c.window - time end
    end
    return c.window
  end
  local function standing(c)
    local remaining = math.max(0, c.limit - c.used)
    return remaining, c.used > 0 and wait(c, remaining + 1) or 0
  end
  local function save(key, c) redis.call('SET', key, cmsgpack.pack(c.log), 'PX', whole(c.window)) end`,
  charge: `
  local function charge(c, cost)
    local log, last, slice = c.log, #c.log, c.limit > 64 and math.ceil(c.window / 64) or 1
    if last > 0 and math.floor(log[last - 1] / slice) >= math.floor(time / slice) then
      log[last - 1], log[last] = math.max(time, log[last - 1]), log[last] + cost
    else
      log[last + 1], log[last + 2] = time, cost
    end
    c.used = c.used + cost
  end`,
  refund: `
  local function refund(c, cost, chargedAt)
    if chargedAt + c.window <= time then return end
    local entry = #c.log - 1
    while entry > 1 and c.log[entry - 2] >= chargedAt do entry = entry - 2 end
    for i = entry, 1, -2 do
      local part = math.min(cost, c.log[i + 1])
      c.log[i + 1], c.used, cost = c.log[i + 1] - part, c.used - part, cost - part
    end
  end`,
};

/** `debt` is the missing tokens times the window, so a millisecond repays `limit` and nothing is rounded. */
const tokenBucket: Algorithm = {
  common: `
  local function load(_, stored, limit, window)
    local debt, at = 0, time
    if stored then debt, at = cmsgpack.unpack(stored) end
    debt = math.max(0, math.min(debt, limit * window) - math.max(0, time - at) * limit)
    return {limit = limit, window = window, debt = debt}
  end
  local function wait(c, cost)
    return math.max(0, math.ceil((c.debt - (c.limit - cost) * c.window) / c.limit))
  end
  local function standing(c)
    local remaining = math.max(0, c.limit - math.ceil(c.debt / c.window))
    return remaining, c.debt > 0 and wait(c, remaining + 1) or 0
  end
  local function save(key, c)
    redis.call('SET', key, cmsgpack.pack(c.debt, time), 'PX', whole(c.debt / c.limit + 1))
  end`,
  charge: `
  local function charge(c, cost) c.debt = c.debt + cost * c.window end`,
  refund: `
  local function refund(c, cost, chargedAt)
    if chargedAt + c.window > time then c.debt = math.max(0, c.debt - cost * c.window) end
  end`,
};

/** By the word that stands for each in a counter's key. */
export const COUNTER_KINDS = {
  fixed: fixedWindow("time + window"),
  aligned: fixedWindow("time - time % window + window"),
  sliding: slidingWindow,
  bucket: tokenBucket,
};

export type CounterKind = keyof typeof COUNTER_KINDS;
