import fc from "fast-check";
import { expect, test } from "vitest";
import { code, openQueue } from "./helpers.js";
import { QueueModel } from "./model.js";

const HOUR = 3_600_000;
const GROUPS = ["a", "b", "c"];

const sometimes = (...values) => fc.constantFrom(undefined, ...values);
const limit = fc.constantFrom(null, 1, 1, 2, 4);
const rate = fc.constantFrom(null, null, { limit: 3, windowMs: HOUR }, { limit: 8, windowMs: HOUR });
const flag = fc.constantFrom(false, false, false, true);
const someOf = (fields) => fc.record(fields, { requiredKeys: [] });
const step = (weight, kind, input = fc.constant(null)) => ({
  weight,
  arbitrary: fc.tuple(fc.constant(kind), fc.nat(), input),
});

const steps = fc.oneof(
  step(
    12,
    "add",
    fc.record({
      group: sometimes(...GROUPS),
      key: sometimes(undefined, "k1", "k2"),
      priority: fc.constantFrom(0, 0, 3, -3),
      delayMs: fc.constantFrom(0, 0, 0, HOUR),
      maxAttempts: fc.integer({ min: 1, max: 3 }),
    }),
  ),
  step(10, "reserve", fc.integer({ min: 1, max: 5 })),
  step(10, "report", fc.constantFrom("complete", "complete", "fail", "release", "retryLater")),
  step(3, "crash"),
  step(2, "lateReport"),
  step(2, "cancel"),
  step(2, "retry"),
  step(1, "retryAll"),
  step(1, "remove"),
  step(4, "update", someOf({ delayMs: fc.constantFrom(0, 0, HOUR), priority: fc.constantFrom(0, 5) })),
  step(
    2,
    "configure",
    someOf({
      paused: flag,
      concurrency: limit,
      rateLimit: rate,
      groupConcurrency: limit,
      groupRateLimit: rate,
    }),
  ),
  step(1, "configureGroup", someOf({ paused: flag, concurrency: limit, rateLimit: rate })),
);

function actionsOn({ queue, lapse }, model: QueueModel) {
  const replacedLeases = [];
  const pick = (choice, ...states) => {
    const jobs = model.where(({ state }) => states.length === 0 || states.includes(state));
    return jobs[choice % jobs.length];
  };
  const hasAttempts = (job) => job.attempts < job.maxAttempts;
  const revive = (job) => {
    Object.assign(job, { attempts: 0, cancelled: false });
    model.move(job, "waiting");
  };
  const refused = (call, name = "WRONG_JOB_STATE") => expect(call).rejects.toEqual(code(name));

  return {
    async add(_, options) {
      const added = await queue.add(null, options);
      const holder = model.holderOf(options.key);
      expect(added.duplicate ? added.id : undefined).toBe(holder?.id);
      if (holder) return;
      const state = options.delayMs ? "delayed" : "waiting";
      model.jobs.set(added.id, {
        ...options,
        id: added.id,
        state,
        attempts: 0,
        cancelled: false,
        isUntouched: !options.delayMs,
      });
    },
    async reserve(_, count) {
      const jobs = await queue.reserve({ count, leaseMs: HOUR });
      for (const { id, token } of jobs) {
        const job = model.jobs.get(id);
        if (job.token) replacedLeases.push({ id, token: job.token });
        job.token = token;
        model.start(job);
      }
      if (jobs.length < count) expect(model.where((job) => model.mayStart(job))).toEqual([]);
    },
    async report(choice, kind) {
      const job = pick(choice, "active");
      if (!job) return;
      const call = queue[kind](job.id, job.token, kind === "retryLater" ? HOUR : undefined);
      await (job.cancelled ? refused(call, "JOB_CANCELLED") : call);
      const states = {
        complete: "completed",
        fail: hasAttempts(job) ? "delayed" : "dead",
        release: "waiting",
        retryLater: "delayed",
      };
      if (!job.cancelled && (kind === "release" || kind === "retryLater")) job.attempts--;
      model.move(job, job.cancelled ? "dead" : states[kind]);
    },
    async crash(choice) {
      const job = pick(choice, "active");
      if (!job) return;
      await lapse(job.id);
      model.move(job, hasAttempts(job) && !job.cancelled ? "waiting" : "dead");
    },
    async lateReport(choice) {
      const { id, token } = replacedLeases[choice % replacedLeases.length] ?? {};
      if (id) await refused(queue.complete(id, token), model.jobs.has(id) ? "LEASE_LOST" : "NOT_FOUND");
    },
    async cancel(choice) {
      const job = pick(choice, "waiting", "delayed", "active");
      if (!job) return;
      await queue.cancelJob(job.id);
      Object.assign(job, { cancelled: true, isUntouched: false });
      if (job.state !== "active") model.move(job, "dead");
    },
    async retry(choice) {
      const job = pick(choice, "dead");
      if (!job) return;
      if (model.holderOf(job.key)) return refused(queue.retryJob(job.id));
      await queue.retryJob(job.id);
      revive(job);
    },
    async retryAll() {
      const dead = (await queue.listJobs({ state: "dead", limit: 1_000 })).items.map(({ id }) =>
        model.jobs.get(id),
      );
      let count = 0;
      for (const job of dead) if (!job.cancelled && !model.holderOf(job.key) && ++count) revive(job);
      expect(await queue.retryJobs()).toEqual({ count });
    },
    async remove(choice) {
      const job = pick(choice);
      if (!job) return;
      expect(await queue.removeJob(job.id)).toBe(true);
      model.move(job, "removed");
      model.jobs.delete(job.id);
    },
    async update(choice, changes) {
      const job = pick(choice, "waiting", "delayed");
      if (!job) return;
      await queue.updateJob(job.id, changes);
      Object.assign(job, { priority: changes.priority ?? job.priority, isUntouched: false });
      if (changes.delayMs !== undefined) model.move(job, changes.delayMs ? "delayed" : "waiting");
    },
    async configure(_, settings) {
      await queue.configure(settings);
      Object.assign(model.settings, settings);
    },
    async configureGroup(choice, settings) {
      const name = GROUPS[choice % GROUPS.length];
      await queue.groups.configure(name, settings);
      Object.assign(model.group(name), settings);
    },
  };
}

