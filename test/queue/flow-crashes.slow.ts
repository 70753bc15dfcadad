import { expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";
import { numbered } from "./helpers.js";

const QUEUES = ["top", "middle", "leaves"];
const FLOW = {
  queue: "top",
  data: "root",
  children: [
    { queue: "middle", data: "middle", children: numbered(2, { queue: "leaves" }) },
    { queue: "top", data: 2 },
  ],
};

/** A toolkit that reaches Redis no more after `count` scripts, as if its process had been killed there. */
function openDoomedKit(prefix: string, count: number) {
  const kit = openKit({ prefix, onError: () => undefined });
  const death = gate();
  const { state } = kit.connections;
  let left = count;
  for (const method of ["run", "runBatched"]) {
    const call = state[method].bind(state);
    state[method] = async (...args) => {
      if (left-- > 0) return call(...args);
      death.open();
      throw new Error("killed");
    };
  }
  return { kit, died: death.wait().then(() => true) };
}

/** Ends what the dead process had claimed or leased, which time would do. */
async function outwait({ connections: { state } }, prefix: string) {
  for (const queue of QUEUES) {
    const root = `${prefix}:v1:queue:{${queue}}:`;
    for (const set of ["handovers", "active"]) {
      for (const id of await state.command("ZRANGE", root + set, 0, -1))
        await state.command("ZADD", root + set, "XX", 1, id);
    }
    if (await state.command("HEXISTS", `${root}meta`, "handOverAt"))
      await state.command("HSET", `${root}meta`, "handOverAt", 1);
  }
}

const flatten = (job) => [job, ...job.children.flatMap(flatten)];

/** Kills `act` after each number of scripts in turn, until it survives. Gives how many points there were. */
async function killAtEachPoint(prepare, act, check): Promise<number> {
  for (let count = 0; ; count++) {
    const prefix = newPrefix();
    const survivor = openKit({ prefix });
    const prepared = await prepare(survivor);
    const { kit, died } = openDoomedKit(prefix, count);
    const hasDied = await Promise.race([
      died,
      act(kit, prepared).then(
        () => false,
        () => true,
      ),
    ]);
    await kit.close();
    await outwait(survivor, prefix);
    await check(survivor, prepared);
    await expect.poll(() => keysMatching(survivor.connections.state, `${prefix}:*:handovers`)).toEqual([]);
    await survivor.close();
    if (!hasDied) return count;
  }
}

async function runToTheEnd(kit) {
  for (const name of QUEUES) kit.queue(name).work(async (job) => [job.data, ...(await job.childResults())]);
  const { id } = await kit.flows.add(FLOW, { idempotencyKey: "k" });
  expect(await kit.queue("top").waitForResult(id)).toEqual(["root", ["middle", [0], [1]], [2]]);
  const statuses = await Promise.all(QUEUES.map((name) => kit.queue(name).status()));
  expect(statuses.map(({ totals }) => totals.completed)).toEqual([2, 1, 2]);
}

test("wherever its producer is killed, a flow is added whole or not at all", async () => {
  const points = await killAtEachPoint(
    () => undefined,
    (kit) => kit.flows.add(FLOW, { idempotencyKey: "k" }),
    async (kit) => {
      kit.queues.keepSchedules();
      const sizes = async () => {
        const statuses = await Promise.all(QUEUES.map((name) => kit.queue(name).status()));
        return statuses.map(({ counts }) => counts.waiting + counts.delayed).join();
      };
      await expect.poll(sizes).toMatch(/^(0,0,0|2,1,2)$/);
      await runToTheEnd(kit);
    },
  );
  expect(points).toBeGreaterThan(6);
});

test("wherever a worker is killed, each parent runs, and once", async () => {
  const points = await killAtEachPoint(
    (kit) => kit.flows.add(FLOW, { idempotencyKey: "k" }),
    async (kit) => {
      for (const name of ["leaves", "leaves", "middle", "top", "top"]) {
        const queue = kit.queue(name);
        const [{ id, token, data }] = await queue.reserve({ waitMs: 60_000 });
        await queue.complete(id, token, [
          data,
          ...(await queue.listChildren(id)).map(({ result }) => result),
        ]);
      }
    },
    runToTheEnd,
  );
  expect(points).toBeGreaterThan(15);
});

test("wherever its canceller is killed, a cancelled flow ends whole", async () => {
  const points = await killAtEachPoint(
    (kit) => kit.flows.add(FLOW),
    (kit, { id }) =>
      kit
        .queue("top")
        .cancelJob(id)
        .then(() => kit.close()),
    async (kit, flow) => {
      const cancelled = () =>
        Promise.all(
          flatten(flow).map(async ({ queue, id }) => (await kit.queue(queue).getJob(id)).cancelled),
        );
      await expect.poll(async () => new Set(await cancelled()).size).toBe(1);
    },
  );
  expect(points).toBeGreaterThan(4);
});
