// The scripts that add a flow, read it, and deliver its hand-overs. Each can be repeated safely.
import { firstReply, keepReply, type MISMATCH } from "../../redis/idempotency.js";
import { lua, script } from "../../redis/script.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../support/checks.js";
import type { JobState } from "../job.js";
import { FULL, roomToAdd } from "./add.js";
import { allToWaiting } from "./bulk.js";
import { commit, type Dues } from "./commit.js";
import { cancelChildren, handOver, hearChild, toAfterChildren } from "./family.js";
import { findJob, newJob, optionsOf } from "./jobs.js";
import { WORKING_KEYS } from "./keys.js";
import { putNote, readNote } from "./notes.js";
import { cancel } from "./operate.js";
import { isSpent, nextId, openQueue, sendWrites, setMeta, whole, write } from "./queue-state.js";
import { readOptions } from "./record.js";
import { flushAndTrim } from "./sweep.js";
import { noteTies, openTiedQueue } from "./ties.js";
import { indexInList } from "./transitions.js";

/** How long a process has to deliver what it has claimed, before another may. */
const CLAIM_MS = 2 * SECOND_MS;
export const MAX_PER_CALL = 500;

/** A process that has held a plan for longer than this may not add from it. */
export const PLAN_VALID_MS = 5 * MINUTE_MS;
/** A marker outlasts its plan, however long nobody runs. Once that is deleted, it need only outlast the copies. */
const MARKER_MS = { whilePlanned: 90 * DAY_MS, afterwards: 2 * PLAN_VALID_MS };

/** A job of a flow. `children` is its JSON list of them, or empty. */
export type PlannedJob = [id: string, record: string, children: string];

const addPlanned = lua(
  [readOptions, newJob, noteTies, putNote, toAfterChildren, allToWaiting],
  `
local function addPlanned(queue, words, first)
  local bulkIds, bulkRecords = {}, {}
  for i = first, #words, 3 do
    local id, record, children = words[i], words[i + 1], words[i + 2]
    local options = readOptions(record)
    noteTies(queue, options)
    local isDue = children == '' and (options.notBefore or 0) <= now()
    if isDue and options.priority == 0 and not options.group and not queue.events then
      bulkIds[#bulkIds + 1], bulkRecords[#bulkIds + 1] = id, record
    else
      local job = newJob(queue, record, id)
      job.options = options
      if children ~= '' then putNote(queue, id .. ':children', children) end
      toAfterChildren(queue, job)
    end
  end
  if #bulkIds > 0 then allToWaiting(queue, bulkIds, bulkRecords) end
end`,
);

/** Sets consecutive ids aside, and gives the first, with whether the queue has room for them. */
export const reserveIds = script<
  [channelRoot: string, count: number],
  [dues: Dues, firstId: string, hasRoom: 1 | null]
>(
  `#!lua
  local queue, count = openQueue(keys, ARGV[1]), tonumber(ARGV[2])
  local firstId = nextId(queue)
  setMeta(queue, 'lastId', firstId + count - 1)
  -- An add to a queue without a last id wakes sleepers, and now it has one.
  if queue.hasSleepers then setMeta(queue, 'idle', '1') end
  return {commit(queue), firstId, count <= roomToAdd(queue)}
`,
  { keys: WORKING_KEYS, uses: [openQueue, nextId, setMeta, roomToAdd, commit] },
);

/**
 * The step at which a flow comes to exist. It adds the root with the jobs nearest to it, and keeps the `plan`
 * for the rest, a whole hand-over, which the caller has claimed. With a `fingerprint`, the last key is an idempotency key.
 */
export const storeFlow = script<
  [
    channelRoot: string,
    fingerprint: string,
    firstIds: string,
    hasRoom: 0 | 1,
    plan: string,
    ...jobs: string[],
  ],
  [dues: Dues, outcome: string | typeof MISMATCH | typeof FULL, handoverId?: string | null, now?: number]
>(
  `#!lua
  local queue, fingerprint, firstIds, hasRoom, plan = openTiedQueue(keys, ARGV[1]), unpack(ARGV, 2, 5)
  local earlier = fingerprint ~= '' and redis.call('GET', KEYS[#KEYS])
  if earlier then return {commit(queue), firstReply(earlier, fingerprint)} end
  if hasRoom == '0' then return {commit(queue), '${FULL}'} end
  if fingerprint ~= '' then keepReply(KEYS[#KEYS], fingerprint, firstIds) end
  addPlanned(queue, ARGV, 6)
  local handoverId = plan ~= '' and handOver(queue, plan, now() + ${CLAIM_MS})
  return {commit(queue), firstIds, handoverId, now()}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, firstReply, keepReply, addPlanned, handOver, commit] },
);

/** Adds one part of a plan, unless its marker, the last key, says that it was added. */
export const addPart = script<
  [channelRoot: string, validUntil: number, ...jobs: string[]],
  [dues: Dues, isAdded: 1 | null]
>(
  `#!lua
  local queue = openTiedQueue(keys, ARGV[1])
  if now() > tonumber(ARGV[2]) then return {commit(queue), false} end
  if redis.call('SET', KEYS[#KEYS], '', 'NX', 'PX', '${MARKER_MS.whilePlanned}') then addPlanned(queue, ARGV, 3) end
  return {commit(queue), true}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, addPlanned, commit] },
);

/** Lets a part's marker expire soon. For after its plan is deleted. */
export const forgetPart = script<[], null>(
  `#!lua flags=allow-oom
  redis.call('PEXPIRE', KEYS[1], '${MARKER_MS.afterwards}')
`,
);

