import { expect, test } from "vitest";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";
import {
  bury,
  code,
  countsOf,
  finish,
  invalid,
  NONE,
  numbered,
  takeAll,
  untilCounts,
  untilState,
} from "./helpers.js";

function openFlows(childQueue: string) {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const add = (root = {}, count = 2) =>
    kit.flows.add({ queue: "parents", ...root, children: numbered(count, { queue: childQueue }) });
  return { kit, prefix, add, parents: kit.queue("parents"), children: kit.queue(childQueue) };
}

const statesOf = ({ state, children }) => [state, ...children.flatMap(statesOf)];

const PLACES = ["parents", "children"];

test.each(PLACES)(
  "a parent is due once its last child in %s has completed, and gets their results in order",
  async (name) => {
    const { kit, add, parents, children } = openFlows(name);
    await children.configure({ keepCompleted: 0 });
    const flow = await add({ data: "sum" }, 3);
    expect(flow).toEqual({
      id: expect.any(String),
      queue: "parents",
      children: Array(3).fill({ id: expect.any(String), queue: name, children: [] }),
    });
    expect(await parents.getJob(flow.id)).toMatchObject({
      state: "delayed",
      runAt: null,
      pendingChildren: 3,
    });
    await expect(parents.updateJob(flow.id, { delayMs: 0 })).rejects.toEqual(code("WRONG_JOB_STATE"));

    const [first, ...others] = await takeAll(children);
    expect(first).toMatchObject({ id: flow.children[0].id, parent: { queue: "parents", id: flow.id } });
    for (const job of others.reverse()) await finish(children, job, job.data * 10);
    await expect.poll(async () => (await parents.getJob(flow.id)).pendingChildren).toBe(1);
    expect(statesOf(await kit.flows.get("parents", flow.id))).toEqual([
      "delayed",
      "active",
      "completed",
      "completed",
    ]);
    await finish(children, first, 0);
    await untilState(parents, flow.id, "waiting");
    await parents.configure({ keepCompleted: 1 });
    parents.work((job) => job.childResults());
    expect(await parents.waitForResult(flow.id)).toEqual([0, 10, 20]);
    expect(await kit.flows.get("parents", "1")).toBeNull();
  },
);

test.each(PLACES)(
  "a child in %s that dies, is cancelled or is removed makes its parent dead, and is named",
  async (name) => {
    const { add, parents, children } = openFlows(name);
    const endings = {
      "died: broken": async () => bury(children, (await children.reserve())[0]),
      "was cancelled": (id) => children.cancelJob(id),
      "was removed": (id) => children.removeJob(id),
    };
    for (const [reason, end] of Object.entries(endings)) {
      const flow = await add({}, 1);
      await end(flow.children[0].id);
      await expect(parents.waitForResult(flow.id)).rejects.toThrow(
        `${flow.children[0].id} in the queue "${name}" ${reason}`,
      );
    }
  },
);

test.each(PLACES)("retrying a dead child in %s puts its ancestors back to waiting for it", async (name) => {
  const { kit, parents, children } = openFlows(name);
  const flow = await kit.flows.add({
    queue: "parents",
    children: [{ queue: "parents", children: [{ queue: name }] }],
  });
  const states = async () => statesOf(await kit.flows.get("parents", flow.id));
  const [leaf] = await takeAll(children);
  await bury(children, leaf);
  await expect.poll(states).toEqual(["dead", "dead", "dead"]);
  await expect(parents.retryJob(flow.id)).rejects.toEqual(code("WRONG_JOB_STATE"));
  await children.retryJob(leaf.id);
  await expect.poll(states).toEqual(["delayed", "delayed", "waiting"]);
  for (const queue of [parents, children]) queue.work(() => undefined);
  await expect.poll(states).toEqual(["completed", "completed", "completed"]);
});

test("with onChildFailure: continue the parent runs, is told which failed, and does not run again", async () => {
  const { add, parents, children } = openFlows("children");
  const flow = await add({ onChildFailure: "continue" });
  const [bad, good] = await takeAll(children);
  await Promise.all([bury(children, bad), finish(children, good, "fine")]);
  parents.work(async (job) => [await job.childResults(), await job.childFailures()]);
  expect(await parents.waitForResult(flow.id)).toEqual([
    [null, "fine"],
    [{ index: 0, queue: "children", id: bad.id, error: "broken" }],
  ]);
  await children.retryJob(bad.id);
  await finish(children, (await takeAll(children))[0]);
  await expect.poll(async () => (await parents.listChildren(flow.id))[0].state).toBe("completed");
  expect((await parents.status()).totals.completed).toBe(1);
  expect(await countsOf(parents)).toEqual({ ...NONE, completed: 1 });
});

