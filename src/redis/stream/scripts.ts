import { script } from "../script.js";
import { headOf, MAX_READ_ENTRIES, marksLifeMs, partsOf, readEntries, type StoredEntry } from "./lua.js";

/**
 * The newest id. It gives a stream a head and keeps that alive, so that a subscriber can tell "nothing
 * was sent" from "Redis was emptied".
 */
export const readHead = script<[keepMs: number], string>(
  `#!lua flags=allow-oom
  local stream = {entries = keys.entries, marks = keys.marks, keepMs = tonumber(ARGV[1])}
  local head, lifeMs = headOf(stream), marksLifeMs(stream)
  if redis.call('PTTL', stream.marks) < lifeMs / 2 then redis.call('PEXPIRE', stream.marks, lifeMs) end
  return head
`,
  { uses: [headOf, marksLifeMs], keys: ["entries", "marks"] },
);

/** The next entries after an id. `start` is the id that they follow: any other than `after` shows a gap. */
export const readAfter = script<
  [after: string],
  [start: string, entries: StoredEntry[], head: string] | null
>(
  `#!lua flags=no-writes
  local after, head = ARGV[1], redis.call('HGET', keys.marks, 'head')
  if not head then return false end
  local entries = readEntries(keys, 'XRANGE', '(' .. after, '+', ${MAX_READ_ENTRIES})
  local start = entries[1] and entries[1][2][2] or head

  -- Entries that were deleted on purpose are no gap.
  if keys.deleted and start ~= after and redis.call('ZSCORE', keys.deleted, after) then
    local _, from = partsOf(after)
    local _, to = partsOf(start)
    if redis.call('ZCOUNT', keys.deleted, from + 1, to) == to - from then start = after end
  end
  return {start, entries, head}
`,
  { uses: [partsOf, readEntries], keys: ["entries", "marks", "deleted"] },
);
