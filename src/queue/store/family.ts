// Parents and children. A parent has the note "<id>:children", a JSON list of [queue, id], and for each child
// that has reported the note "<id>:child:<index>", which is "version state\nresult or error". Queues lie in
// different Cluster slots, so what one has to tell another is stored as a hand-over, in the script that causes it.
import { lua } from "../../redis/script.js";
import { findJob, isFinished, optionsOf, saveRun } from "./jobs.js";
import { putNote, readNote } from "./notes.js";
import { isSpent, NEVER, nextId, setMeta, whole, write } from "./queue-state.js";
import { RUN_STATUS } from "./run.js";
import { toDead, toDelayed, toDueAt } from "./transitions.js";

export type ChildState = "completed" | "dead" | "pending";

/** A hand-over is this as JSON, a line break, and a body. */
export type HandoverHead =
  /** The body is the child's result or error. */
  | { kind: "news"; parent: { queue: string; id: string; index: number } }
  /** The body is the children's list. */
  | { kind: "cancel" }
  /** The body is the jobs to add. */
  | { kind: "plan" };

export function decodeChildNote(note: string): { state: ChildState; outcomeJson: string } {
  const headEnd = note.indexOf("\n");
  return { state: note.slice(17, headEnd) as ChildState, outcomeJson: note.slice(headEnd + 1) || "null" };
}

/** Gives its id. It is for others to deliver from `dueAt` on. */
export const handOver = lua(
  [nextId, setMeta, whole, write],
  `
local function handOver(queue, handover, dueAt)
  local id = nextId(queue)
  write(queue, 'HSET', queue.keys.notes, 'handover:' .. id, handover)
  write(queue, 'ZADD', queue.keys.handovers, whole(dueAt), id)
  setMeta(queue, 'handOverAt', math.min(tonumber(queue.meta.handOverAt) or dueAt, dueAt))
  return id
end`,
);

const pendingChildrenOf = lua(
  [optionsOf],
  `
local function pendingChildrenOf(queue, job)
  local extras = job.extras
  return (optionsOf(queue, job).children or 0) - (extras.completedChildren or 0) - (extras.failedChildren or 0)
end`,
);

export const hasFatalChild = lua(
  [optionsOf],
  `
local function hasFatalChild(queue, job)
  return (job.extras.failedChildren or 0) > 0 and optionsOf(queue, job).onChildFailure ~= 'continue'
end`,
);

/** Has a job that is to run wait for its children, if any are left. */
export const toAfterChildren = lua(
  [pendingChildrenOf, optionsOf, toDelayed, toDueAt],
  `
local function toAfterChildren(queue, job)
  if pendingChildrenOf(queue, job) > 0 then toDelayed(queue, job, ${NEVER})
  else toDueAt(queue, job, optionsOf(queue, job).notBefore or 0) end
end`,
);

/** Counts the news, unless it is a repeat or newer news has overtaken it. */
const recordNews = lua(
  [readNote, putNote, saveRun],
  `
local COUNTS = {completed = 'completedChildren', dead = 'failedChildren'}
local function recordNews(queue, parent, news, outcomeJson)
  local field, extras = parent.id .. ':child:' .. news.parent.index, parent.extras
  local version, before = (readNote(queue, field) or ''):match('^(%d+) (%a+)')
  if version and tonumber(version) >= tonumber(news.version) then return false end
  putNote(queue, field, news.version .. ' ' .. news.state .. '\\n' .. outcomeJson)
  if COUNTS[before] then extras[COUNTS[before]] = (extras[COUNTS[before]] or 1) - 1 end
  if COUNTS[news.state] then extras[COUNTS[news.state]] = (extras[COUNTS[news.state]] or 0) + 1 end
  saveRun(queue, parent)
  return true
end`,
);

export const hearChild = lua(
  [findJob, recordNews, hasFatalChild, pendingChildrenOf, toAfterChildren, toDead, saveRun],
  `
local function hearChild(queue, news, outcomeJson, childQueue)
  local parent = findJob(queue, news.parent.id)
  if not parent then return end
  -- A parent that has begun would find neither a result nor a failure for a child that is being retried.
  if news.state == 'pending' and parent.holder ~= '' and parent.state ~= 'dead' then return end
  local wasPending = pendingChildrenOf(queue, parent) > 0
  -- Once a parent has begun, nothing that its children do makes it run again.
  if not recordNews(queue, parent, news, outcomeJson) or parent.holder ~= '' or parent.extras.cancelled then return end

  if hasFatalChild(queue, parent) then
    if parent.state == 'dead' then return end
    local reason = news.reason or 'died: ' .. cjson.decode(outcomeJson)
    parent.extras.diedOfChild = true
    toDead(queue, parent, cjson.encode('Its child ' .. news.id .. ' in the queue "' .. childQueue .. '" ' .. reason))
  elseif parent.state == 'dead' or wasPending ~= (pendingChildrenOf(queue, parent) > 0) then
    parent.outcome, parent.extras.diedOfChild = '', nil
    saveRun(queue, parent, '${RUN_STATUS.released}')
    toAfterChildren(queue, parent)
  end
end`,
);

const tellParent = lua(
  [hearChild, handOver, nextId, isSpent, isFinished],
  `
local function tellParent(queue, job, from, parent)
  local to, outcomeJson = job.state, job.outcome
  if to == 'removed' and isFinished(from) or to ~= 'removed' and from ~= 'dead' and not isFinished(to) then return end
  local news = {kind = 'news', parent = parent, id = job.id, state = to, version = nextId(queue)}
  if to == 'removed' then
    news.state, news.reason, outcomeJson = 'dead', 'was removed.', '"The job was removed."'
  elseif to == 'dead' then
    news.reason = job.extras.cancelled and 'was cancelled.' or job.extras.diedOfChild and 'died of a child.' or nil
  elseif from == 'dead' then news.state, outcomeJson = 'pending', '' end
  if parent.isLocal and not isSpent(queue) then hearChild(queue, news, outcomeJson, parent.queue)
  else handOver(queue, cjson.encode(news) .. '\\n' .. outcomeJson, now()) end
end`,
);

export const cancelChildren = lua(
  [handOver, readNote, optionsOf],
  `
local function cancelChildren(queue, job)
  if (optionsOf(queue, job).children or 0) == (job.extras.completedChildren or 0) then return end
  handOver(queue, '{"kind":"cancel"}\\n' .. (readNote(queue, job.id .. ':children') or '[]'), now())
end`,
);

export const followFamily = lua(
  [tellParent, cancelChildren, write],
  `
local function followFamily(queue, job, from, options)
  if options.parent then tellParent(queue, job, from, options.parent) end
  if not options.children then return end
  if job.state == 'dead' and job.extras.cancelled then cancelChildren(queue, job) end
  if job.state ~= 'removed' then return end
  write(queue, 'HDEL', queue.keys.notes, job.id .. ':children')
  for index = 0, options.children - 1 do write(queue, 'HDEL', queue.keys.notes, job.id .. ':child:' .. index) end
  queue.steps = queue.steps + options.children / 5
end`,
);
