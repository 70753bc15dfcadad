import { openIoredis, openKit } from "../fixtures/clients.js";
import { processing } from "../fixtures/draining.js";
import { queues, unfinishedIn } from "../fixtures/queues.js";
import { faster } from "../harness/goals.js";
import { trialsOf } from "../harness/measure.js";

const GROUPS = 1_000;
const CONCURRENCY = 100;
const CASE = "1,000 groups";

const groupOf = ({ number }) => `tenant${number % GROUPS}`;

/** Each has the face of those in fixtures/queues.js, and runs one job of a group at a time. */
const contenders = {
  async Corral(context) {
    const queue = (await openKit(context)).queue("jobs");
    await queue.configure({ groupConcurrency: 1 });
    return {
      addMany: (list) => queue.addMany(list.map((data) => ({ data, group: groupOf(data) }))),
      unfinished: async () => unfinishedIn((await queue.status()).counts),
      worker: async (handler, concurrency, onDone) => () =>
        queue.work(handler, { concurrency }).on("completed", onDone),
    };
  },

  async GroupMQ(context) {
    const { Queue, Worker } = await import("groupmq");
    const redis = await openIoredis(context, CONCURRENCY);
    const queue = new Queue({ redis, namespace: "jobs", keepCompleted: 0, autoBatch: { size: 100 } });
    return {
      addMany: (list) => Promise.all(list.map((data) => queue.add({ groupId: groupOf(data), data }))),
      unfinished: async () => unfinishedIn(await queue.getJobCounts()),
      worker: async (handler, concurrency, onDone) => () =>
        new Worker({ queue, handler, concurrency }).on("completed", onDone),
    };
  },

  "BullMQ without groups": queues.BullMQ,
};

export const trials = trialsOf(CASE, contenders, processing(CONCURRENCY));

export const goals = [
  faster("Process jobs in 1,000 groups", CASE, "GroupMQ", 3),
  faster("Process jobs in 1,000 groups", CASE, "BullMQ without groups", 2),
];
