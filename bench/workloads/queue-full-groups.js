import assert from "node:assert/strict";
import { openKit } from "../fixtures/clients.js";
import { jobData } from "../fixtures/data.js";
import { inChunks, throughput } from "../harness/measure.js";

const [FEW, MANY] = [10, 100_000];
const HOUR_MS = 3_600_000;

const caseOf = (groups) => `${groups.toLocaleString("en-US")} groups`;

/** All groups but one get a job that runs throughout, and another that waits behind it. */
async function fill(context, groups) {
  const queue = (await openKit(context)).queue("jobs");
  await queue.configure({ groupConcurrency: 1 });
  await inChunks(groups - 1, 500, async (numbers) => {
    const jobs = numbers.map((number) => ({ data: jobData(number), group: `full${number}` }));
    await queue.addMany([...jobs, ...jobs]);
    const running = await queue.reserve({ count: jobs.length, leaseMs: HOUR_MS });
    assert.equal(running.length, jobs.length);
  });
}

/** One job in and one out, in the group that has room. */
async function turnover(context, groups) {
  const queue = (await openKit(context)).queue("jobs");
  return throughput(context, 1, {
    async call(number) {
      await queue.add(jobData(number), { group: "free" });
      const [{ id, token }] = await queue.reserve();
      return queue.complete(id, token);
    },
    accept: (job) => job.state === "completed" && job.group === "free",
    async verify() {
      const { waiting, active } = (await queue.status()).counts;
      assert.deepEqual([waiting, active], [groups - 1, groups - 1]);
    },
  });
}

export const trials = [FEW, MANY].map((groups) => ({
  case: caseOf(groups),
  contender: "Corral",
  prepare: (context) => fill(context, groups),
  run: (context) => turnover(context, groups),
}));

// The sorted sets' logarithm is all that should differ.
export const goals = [
  {
    work: "Redis CPU per job, 100,000 full groups against 10",
    atMost: 1.25,
    unit: "×",
    measure(median) {
      const cost = (groups) => median(caseOf(groups), "Corral", "redisUs");
      return { value: cost(MANY) / cost(FEW) };
    },
  },
];
