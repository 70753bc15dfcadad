import assert from "node:assert/strict";
import { openKit, openNodeRedis } from "../fixtures/clients.js";
import { jobData } from "../fixtures/data.js";
import { faster } from "../harness/goals.js";
import { MEASURED_MS, measure, trialsOf, WARM_UP_MS } from "../harness/measure.js";

const CHILDREN = 100;
const CONCURRENCY = 100;
const IN_FLIGHT = 10;

/** `add` takes a tree of `{queue, data, children}`. `work` starts a worker, and gives it once it is connected. */
const contenders = {
  async Corral(context) {
    const kit = await openKit(context);
    return {
      add: (tree) => kit.flows.add(tree),
      work: (queue, handler) => kit.queue(queue).work(handler, { concurrency: CONCURRENCY }),
    };
  },

  async BullMQ(context) {
    const { createNodeRedisClient, FlowProducer, Worker } = await import("bullmq");
    const connect = async () => createNodeRedisClient(await openNodeRedis(context));
    const producer = new FlowProducer({ connection: await connect() });
    const toNode = ({ queue, data, children }) => ({
      name: "job",
      queueName: queue,
      data,
      children: children?.map(toNode),
    });
    return {
      add: (tree) => producer.add(toNode(tree)),
      async work(queue, handler) {
        const options = {
          connection: await connect(),
          concurrency: CONCURRENCY,
          removeOnComplete: { count: 0 },
        };
        const worker = new Worker(queue, handler, options);
        await worker.waitUntilReady();
        return worker;
      },
    };
  },
};

/** An operation is a whole flow, from its add until Redis has taken its parent's outcome. */
const flowing = (childQueue) => async (context, open) => {
  const flows = await open(context);
  const childrenRun = [];
  const waiters = new Map();
  const handler = async ({ data }) => {
    if (!data.isParent) childrenRun[data.number]++;
  };
  for (const queue of new Set(["parents", childQueue])) {
    const worker = await flows.work(queue, handler);
    worker.on("completed", ({ data }) => data.isParent && waiters.get(data.number)());
  }

  const runFlow = async () => {
    const number = childrenRun.push(0) - 1;
    const completed = new Promise((resolve) => waiters.set(number, resolve));
    const children = Array.from({ length: CHILDREN }, () => ({ queue: childQueue, data: jobData(number) }));
    await Promise.all([
      flows.add({ queue: "parents", data: { number, isParent: true }, children }),
      completed,
    ]);
    assert.equal(childrenRun[number], CHILDREN, "a parent ran early, or a child twice");
  };
  const runFor = async (ms) => {
    const [first, endsAt] = [childrenRun.length, performance.now() + ms * context.time];
    const lane = async () => {
      while (performance.now() < endsAt) await runFlow();
    };
    await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
    return childrenRun.length - first;
  };
  await runFor(WARM_UP_MS);
  return measure(context, () => runFor(MEASURED_MS));
};

export const trials = [
  ...trialsOf("one queue", contenders, flowing("parents")),
  ...trialsOf("two queues", contenders, flowing("children")),
];

export const goals = [
  faster("Flows of 100 children, in one queue", "one queue", "BullMQ", 3),
  faster("Flows of 100 children, in two queues", "two queues", "BullMQ", 3),
];
