import { expect } from "vitest";

const UNFINISHED = ["waiting", "delayed", "active"];

/** A queue in memory, where no delay or window ever passes. It says what may start, and leaves the turns open. */
export class QueueModel {
  jobs = new Map();
  settings = {
    paused: false,
    concurrency: null,
    rateLimit: null,
    groupConcurrency: null,
    groupRateLimit: null,
  };
  starts = 0;
  groups = new Map();

  group(name) {
    if (!this.groups.has(name)) this.groups.set(name, { starts: 0, begun: undefined });
    return this.groups.get(name);
  }

  where(test) {
    return [...this.jobs.values()].filter(test);
  }

  holderOf(key) {
    return key && this.where((job) => job.key === key && UNFINISHED.includes(job.state))[0];
  }

  limitsOf(name) {
    const { concurrency, rateLimit } = this.group(name);
    return {
      concurrency: concurrency ?? this.settings.groupConcurrency ?? Infinity,
      rate: (rateLimit ?? this.settings.groupRateLimit)?.limit ?? Infinity,
    };
  }

  /** Starts count only while there is a limit. */
  forgetUnlimitedStarts() {
    if (!this.settings.rateLimit) this.starts = 0;
    for (const [name, group] of this.groups) if (this.limitsOf(name).rate === Infinity) group.starts = 0;
  }

  move(job, state) {
    const from = job.state;
    job.state = state;
    if (!job.group) return;
    const group = this.group(job.group);
    const isBetweenRuns = state === "waiting" || state === "delayed";
    if (group.begun === job) group.begun = isBetweenRuns ? job : undefined;
    else if (from === "active" && isBetweenRuns && this.limitsOf(job.group).concurrency === 1)
      group.begun ??= job;
  }

  mayStart(job) {
    const { paused, concurrency, rateLimit } = this.settings;
    const active = this.where(({ state }) => state === "active");
    if (job.state !== "waiting" || paused || active.length >= (concurrency ?? Infinity)) return false;
    if (this.starts >= (rateLimit?.limit ?? Infinity)) return false;
    if (!job.group) return true;
    const group = this.group(job.group);
    const limits = this.limitsOf(job.group);
    if (group.paused || group.starts >= limits.rate) return false;
    if (active.filter((each) => each.group === job.group).length >= limits.concurrency) return false;
    if (limits.concurrency !== 1 || !group.begun || group.begun === job) return true;
    // Two can have begun, if the limit was higher then.
    return group.begun.state === "waiting" && job.attempts > 0;
  }

  start(job) {
    expect(this.mayStart(job), `job ${job.id} may start`).toBe(true);
    const overtaken = this.where(
      (other) =>
        other.isUntouched &&
        other.group === job.group &&
        (other.priority > job.priority || (other.priority === job.priority && other.id < job.id)),
    );
    if (job.isUntouched) expect(overtaken).toEqual([]);
    job.isUntouched = false;
    job.attempts++;
    this.starts++;
    if (job.group) this.group(job.group).starts++;
    this.move(job, "active");
  }

  countsOf(test = () => true) {
    const counts = { waiting: 0, delayed: 0, active: 0, completed: 0, dead: 0 };
    for (const { state } of this.where(test)) counts[state]++;
    return counts;
  }
}
