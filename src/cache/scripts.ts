import { lua, script } from "../redis/script.js";

/*
 * An entry is one hash. A fill writes `value`, `version`, `tokens` and `freshUntil`; a lease is
 * `lease`, `leaseTokens` and `leaseUntil`. Tokens are a JSON object, from a tag's key to what it held.
 * A value that version 0.1 would misread has `richVersion` in place of `version`, and so is a miss there.
 *
 * Except in `revalidate`, KEYS[1] is the entry and the rest are tags. A caller cannot always know an
 * entry's tags, so a script that needs more does nothing and answers with their keys, as a JSON list.
 */

/** The length of a lease, a version and a token. */
export const ID_LENGTH = 16;

const undeclaredTags = lua(
  [],
  `
local function undeclaredTags(declaredKeys, ...)
  local declared, missing = {}, {}
  for _, key in ipairs(declaredKeys) do declared[key] = true end
  for _, tokens in ipairs({...}) do
    for tag in pairs(cjson.decode(tokens or '{}')) do
      if not declared[tag] then missing[#missing + 1] = tag end
    end
  end
  return missing[1] and cjson.encode(missing)
end`,
);

/** A missing token fails too: eviction may have taken it, and an invalidation with it. */
const tokensStand = lua(
  [],
  `
local function tokensStand(tokens)
  for tag, token in pairs(cjson.decode(tokens)) do
    if redis.call('GET', tag) ~= token then return false end
  end
  return true
end`,
);

const keepWithTags = lua(
  [],
  `
local function keepWithTags(entry, tokens, ms)
  local function keep(key, keepMs)
    if redis.call('PTTL', key) < keepMs then redis.call('PEXPIRE', key, keepMs) end
  end
  keep(entry, tonumber(ms))
  for tag in pairs(cjson.decode(tokens)) do keep(tag, ms + 100) end
end`,
);

/** Gives the entry's version and lease, less what was invalidated, or else nil and the undeclared tags. */
const survey = lua(
  [undeclaredTags, tokensStand],
  `
local function survey(entry, declaredKeys)
  local version, richVersion, tokens, freshUntil, lease, leaseTokens, leaseUntil = unpack(redis.call(
    'HMGET', entry, 'version', 'richVersion', 'tokens', 'freshUntil', 'lease', 'leaseTokens', 'leaseUntil'))
  local missing = undeclaredTags(declaredKeys, tokens, leaseTokens)
  if missing then return nil, missing end

  version = version or richVersion
  version = version and tokensStand(tokens) and version
  return {
    version = version,
    tokens = tokens,
    remainingMs = version and freshUntil - now() or 0,
    lease = lease and tonumber(leaseUntil) > now() and tokensStand(leaseTokens) and lease,
  }
end`,
);

const report = lua(
  [],
  `
local function report(entry, found, knownVersion, maxBytes)
  if not found.version then return {found.lease} end
  local value = false
  if found.version ~= knownVersion then
    local bytes = redis.call('HSTRLEN', entry, 'value')
    value = bytes > tonumber(maxBytes) and bytes or redis.call('HGET', entry, 'value')
  end
  return {found.lease, found.version, found.remainingMs, found.tokens, value}
end`,
);

/** Gives the lease's tokens if it is the entry's, and else false, or nil and the undeclared tags. */
const tokensOfLease = lua(
  [undeclaredTags],
  `
local function tokensOfLease(entry, declaredKeys, lease)
  local holder, tokens = unpack(redis.call('HMGET', entry, 'lease', 'leaseTokens'))
  if holder ~= lease then return false end
  local missing = undeclaredTags(declaredKeys, tokens)
  if missing then return nil, missing end
  return tokens
end`,
);

/**
 * `value` is null when the caller has that version already, and its size when that is over `maxBytes`.
 * An aged value has no `remainingMs` left.
 */
export type Report = [
  lease: Buffer | null,
  version?: Buffer,
  remainingMs?: number,
  tokens?: Buffer,
  value?: Buffer | number | null,
];

/** Tells the entry's value and its lease, leaving out either if it was invalidated. */
export const look = script<[knownVersion: string, maxBytes: number], Report | Buffer>(
  `#!lua flags=no-writes
  local knownVersion, maxBytes = ARGV[1], ARGV[2]
  local found, missing = survey(keys.entry, KEYS)
  return missing or report(keys.entry, found, knownVersion, maxBytes)`,
  { keys: ["entry"], uses: [survey, report], binary: true },
);

