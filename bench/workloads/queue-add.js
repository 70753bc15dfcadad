import assert from "node:assert/strict";
import { jobData } from "../fixtures/data.js";
import { LAST_RELEASE, queuesAndRelease } from "../fixtures/release.js";
import { faster } from "../harness/goals.js";
import { throughput, trialsOf } from "../harness/measure.js";

const adding = (inFlight) =>
  trialsOf(`${inFlight} in flight`, queuesAndRelease, async (context, open) => {
    const queue = await open(context);
    return throughput(context, inFlight, {
      call: (number) => queue.add(jobData(number)),
      accept: (job) => Boolean(job.id),
      verify: async (calls) => assert.equal(await queue.unfinished(), calls),
    });
  });

export const trials = [...adding(100), ...adding(1)];

export const goals = [
  faster("Add jobs, 100 in flight", "100 in flight", "BullMQ", 4),
  faster("Add jobs, 100 in flight", "100 in flight", "bee-queue", 1.5),
  faster("Add jobs, 100 in flight", "100 in flight", LAST_RELEASE, 0.9),
  faster("Add jobs, 1 in flight", "1 in flight", ["BullMQ", "bee-queue"], 0.95),
  faster("Add jobs, 1 in flight", "1 in flight", LAST_RELEASE, 0.9),
];
