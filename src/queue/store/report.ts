// What the holder of a lease can say of its job, and what follows from it.
import { lua } from "../../redis/script.js";
import { DAY_MS } from "../../support/checks.js";
import { MAX_FREE_RETRIES } from "../limits.js";
import { flush } from "./commit.js";
import { touchGroup } from "./groups.js";
import { optionsOf, saveRun } from "./jobs.js";
import { addLogs, addStep } from "./notes.js";
import { emit, setMeta, whole } from "./queue-state.js";
import { RUN_STATUS, readHolder } from "./run.js";
import { freeSlots } from "./select.js";
import { countFailure } from "./sweep.js";
import { toActive, toCompleted, toDead, toDelayed, toDueAt, toWaiting } from "./transitions.js";

/** Texts of the user's are JSON, since Lua only stores them. */
export interface Report {
  id: string;
  holder: string;
  /**
   * `bury` fails for good, and `release` gives the job back. `renew` is a Node worker's `extend`: that worker
   * keeps to `timeoutMs` itself. `note` brings only its details.
   */
  kind:
    | "complete"
    | "fail"
    | "bury"
    | "release"
    | "retryLater"
    | "sleep"
    | "step"
    | "note"
    | "extend"
    | "renew";
  /** A result, an error or a `leaseMs`. */
  value: string;
  details?: ReportDetails;
  /** The job's group. A worker must give it, since a job that completes in bulk is not read. */
  group?: string;
}

export interface ReportDetails {
  progress?: string;
  logs?: string[];
  logsFrom?: number;
  stack?: string;
  stepName?: string;
  /** In place of the backoff, or how long to sleep. */
  delayMs?: number;
  hold?: "group" | "queue";
  /** A step of a Node worker, which will also report how the handler ends. */
  endingFollows?: true;
}

/**
 * JSON: `[ids, [count, holder, kind, value, details, ...], groups?]`. Neighbours that say the same are counted and
 * written once, since parsing each would take a tenth of Redis's time for a job.
 */
export function encodeReports(reports: readonly Report[]): string {
  const ids: string[] = [];
  const words: unknown[] = [];
  let before: Report | undefined;
  for (const report of reports) {
    const { id, holder, kind, value, details } = report;
    ids.push(id);
    const isSame =
      before?.holder === holder &&
      before.kind === kind &&
      before.value === value &&
      before.details === details;
    if (isSame) (words[words.length - 5] as number)++;
    else words.push(1, holder, kind, value, details ?? false);
    before = report;
  }
  const hasGroups = reports.some(({ group }) => group !== undefined);
  return JSON.stringify(hasGroups ? [ids, words, reports.map(({ group = "" }) => group)] : [ids, words]);
}

/** A report is answered with the job's new status, or with one of these. */
export const REFUSED = { lost: "-", gone: "?", cancelled: "x", timedOut: "t", tooManySteps: "+" } as const;

const backoffOf = lua(
  [],
  `
local function backoffOf(options, attempts)
  local waitMs = options.backoffMs
  if options.backoff ~= 'fixed' then waitMs = math.min(waitMs * 2 ^ (attempts - 1), ${DAY_MS}) * (1 + math.random() / 5) end
  return math.min(waitMs, options.maxBackoffMs or waitMs)
end`,
);

const failAttempt = lua(
  [countFailure, backoffOf, optionsOf, saveRun, toDead, toDelayed],
  `
local function failAttempt(queue, job, errorJson, details, isFinal)
  if not countFailure(queue, job, errorJson, details.stack) or isFinal then return toDead(queue, job, errorJson) end
  saveRun(queue, job, '${RUN_STATUS.failed}')
  toDelayed(queue, job, now() + (details.delayMs or backoffOf(optionsOf(queue, job), job.attempts)))
end`,
);

const refundAttempt = lua(
  [saveRun],
  `
local function refundAttempt(queue, job)
  job.attempts = job.attempts - 1
  saveRun(queue, job, '${RUN_STATUS.released}')
end`,
);

const retryLater = lua(
  [failAttempt, refundAttempt, toDueAt],
  `
local function retryLater(queue, job, errorJson, details)
  local used = job.extras.freeRetries or 0
  if used >= ${MAX_FREE_RETRIES} then return failAttempt(queue, job, errorJson, details) end
  job.extras.freeRetries = used + 1
  refundAttempt(queue, job)
  toDueAt(queue, job, now() + details.delayMs)
end`,
);

const holdBack = lua(
  [optionsOf, touchGroup, setMeta],
  `
local function holdBack(queue, job, details)
  local heldUntil, name = now() + details.delayMs, optionsOf(queue, job).group
  if details.hold == 'queue' then
    setMeta(queue, 'heldUntil', math.max(tonumber(queue.meta.heldUntil) or 0, heldUntil))
  elseif name then
    local group = touchGroup(queue, name)
    group.heldUntil = math.max(group.heldUntil or 0, heldUntil)
  end
end`,
);

