// Checks the tree that a user gives, and lays it out as jobs.
import { checkChoice, checkName, checkOptionNames } from "../../support/checks.js";
import { CorralError, invalidInput } from "../../support/errors.js";
import { fingerprint } from "../../support/idempotency.js";
import type { JobOptions, JobStart } from "../job.js";
import { MAX_CALL_BYTES, MAX_FLOW_JOBS, MAX_FLOW_LEVELS } from "../limits.js";
import { checkOptions, checkTiming, dataToJson, JOB_OPTIONS, START_OPTIONS } from "../options.js";
import type { Timing } from "../store/add.js";
import { createdMs } from "../store/describe.js";
import type { PlannedJob } from "../store/flows.js";
import { DEFAULT_OPTIONS, encodeRecord, type StoredOptions } from "../store/record.js";

export const CHILD_FAILURE_CHOICES = ["fail", "continue"] as const;

/** A job of a flow. It runs once all its children have completed. */
export interface FlowNode extends JobOptions, JobStart {
  /** The name of its queue. */
  queue: string;
  /** Any JSON value, up to 1 MB. */
  data?: unknown;
  /** The jobs that must complete first. */
  children?: readonly FlowNode[];
  /** With `fail`, the default, a child that dies makes this job dead. With `continue` it runs all the same. */
  onChildFailure?: (typeof CHILD_FAILURE_CHOICES)[number];
}

/** The tree that was added, with ids. */
export interface AddedFlow {
  id: string;
  queue: string;
  /** In the order given. */
  children: AddedFlow[];
}

export interface FlowJob {
  queue: string;
  /** Its place among the flow's jobs in that queue, whose ids are consecutive. */
  offset: number;
  /** The root's is 0. */
  level: number;
  parent: FlowJob | undefined;
  /** Its place among its parent's children. */
  index: number;
  children: FlowJob[];
  options: StoredOptions;
  timing: Timing;
  dataJson: string;
}

/** Each queue's first id. */
export type FirstIds = Map<string, string>;

const FIELDS = ["queue", "data", "children", "onChildFailure", ...JOB_OPTIONS, ...START_OPTIONS];

/** The flow's jobs, level by level, and how many each queue gets. */
export function layOut(root: FlowNode): { jobs: FlowJob[]; counts: Map<string, number> } {
  const pending: { node: FlowNode; path: string; parent?: FlowJob }[] = [{ node: root, path: "" }];
  const jobs: FlowJob[] = [];
  const counts = new Map<string, number>();
  let bytes = 0;
  for (const { node, path, parent } of pending) {
    const job = toFlowJob(node, path, parent);
    job.offset = counts.get(job.queue) ?? 0;
    counts.set(job.queue, job.offset + 1);
    parent?.children.push(job);
    jobs.push(job);

    const children = node.children ?? [];
    if (!Array.isArray(children)) throw invalidInput(`${path}children`, "must be a list");
    bytes += Buffer.byteLength(job.dataJson);
    if (bytes > MAX_CALL_BYTES) throw tooLarge("16 MB of data");
    if (job.level === MAX_FLOW_LEVELS) throw tooLarge(`${MAX_FLOW_LEVELS} levels`);
    if (pending.length + children.length > MAX_FLOW_JOBS) throw tooLarge(`${MAX_FLOW_JOBS} jobs`);
    for (const [index, child] of children.entries()) {
      pending.push({ node: child, path: `${path}children.${index}.`, parent: job });
    }
  }
  return { jobs, counts };
}

function tooLarge(limit: string): CorralError {
  return new CorralError("TOO_LARGE", `a flow may have ${limit}. Split it.`);
}

function toFlowJob(node: FlowNode, path: string, parent: FlowJob | undefined): FlowJob {
  if (typeof node !== "object" || node === null) {
    throw invalidInput(path.slice(0, -1) || "flow", "must be an object with a queue");
  }
  checkOptionNames(node, FIELDS, path);
  const options = checkOptions(node, DEFAULT_OPTIONS, path);
  const onChildFailure = checkChoice(
    `${path}onChildFailure`,
    node.onChildFailure ?? "fail",
    CHILD_FAILURE_CHOICES,
  );
  return {
    queue: checkName(`${path}queue`, node.queue),
    offset: 0,
    level: parent ? parent.level + 1 : 0,
    parent,
    index: parent?.children.length ?? 0,
    children: [],
    options: onChildFailure === "continue" ? { ...options, onChildFailure } : options,
    timing: checkTiming(node, path),
    dataJson: dataToJson(node.data, path),
  };
}

export function fingerprintOf(jobs: FlowJob[]): string {
  return fingerprint(
    jobs.map((job) => [job.queue, job.children.length, job.options, job.timing, JSON.parse(job.dataJson)]),
  );
}

function idOf({ queue, offset }: FlowJob, firstIds: FirstIds): string {
  return String(Number(firstIds.get(queue)) + offset);
}

export function toAddedFlow(job: FlowJob, firstIds: FirstIds): AddedFlow {
  const children = job.children.map((child) => toAddedFlow(child, firstIds));
  return { id: idOf(job, firstIds), queue: job.queue, children };
}

export function toPlannedJob(job: FlowJob, firstIds: FirstIds, traceparent: string | undefined): PlannedJob {
  const { queue, parent, index, children, timing } = job;
  const id = idOf(job, firstIds);
  // Not a spread, whose copy is slow to take more fields.
  const options: StoredOptions = Object.assign({}, job.options);
  if (traceparent) options.traceparent = traceparent;
  if (parent) {
    const isLocal = parent.queue === queue || undefined;
    options.parent = { queue: parent.queue, id: idOf(parent, firstIds), index, isLocal };
  }
  if (children.length > 0) options.children = children.length;
  if (timing.delayMs) options.notBefore = createdMs(id) + timing.delayMs;
  else if (timing.runAt !== undefined) options.notBefore = timing.runAt;
  const addresses = children.map((child) => [child.queue, idOf(child, firstIds)]);
  return [id, encodeRecord(options, job.dataJson), addresses.length > 0 ? JSON.stringify(addresses) : ""];
}
