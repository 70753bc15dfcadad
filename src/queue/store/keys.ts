import { braced, type Keyspace } from "../../redis/keyspace.js";

/** What an add without a key or a group needs. Each declared key costs time, so it declares no more. */
export const ADDING_KEYS = [
  "meta", // hash: settings, totals, the last id, and which features the queue has used
  "jobs", // hash: id → record
  "waiting", // list: ids of priority 0 without a group, next at the right
  "ranked", // sorted set: the other waiting ids without a group, by negated priority
  "delayed", // sorted set: ids by due time
  "groupLines", // sorted set, by text: group, rank and id of each waiting job that has a group
  "events", // stream: the newest events
  "eventMarks", // hash: the id of the newest event
] as const;

export const WORKING_KEYS = [
  ...ADDING_KEYS,
  "runs", // hash: id → its latest attempt
  "active", // sorted set: ids by the end of their lease
  "completed", // sorted set: ids by finishing time
  "dead", // sorted set: ids by finishing time
  "notes", // hash: logs, failures, steps and all else that only some jobs have
  "keyed", // sorted set, by text: key and id of each kept job that has a key
  "groups", // hash: group → its counts, own limits and recent starts
  "groupNames", // sorted set, by text
  "groupTurns", // sorted set: the groups that may start a job now, by turn
  "groupTimers", // sorted set: groups by the time at which to look at them again
  "handovers", // sorted set: what a flow has yet to tell other queues, by the time to deliver it
] as const;

export const ALL_KEYS = [
  ...WORKING_KEYS,
  "schedules", // hash: schedule id → its timing and its job
  "timetable", // sorted set: schedule ids by next run
  "imported", // set: a digest of each job and scheduler that came from BullMQ
] as const;

/** Each follows the queue's channel root. */
export const CHANNELS = {
  /** Carries an empty hint when there may be work. */
  wake: "wake",
  /** Carries the id of a running job that was cancelled. */
  cancel: "cancel",
  /** Followed by a job's id, carries its last run. */
  outcome: "outcome:",
  events: "events",
} as const;

export class QueueKeys {
  readonly adding: string[];
  readonly working: string[];
  readonly all: string[];
  readonly channelRoot: string;
  /** The first key of every script, which stands for the queue where calls are kept in order. */
  readonly meta: string;
  private readonly root: string;

  constructor(
    { keyRoot, channelRoot }: Keyspace,
    readonly name: string,
  ) {
    const queue = `queue:${braced(name)}:`;
    this.root = keyRoot + queue;
    this.channelRoot = channelRoot + queue;
    this.all = ALL_KEYS.map((part) => this.root + part);
    this.meta = this.key("meta");
    this.adding = this.all.slice(0, ADDING_KEYS.length);
    this.working = this.all.slice(0, WORKING_KEYS.length);
  }

  key(part: (typeof ALL_KEYS)[number]): string {
    return this.root + part;
  }

  channel(name: keyof typeof CHANNELS): string {
    return this.channelRoot + CHANNELS[name];
  }

  /** An add's first id and fingerprint, and the rest of its reply if that cannot be told from them. */
  idempotency(key: string): [record: string, receipt: string] {
    return [`${this.root}once:${key}`, `${this.root}receipt:${key}`];
  }

  flowIdempotency(key: string): string {
    return `${this.root}flow:${key}`;
  }

  /** Exists once the part of a flow that starts with this job has been added. */
  addedMarker(firstId: string): string {
    return `${this.root}added:${firstId}`;
  }
}

export const namesKey = ({ keyRoot }: Keyspace) => `${keyRoot}queue:names`;
export const scheduledNamesKey = ({ keyRoot }: Keyspace) => `${keyRoot}queue:scheduled`;
export const flowNamesKey = ({ keyRoot }: Keyspace) => `${keyRoot}queue:flows`;
