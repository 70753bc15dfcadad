// A job in Lua is one table for the whole script: its id, its state, the parts of its run, and its record and
// options once they are needed. `isLoose` says that it is in none of Redis's sets, until `flush` places it.
import { lua } from "../../redis/script.js";
import { emit, LARGE_BYTES, nextId, setMeta } from "./queue-state.js";
import { readOptions } from "./record.js";
import { RUN_STATUS, readRun } from "./run.js";

const jobFrom = lua(
  [],
  `
local NO_RUN = {attempts = '0', holder = '', progress = '', outcome = '', extras = ''}
local function jobFrom(queue, id, state, run)
  run = run or NO_RUN
  local job = {
    id = id, state = state, score = false, isLoose = false, isChanged = false, hasNewRun = false, record = false,
    status = run.status, attempts = run.attempts, holder = run.holder, progress = run.progress, outcome = run.outcome,
    extras = run.extras == '' and {} or cjson.decode(run.extras),
  }
  queue.jobs[id], queue.steps = job, queue.steps + 1
  return job
end`,
);

/** For a caller that has read the run, which is false if there is none. Nil if there is no such job. */
export const jobWithRun = lua(
  [jobFrom, readRun],
  `
local function jobWithRun(queue, id, run, state)
  local job = queue.jobs[id]
  if job then return job.state ~= 'removed' and job or nil end
  if run then
    queue.bytes = queue.bytes + #run
    -- The jobs that one call has started for the first time all have the same run.
    if not queue.lastRun or queue.lastRun.text ~= run then queue.lastRun = readRun(run) end
    state = state or queue.lastRun.state
  elseif not state and redis.call('HEXISTS', queue.keys.jobs, id) == 0 then return nil end
  state = state or redis.call('ZSCORE', queue.keys.delayed, id) and 'delayed' or 'waiting'
  return jobFrom(queue, id, state, run and queue.lastRun)
end`,
);

/** `state` saves a command where the caller knows it. */
export const findJob = lua(
  [jobWithRun],
  `
local function findJob(queue, id, state)
  return jobWithRun(queue, id, not queue.jobs[id] and redis.call('HGET', queue.keys.runs, id), state)
end`,
);

export const optionsOf = lua(
  [readOptions],
  `
local function optionsOf(queue, job)
  if not job.record then
    job.record = redis.call('HGET', queue.keys.jobs, job.id)
    queue.bytes = queue.bytes + #job.record
  end
  job.options = job.options or readOptions(job.record)
  return job.options
end`,
);

export const isFinished = lua(
  [],
  `\nlocal function isFinished(state) return state == 'completed' or state == 'dead' end`,
);

export const noteChange = lua(
  [],
  `
local function noteChange(queue, job)
  if not job.isChanged then job.isChanged, queue.changedJobs[#queue.changedJobs + 1] = true, job end
end`,
);

/** Has the job's run written, after any change to it. Without `status` it keeps the one that it has. */
export const saveRun = lua(
  [noteChange],
  `
local function saveRun(queue, job, status)
  job.status, job.hasNewRun = status or job.status or '${RUN_STATUS.released}', true
  noteChange(queue, job)
end`,
);

export const saveRecord = lua(
  [noteChange, setMeta],
  `
local function saveRecord(queue, job, record)
  job.record, job.options, job.hasNewRecord = record, nil, true
  if #record > ${LARGE_BYTES} then setMeta(queue, 'hasLarge', '1') end
  noteChange(queue, job)
end`,
);

/** A job that is nowhere yet: a transition must follow. Only a flow brings its own ids. */
export const newJob = lua(
  [jobFrom, nextId, saveRecord, emit],
  `
local function newJob(queue, record, id)
  local job = jobFrom(queue, id or nextId(queue))
  job.isLoose = true
  saveRecord(queue, job, record)
  emit(queue, 'added', job)
  return job
end`,
);