/** A parent may be cancelled before its children are added, and the word then misses them. This repeats it. */
export const cancelAgain = script<
  [channelRoot: string, ...parentIds: string[]],
  [dues: Dues, covered: number]
>(
  `#!lua flags=allow-oom
  local queue, covered = openTiedQueue(keys, ARGV[1]), 0
  while covered < #ARGV - 1 and not isSpent(queue) do
    covered = covered + 1
    local job = findJob(queue, ARGV[covered + 1])
    if job and job.extras.cancelled then cancelChildren(queue, job) end
  end
  return {commit(queue), covered}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, isSpent, findJob, cancelChildren, commit] },
);

/** Gives how many of the hand-overs it has covered. */
export const deliverNews = script<
  [channelRoot: string, childQueue: string, ...handovers: string[]],
  [dues: Dues, covered: number]
>(
  `#!lua flags=allow-oom
  local queue, childQueue, covered = openTiedQueue(keys, ARGV[1]), ARGV[2], 0
  while covered < #ARGV - 2 and not isSpent(queue) do
    covered = covered + 1
    local handover = ARGV[covered + 2]
    local headEnd = handover:find('\\n', 1, true)
    hearChild(queue, cjson.decode(handover:sub(1, headEnd)), handover:sub(headEnd + 1), childQueue)
  end
  flushAndTrim(queue)
  return {commit(queue), covered}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, isSpent, hearChild, flushAndTrim, commit] },
);

/** Siblings stand next to one another in the list, so one search finds them all. */
const findInLine = lua(
  [findJob, optionsOf, indexInList],
  `
local function findInLine(queue, id)
  local job = findJob(queue, id)
  local options = job and job.state == 'waiting' and not job.isLoose and optionsOf(queue, job)
  if options and options.priority == 0 and not options.group then job.listIndex = indexInList(queue, id) end
  return job
end`,
);

export const deliverCancels = script<[channelRoot: string, ...ids: string[]], [dues: Dues, covered: number]>(
  `#!lua flags=allow-oom
  local queue, covered = openTiedQueue(keys, ARGV[1]), 0
  while covered < #ARGV - 1 and not isSpent(queue) do
    covered = covered + 1
    local job = findInLine(queue, ARGV[covered + 1])
    if job then cancel(queue, job) end
  end
  flushAndTrim(queue)
  return {commit(queue), covered}
`,
  { keys: WORKING_KEYS, uses: [openTiedQueue, isSpent, findInLine, cancel, flushAndTrim, commit] },
);

/** Deletes the hand-overs that were delivered, and claims up to `count` that are due. */
export const claimHandovers = script<
  [count: number, ...deliveredIds: string[]],
  [now: number, nextInMs: number | null, claimed: [id: string, handover: string][]]
>(
  `#!lua flags=allow-oom
  local queue, claimed = openQueue(keys), {}
  if not queue.meta.handOverAt then return {now(), false, claimed} end
  for i = 2, #ARGV do
    write(queue, 'ZREM', keys.handovers, ARGV[i])
    write(queue, 'HDEL', keys.notes, 'handover:' .. ARGV[i])
  end
  sendWrites(queue)
  local claimEnd = whole(now() + ${CLAIM_MS})
  for i, id in ipairs(redis.call('ZRANGEBYSCORE', keys.handovers, '-inf', whole(now()), 'LIMIT', 0, ARGV[1])) do
    if isSpent(queue) then break end
    claimed[i] = {id, readNote(queue, 'handover:' .. id)}
    write(queue, 'ZADD', keys.handovers, claimEnd, id)
  end
  sendWrites(queue)
  local nextAt = redis.call('ZRANGE', keys.handovers, 0, 0, 'WITHSCORES')[2]
  if nextAt then redis.call('HSET', keys.meta, 'handOverAt', nextAt) else redis.call('HDEL', keys.meta, 'handOverAt') end
  return {now(), nextAt and nextAt - now() or false, claimed}
`,
  { keys: WORKING_KEYS, uses: [openQueue, isSpent, readNote, whole, write, sendWrites] },
);

/** For each job, as far as the reply has room: its state, its name and its list of children. Null if it is gone. */
export const readFamilies = script<
  string[],
  ([state: JobState, name: string | null, children: string | null] | null)[]
>(
  `#!lua flags=no-writes
  local queue, families = openQueue(keys), {}
  for i, id in ipairs(ARGV) do
    if isSpent(queue) then break end
    local job = findJob(queue, id)
    local state = job and job.state
    if state == 'delayed' and tonumber(redis.call('ZSCORE', keys.delayed, id)) <= now() then state = 'waiting' end
    families[i] = job and {state, optionsOf(queue, job).name or false, readNote(queue, id .. ':children')} or false
  end
  return families
`,
  { keys: WORKING_KEYS, uses: [openQueue, isSpent, findJob, optionsOf, readNote] },
);

/** What a parent has heard from its children, from one of them on, as far as the reply has room. */
export const readChildNotes = script<[id: string, from: number, count: number], (string | null)[]>(
  `#!lua flags=no-writes
  local queue, id, from, notes = openQueue(keys), ARGV[1], tonumber(ARGV[2]), {}
  for i = 1, tonumber(ARGV[3]) do
    if isSpent(queue) then break end
    notes[i] = readNote(queue, id .. ':child:' .. from + i - 1)
  end
  return notes
`,
  { keys: WORKING_KEYS, uses: [openQueue, isSpent, readNote] },
);
