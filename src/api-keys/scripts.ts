import { script } from "../redis/script.js";

/** `records` is a hash of each key's JSON by its id, and `expiries` a sorted set of the same ids. */
const keys = ["records", "expiries"];

/** Stores a key, after dropping those that have expired. Gives 0 if there are `maxKeys` already. */
export const create = script<
  [id: string, record: string, expiresAt: number | "+inf", maxKeys: number],
  0 | 1
>(
  `#!lua
  local id, record, expiresAt, maxKeys = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
  for _, expired in ipairs(redis.call('ZRANGE', keys.expiries, '-inf', now(), 'BYSCORE')) do
    redis.call('HDEL', keys.records, expired)
    redis.call('ZREM', keys.expiries, expired)
  end
  if redis.call('HLEN', keys.records) >= maxKeys then return 0 end
  redis.call('HSET', keys.records, id, record)
  redis.call('ZADD', keys.expiries, expiresAt, id)
  return 1
`,
  { keys },
);

/** A key's record, unless it has expired. */
export const read = script<[id: string], string | null>(
  `#!lua flags=no-writes
  local id = ARGV[1]
  local expiresAt = redis.call('ZSCORE', keys.expiries, id)
  if not expiresAt or (expiresAt ~= 'inf' and tonumber(expiresAt) <= now()) then return false end
  return redis.call('HGET', keys.records, id)
`,
  { keys },
);

/** The ids of the keys that have not expired. */
export const liveIds = script<[], string[]>(
  `#!lua flags=no-writes
  return redis.call('ZRANGE', keys.expiries, now() + 1, '+inf', 'BYSCORE')
`,
  { keys },
);

/** Gives the record that it removed. A leaked key must be revocable on a full server too. */
export const revoke = script<[id: string], string | null>(
  `#!lua flags=allow-oom
  local id = ARGV[1]
  local record = redis.call('HGET', keys.records, id)
  redis.call('HDEL', keys.records, id)
  redis.call('ZREM', keys.expiries, id)
  return record
`,
  { keys },
);