/** Takes the lease under the first `tagCount` tags, unless it is held or there is a fresh value. */
export const claim = script<
  [
    knownVersion: string,
    maxBytes: number,
    replaces: string,
    lease: string,
    leaseMs: number,
    keepMs: number,
    tagCount: number,
  ],
  Report | Buffer
>(
  `#!lua
  local knownVersion, maxBytes, replaces, newLease, leaseMs, keepMs, tagCount = unpack(ARGV)
  local found, missing = survey(keys.entry, KEYS)
  if missing then return missing end
  if found.lease or (found.remainingMs > 0 and found.version ~= replaces) then
    return report(keys.entry, found, knownVersion, maxBytes)
  end

  -- Read before the load, and kept apart from the value's tokens, which must not be revived.
  local current = {}
  for i = 2, tagCount + 1 do
    current[KEYS[i]] = redis.call('SET', KEYS[i], newLease, 'NX', 'GET') or newLease
  end
  local tokens = cjson.encode(current)
  if not found.version then redis.call('DEL', keys.entry) end
  redis.call('HSET', keys.entry, 'lease', newLease, 'leaseTokens', tokens, 'leaseUntil', now() + leaseMs)
  keepWithTags(keys.entry, tokens, keepMs)
  return {newLease}`,
  { keys: ["entry"], uses: [survey, report, keepWithTags], binary: true },
);

/** Stores a loaded value, whose version is the lease. Gives its tokens, or nothing if the lease is lost. */
export const fill = script<
  [lease: string, value: Buffer, versionField: "version" | "richVersion", lifeMs: number, keepMs: number],
  [string?] | string
>(
  `#!lua
  local lease, value, versionField, lifeMs, keepMs = unpack(ARGV)
  local tokens, missing = tokensOfLease(keys.entry, KEYS, lease)
  -- A reads price 10; B writes 12 and deletes the entry, or a tag's token; A arrives here with 10.
  if not (tokens and tokensStand(tokens)) then return missing or {} end

  redis.call('DEL', keys.entry)
  redis.call('HSET', keys.entry, 'value', value, versionField, lease, 'tokens', tokens, 'freshUntil', now() + lifeMs)
  keepWithTags(keys.entry, tokens, keepMs)
  return {tokens}`,
  { keys: ["entry"], uses: [tokensOfLease, tokensStand, keepWithTags] },
);

export const renew = script<[lease: string, leaseMs: number], 0 | 1 | string>(
  `#!lua flags=allow-oom
  local lease, leaseMs = ARGV[1], ARGV[2]
  local tokens, missing = tokensOfLease(keys.entry, KEYS, lease)
  if not (tokens and tokensStand(tokens)) then return missing or 0 end

  redis.call('HSET', keys.entry, 'leaseUntil', now() + leaseMs)
  keepWithTags(keys.entry, tokens, leaseMs)
  return 1`,
  { keys: ["entry"], uses: [tokensOfLease, tokensStand, keepWithTags] },
);

/** Gives the lease up, and tells whether it was still current. */
export const release = script<[lease: string], 0 | 1 | string>(
  `#!lua flags=allow-oom
  local tokens, missing = tokensOfLease(keys.entry, KEYS, ARGV[1])
  if not tokens then return missing or 0 end

  redis.call('HDEL', keys.entry, 'lease', 'leaseTokens', 'leaseUntil')
  return tokensStand(tokens) and 1 or 0`,
  { keys: ["entry"], uses: [tokensOfLease, tokensStand] },
);

/**
 * The versions of the first `entryCount` keys and the tokens of the rest, in one string of fixed-width
 * fields: that is cheaper to send and to parse than a list.
 */
export const revalidate = script<[entryCount: number], string>(`#!lua flags=no-writes
  local call, keys, entryCount, found = redis.call, KEYS, tonumber(ARGV[1]), {}
  local none = '${" ".repeat(ID_LENGTH)}'
  for i = 1, entryCount do
    found[i] = call('HGET', keys[i], 'version') or call('HGET', keys[i], 'richVersion') or none
  end
  if #keys > entryCount then
    local tokens = call('MGET', unpack(keys, entryCount + 1))
    for i = 1, #tokens do found[entryCount + i] = tokens[i] or none end
  end
  return table.concat(found)
`);
