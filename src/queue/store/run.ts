// A job's run tells of its latest attempt: "status attempts holder\nprogress\noutcome\nextras". The outcome is
// a result or an error. `extras` is JSON, and is left out if there are none. A job has no run until something
// happens to it. The holder is "secret_startedAt_leaseMs", or a bare secret from an earlier release.
import { lua } from "../../redis/script.js";
import type { JobState } from "../job.js";
import { DEFAULTS } from "../limits.js";

export const RUN_STATUS = {
  active: "a",
  completed: "c",
  /** Failed, and to be tried again. */
  failed: "f",
  failedForGood: "F",
  /** The lease ran out. Its holder can still finish the job, until another takes it. */
  lapsed: "l",
  lapsedForGood: "L",
  /** To run again at no cost: given back, asleep or retried. */
  released: "r",
} as const;

/** The other statuses belong to waiting and delayed jobs alike. */
const STATE_OF_STATUS: Record<string, JobState> = {
  [RUN_STATUS.active]: "active",
  [RUN_STATUS.completed]: "completed",
  [RUN_STATUS.failedForGood]: "dead",
  [RUN_STATUS.lapsedForGood]: "dead",
};

interface RunExtras {
  cancelled?: true;
  /** It is dead because a child is. */
  diedOfChild?: true;
  completedChildren?: number;
  failedChildren?: number;
  freeRetries?: number;
  /** The lines of this attempt's log that have arrived, so that a repeated report adds none twice. */
  logged?: number;
}

export interface Run {
  state: JobState | undefined;
  attempts: number;
  startedAt: number | undefined;
  progressJson: string;
  resultJson: string;
  error: string | null;
  extras: RunExtras;
}

export function decodeRun(run: string): Run {
  const [head = "", progressJson = "", outcome = "", extras] = run.split("\n");
  const [status = "", attempts, holder = ""] = head.split(" ");
  const isCompleted = status === RUN_STATUS.completed;
  return {
    state: STATE_OF_STATUS[status],
    attempts: Number(attempts),
    startedAt: decodeHolder(holder).startedAt,
    progressJson,
    resultJson: isCompleted ? outcome : "",
    error: isCompleted || !outcome ? null : JSON.parse(outcome),
    extras: extras ? JSON.parse(extras) : {},
  };
}

export function decodeHolder(holder: string): { startedAt: number | undefined; leaseMs: number } {
  const [, startedAt, leaseMs = DEFAULTS.leaseMs] = holder.split("_").map(Number);
  return { startedAt, leaseMs };
}

export function firstRun(holder: string): string {
  return `${RUN_STATUS.active} 1 ${holder}\n\n`;
}

const stateOfStatus = Object.entries(STATE_OF_STATUS).map(([status, state]) => `${status} = '${state}'`);

export const stateOfRun = lua(
  [],
  `
local STATE_OF_STATUS = {${stateOfStatus.join(", ")}}
local function stateOfRun(run) return run and STATE_OF_STATUS[run:sub(1, 1)] end`,
);

export const readRun = lua(
  [stateOfRun],
  `
local function readRun(run)
  local status, attempts, holder, progress, outcomeAt = run:match('^(%a) (%d+) (%S*)\\n([^\\n]*)\\n()')
  -- A pattern would take several times as long over a large result.
  local outcomeEnd = run:find('\\n', outcomeAt, true) or #run + 1
  local outcome, extras = run:sub(outcomeAt, outcomeEnd - 1), run:sub(outcomeEnd + 1)
  return {
    text = run, state = stateOfRun(run),
    status = status, attempts = attempts, holder = holder, progress = progress, outcome = outcome, extras = extras,
  }
end`,
);

export const writeRun = lua(
  [],
  `
local function writeRun(job)
  local run = job.status .. ' ' .. job.attempts .. ' ' .. job.holder .. '\\n' .. job.progress .. '\\n' .. job.outcome
  return next(job.extras) and run .. '\\n' .. cjson.encode(job.extras) or run
end`,
);

/** The run of a first attempt that has left nothing else. */
export const writeFirstRun = lua(
  [],
  `
local function writeFirstRun(status, holder, outcome) return status .. ' 1 ' .. holder .. '\\n\\n' .. outcome end`,
);

export const outcomeOfFirstRun = lua(
  [],
  `\nlocal function outcomeOfFirstRun(run) return run:sub(run:find('\\n', 1, true) + 2) end`,
);

/** All three are text. */
export const writeHolder = lua(
  [],
  `
local function writeHolder(secret, startedAt, leaseMs) return secret .. '_' .. startedAt .. '_' .. leaseMs end`,
);

export const readHolder = lua(
  [],
  `
local function readHolder(holder)
  local secret, startedAt, leaseMs = holder:match('^([^_]*)_?(%d*)_?(%d*)')
  return {secret = secret, startedAt = tonumber(startedAt), leaseMs = tonumber(leaseMs) or ${DEFAULTS.leaseMs}}
end`,
);
