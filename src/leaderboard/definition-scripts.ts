import { lua, script } from "../redis/script.js";

export const readDefinition = script<[], string | null>(`#!lua flags=no-writes
  return redis.call('HGET', KEYS[1], 'definition')
`);

/**
 * Defines a board unless it is defined. Gives the definition that then stands. `nextToEnd` is the current
 * period if the definition has `onPeriodEnd`, and else empty.
 */
export const defineIfMissing = script<[definition: string, layout: string, nextToEnd: string], string>(
  `#!lua
  local definition, layout, nextToEnd = ARGV[1], ARGV[2], ARGV[3]
  local stored = redis.call('HGET', keys.board, 'definition')
  if stored then return stored end
  redis.call('HSET', keys.board, 'definition', definition, 'layout', layout)
  if nextToEnd ~= '' then redis.call('HSET', keys.board, 'nextToEnd', nextToEnd) end
  return definition
`,
  { keys: ["board"] },
);

/** After these come the three keys of all time, and three for each period in the list that ARGV[1] holds. */
const WHOLE_BOARD_KEYS = ["board", "periods", "markers", "markerDeadlines"];

/** A lists the periods; B opens a new day; A arrives without that day's keys. The scripts then give nil. */
const listsEveryPeriod = lua(
  [],
  `
local function listsEveryPeriod(keys, periods)
  return table.concat(redis.call('ZRANGE', keys.periods, 0, -1)) == table.concat(periods)
end`,
);

/** Stores a definition, and gives each period the life that it sets: `ttls` is a JSON list. */
export const define = script<
  [periods: string, definition: string, layout: string, nextToEnd: string, ttls: string],
  "created" | "replaced" | "in use" | null
>(
  `#!lua
  local periods, definition, layout, nextToEnd = cjson.decode(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]
  local ttls, ALL_TIME_KEYS, PERIOD_KEYS = cjson.decode(ARGV[5]), 5, 8
  if not listsEveryPeriod(keys, periods) then return false end

  local stored, storedLayout = unpack(redis.call('HMGET', keys.board, 'definition', 'layout'))
  if storedLayout == layout then
    for i, period in ipairs(periods) do
      for part = 0, 2 do
        local key = KEYS[PERIOD_KEYS + 3 * (i - 1) + part]
        if ttls[i] > 0 then redis.call('PEXPIRE', key, ttls[i]) else redis.call('UNLINK', key) end
      end
      redis.call('ZADD', keys.periods, now() + ttls[i], period)
    end
  elseif storedLayout then
    if redis.call('EXISTS', unpack(KEYS, ALL_TIME_KEYS)) > 0 then return 'in use' end
    redis.call('UNLINK', keys.periods)
    redis.call('HDEL', keys.board, 'closedThrough')
  end
  -- A program that defines its board at each start must not skip the jobs that are owed.
  local owesJobs = storedLayout == layout and cjson.decode(stored).onPeriodEnd
  local keepsPlace = owesJobs and redis.call('HEXISTS', keys.board, 'nextToEnd') == 1
  if nextToEnd ~= '' and not keepsPlace then redis.call('HSET', keys.board, 'nextToEnd', nextToEnd) end
  redis.call('HSET', keys.board, 'definition', definition, 'layout', layout)
  return storedLayout and 'replaced' or 'created'
`,
  { keys: WHOLE_BOARD_KEYS, uses: [listsEveryPeriod] },
);

/** UNLINK frees the memory on another thread, so the size of the board does not matter. */
export const deleteBoard = script<[periods: string], number | null>(
  `#!lua flags=allow-oom
  if not listsEveryPeriod(keys, cjson.decode(ARGV[1])) then return false end
  return redis.call('UNLINK', unpack(KEYS))
`,
  { keys: WHOLE_BOARD_KEYS, uses: [listsEveryPeriod] },
);