/** A lapsed lease has given up its slots, and others may have taken them. */
const mayResume = lua(
  [flush, freeSlots, optionsOf, touchGroup],
  `
local function mayResume(queue, job)
  if queue.meta.concurrency then flush(queue) end
  if freeSlots(queue) <= 0 then return false end
  local name = optionsOf(queue, job).group
  local group = name and touchGroup(queue, name)
  return not group or group.active < (group.concurrency or queue.groupConcurrency or math.huge)
end`,
);

/** Gives a refusal, or nil. */
const keepLease = lua(
  [mayResume, readHolder, optionsOf, failAttempt, toActive, whole],
  `
local function keepLease(queue, job, kind, leaseMs)
  local isLapsed = job.state ~= 'active'
  if isLapsed and not mayResume(queue, job) then return '${REFUSED.lost}' end
  if not isLapsed and kind ~= 'extend' and kind ~= 'renew' then return nil end
  local lease = readHolder(job.holder)
  local leaseEnd = now() + (leaseMs or lease.leaseMs)
  local timeoutMs = kind ~= 'renew' and lease.startedAt and optionsOf(queue, job).timeoutMs or 0
  if timeoutMs > 0 then leaseEnd = math.min(leaseEnd, lease.startedAt + timeoutMs) end
  if leaseEnd > now() then return toActive(queue, job, whole(leaseEnd)) end
  if not isLapsed then failAttempt(queue, job, '"The attempt ran past its timeoutMs."', {}) end
  return '${REFUSED.timedOut}'
end`,
);

/** Gives a refusal, or nil. A step that is known changes nothing, so a replay passes a sleep that it has slept. */
const takeStep = lua(
  [keepLease, addStep, refundAttempt, toDueAt, whole],
  `
local function takeStep(queue, job, kind, resultJson, details)
  local refusal = keepLease(queue, job, kind)
  if refusal then return refusal end
  local wakeAt = kind == 'sleep' and now() + details.delayMs
  local outcome = addStep(queue, job, details.stepName, wakeAt and '"wakeAt":' .. whole(wakeAt) or '"result":' .. resultJson)
  if outcome == 'full' then return '${REFUSED.tooManySteps}' end
  if wakeAt and outcome == 'added' then
    refundAttempt(queue, job)
    toDueAt(queue, job, wakeAt)
  end
end`,
);

const noteDetails = lua(
  [addLogs, holdBack, emit, saveRun],
  `
local function noteDetails(queue, job, details)
  if details.progress and details.progress ~= job.progress then
    job.progress = details.progress
    emit(queue, 'progress', job)
  end
  if details.logs then addLogs(queue, job, details.logs, details.logsFrom) end
  if details.hold then holdBack(queue, job, details) end
  saveRun(queue, job)
end`,
);

/** Whether the job is as this kind of report would have left it. */
const isRepeat = lua(
  [],
  `
local function isRepeat(kind, status)
  if status == '${RUN_STATUS.completed}' then return kind == 'complete' end
  if status == '${RUN_STATUS.released}' then return kind == 'release' or kind == 'retryLater' or kind == 'sleep' end
  return status ~= '${RUN_STATUS.lapsedForGood}' and (kind == 'fail' or kind == 'bury' or kind == 'retryLater')
end`,
);

/** Gives the job's new status, or a refusal. `details` is false if there are none. */
export const applyReport = lua(
  [
    isRepeat,
    noteDetails,
    toCompleted,
    toDead,
    toWaiting,
    failAttempt,
    refundAttempt,
    retryLater,
    takeStep,
    keepLease,
  ],
  `
local function applyReport(queue, job, holder, kind, value, details)
  if not job then return '${REFUSED.gone}' end
  -- A goes silent; its lease lapses; B takes the job; A comes back here with its old secret.
  if holder == '' or job.holder ~= holder then return '${REFUSED.lost}' end
  if job.status ~= '${RUN_STATUS.active}' and job.status ~= '${RUN_STATUS.lapsed}' then
    return job.extras.cancelled and '${REFUSED.cancelled}' or isRepeat(kind, job.status) and job.status or '${REFUSED.lost}'
  end

  if details then noteDetails(queue, job, details) end
  local refusal
  if job.extras.cancelled then
    -- A Node worker goes on renewing while the handler stops, so that its group's next job waits for that.
    if kind == 'renew' then keepLease(queue, job, kind, tonumber(value))
    elseif not (details and details.endingFollows) then toDead(queue, job) end
    refusal = '${REFUSED.cancelled}'
  elseif kind == 'complete' then toCompleted(queue, job, value)
  elseif kind == 'fail' or kind == 'bury' then failAttempt(queue, job, value, details or {}, kind == 'bury')
  elseif kind == 'retryLater' then retryLater(queue, job, value, details)
  elseif kind == 'step' or kind == 'sleep' then refusal = takeStep(queue, job, kind, value, details)
  elseif kind == 'release' then
    refundAttempt(queue, job)
    toWaiting(queue, job, {atFront = true})
  else refusal = keepLease(queue, job, kind, tonumber(value)) end
  return refusal or job.status
end`,
);