test("cancelling a parent cancels what is left below it, even if the process then closes", async () => {
  const { kit, prefix, children } = openFlows("children");
  const flow = await kit.flows.add({
    queue: "parents",
    children: [{ queue: "children" }, { queue: "middle", children: numbered(2, { queue: "children" }) }],
  });
  await finish(children, (await children.reserve())[0]);
  const script = openKit({ prefix });
  await script.queue("parents").cancelJob(flow.id);
  await script.close();
  expect(await children.status()).toMatchObject({ counts: { ...NONE, completed: 1, dead: 2 }, cancelled: 2 });
});

test("deleting the children's queue tells their parents", async () => {
  const { add, parents, children } = openFlows("children");
  const flow = await add();
  await children.delete();
  expect((await parents.getJob(flow.id)).state).toBe("dead");
});

test("a parent's own delay and group hold", async () => {
  const { add, parents, children } = openFlows("children");
  const flow = await add({ delayMs: 3_600_000, group: "a" }, 1);
  await finish(children, (await takeAll(children))[0]);
  await expect.poll(async () => (await parents.getJob(flow.id)).runAt).not.toBeNull();
  expect((await parents.groups.get("a")).counts).toEqual({ waiting: 0, delayed: 1, active: 0 });
});

test("a flow is added once for an idempotency key, and not at all if a queue is full", async () => {
  const { kit, parents, children } = openFlows("children");
  const add = (count, idempotencyKey) =>
    kit.flows.add({ queue: "parents", children: numbered(count, { queue: "children" }) }, { idempotencyKey });
  await children.configure({ maxLength: 2 });
  await expect(add(3, "k")).rejects.toEqual(code("QUEUE_FULL"));
  expect(await countsOf(parents)).toEqual(NONE);
  const [first, second] = await Promise.all([add(2, "k"), add(2, "k")]);
  expect([second, await add(2, "k")]).toEqual([first, first]);
  await expect(add(1, "k")).rejects.toEqual(code("IDEMPOTENCY_MISMATCH"));
  expect(await countsOf(children)).toEqual({ ...NONE, waiting: 2 });
});

const chain = (levels: number) =>
  levels === 0 ? [] : [{ queue: levels % 3 ? "parents" : "children", children: chain(levels - 1) }];

test("a flow past its limits, or with a bad node, is refused and adds nothing", async () => {
  const { kit, add, prefix } = openFlows("children");
  const circle = { queue: "parents", children: [] };
  circle.children.push(circle);
  for (const flow of [circle, chain(101)[0]])
    await expect(kit.flows.add(flow)).rejects.toEqual(code("TOO_LARGE"));
  await expect(add({}, 10_000)).rejects.toEqual(code("TOO_LARGE"));
  for (const [node, field] of [
    [{}, ".queue"],
    [{ queue: "q", key: "k" }, ".key"],
    [null, ""],
    [{ queue: "q", children: 1 }, ".children"],
  ]) {
    await expect(kit.flows.add({ queue: "q", children: [node] })).rejects.toEqual(
      invalid(`children.0${field}`),
    );
  }
  expect(await keysMatching(kit.connections.state, `${prefix}:*`)).toEqual([]);
});

test("a wide flow and a deep one run to their end, and leave nothing but expiring markers", async () => {
  const { kit, prefix, parents, children } = openFlows("children");
  for (const queue of [parents, children]) await queue.configure({ keepCompleted: 0 });
  const wide = [...numbered(700, { queue: "parents" }), ...numbered(700, { queue: "children" })];
  await kit.flows.add({ queue: "parents", children: [...wide, ...chain(99)], data: "root" });
  let count = 0;
  const handler = async (job) => {
    if (job.data === "root") count = (await job.childResults()).length;
  };
  for (const queue of [parents, children]) queue.work(handler, { concurrency: 100 });
  await expect.poll(() => count).toBe(1_401);
  await untilCounts(parents, {});
  const left = async () =>
    (await keysMatching(kit.connections.state, `${prefix}:v1:queue:{*`)).filter(
      (key) => !/:(meta|added:\d+)$/.test(key),
    );
  await expect.poll(left).toEqual([]);
});