async function expectSameJobs(queue, model: QueueModel) {
  for (const { id, state, attempts, cancelled, priority } of model.jobs.values()) {
    expect(await queue.getJob(id)).toMatchObject({ state, attempts, cancelled, priority });
  }
  for (const name of GROUPS) {
    const { waiting, delayed, active } = model.countsOf(({ group }) => group === name);
    expect((await queue.groups.get(name)).counts).toEqual({ waiting, delayed, active });
  }
}

const { QUEUE_MODEL_SEEDS = 6 } = process.env;

test.each(Array.from({ length: Number(QUEUE_MODEL_SEEDS) }, (_, seed) => seed))(
  "random work matches a model, passes no limit and leaves only settings (seed %i)",
  async (seed) => {
    const opened = openQueue({ backoffMs: HOUR });
    const { queue, storedKeys } = opened;
    const model = new QueueModel();
    const actions = actionsOn(opened, model);
    const act = async (kind, choice = 0, input = undefined) => {
      await actions[kind](choice, input);
      model.forgetUnlimitedStarts();
      const cancelled = model.where((job) => job.cancelled && job.state === "dead").length;
      expect(await queue.status(), kind).toMatchObject({ counts: model.countsOf(), cancelled });
    };
    await act("configure", 0, { groupConcurrency: 1 });
    // A queue that records events moves its jobs one by one, and any other in bulk.
    await queue.configure({ keepEvents: seed % 2 });
    for (const [kind, choice, input] of fc.sample(fc.noBias(steps), { seed, numRuns: 250 }))
      await act(kind, choice, input);
    await expectSameJobs(queue, model);

    const open = { paused: false, concurrency: null, rateLimit: null };
    await act("configure", 0, { ...open, groupConcurrency: 1, groupRateLimit: null });
    for (const index of GROUPS.keys()) await act("configureGroup", index, open);
    while (model.where(({ state }) => state !== "completed" && state !== "dead").length > 0) {
      const [delayed] = model.where(({ state }) => state === "delayed");
      if (delayed) model.move(delayed, (await queue.updateJob(delayed.id, { delayMs: 0 })).state);
      await act("reserve", 0, 2);
      await act("report", 0, "complete");
    }
    await queue.configure({ keepCompleted: 0, keepDead: 0, keepEvents: 0 });
    expect(await storedKeys()).toEqual(["meta"]);
  },
);
