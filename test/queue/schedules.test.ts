import { expect, test } from "vitest";
import { nextRun } from "../../src/queue/schedules/timing.js";
import { readDue } from "../../src/queue/store/schedules.js";
import { startApp } from "../support/app.js";
import { gate } from "../support/gate.js";
import { newPrefix, openKit, openKits } from "../support/stores.js";
import { code, countsOf, dataOf, holdReplies } from "./helpers.js";

/** Leaves a yearly schedule as it is after five years in which nothing ran. */
async function overdue() {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  await kit.queue("q").schedules.set("s", { cron: "@yearly", data: "run", priority: 2 });
  await kit.queues.close();
  const root = `${prefix}:v1:queue:{q}:`;
  const longAgo = Date.UTC(new Date().getUTCFullYear() - 5, 0);
  await kit.connections.state.command("ZADD", `${root}timetable`, longAgo, "s");
  await kit.connections.state.command("HSET", `${root}meta`, "scheduleAt", longAgo);
  return { prefix, added: () => kit.connections.state.command("HLEN", `${root}jobs`) };
}

test("a run fires once, though three instances all found it due", async () => {
  const { prefix, added } = await overdue();
  const kits = openKits(3, { prefix });
  const gates = kits.map(() => gate());
  for (const [index, kit] of kits.entries()) {
    holdReplies(kit, (_, script) => script === readDue && gates[index].wait());
  }
  const reads = kits.map((kit) => kit.queue("q").status());
  await Promise.all(gates.map((each) => each.entered));
  for (const each of gates) each.open();
  await Promise.all(reads);
  expect(await added()).toBe(1);
});

test("the runs that were missed add one job between them, which a first reserve gets", async () => {
  const queue = openKit({ prefix: (await overdue()).prefix }).queue("q");
  expect(await queue.reserve({ count: 9 })).toMatchObject([{ data: "run", priority: 2 }]);
  expect((await queue.schedules.get("s")).nextRunAt).toBe(
    `${new Date().getUTCFullYear() + 1}-01-01T00:00:00.000Z`,
  );
});

test("setting a schedule again at start-up does not skip the run that is due", async () => {
  const { prefix, added } = await overdue();
  await openKit({ prefix }).queue("q").schedules.set("s", { cron: "@yearly" });
  expect(await added()).toBe(1);
});

test.each(["removed", "retimed"])("a run found due does not fire once its schedule is %s", async (change) => {
  const { prefix, added } = await overdue();
  const errors = [];
  const [a, b] = openKits(2, { prefix, onError: (error) => errors.push(error) });
  const slow = gate();
  holdReplies(a, (_, script) => script === readDue && slow.wait());
  const read = a.queue("q").status();
  await slow.entered;
  const { schedules } = b.queue("q");
  if (change === "removed") await schedules.remove("s");
  else await schedules.set("s", { cron: "0 0 29 2 *" });
  const changed = await schedules.list();
  slow.open();
  await read;
  expect([await added(), errors]).toEqual([0, []]);
  expect(await schedules.list()).toEqual(changed);
});

test("the service fires the schedules of a queue that it never touches", async () => {
  const { prefix, added } = await overdue();
  await startApp({ kit: openKit({ prefix }) });
  await expect.poll(added).toBe(1);
});

test("a schedule keeps firing with no consumer, and a full queue misses runs", async () => {
  const queue = openKit().queue("q");
  await queue.configure({ maxLength: 1 });
  const { schedule } = await queue.schedules.set("s", { cron: "* * * * * *" });
  const nextRunAt = async () => Date.parse((await queue.schedules.get("s")).nextRunAt);
  await expect.poll(nextRunAt).toBeGreaterThan(Date.parse(schedule.nextRunAt) + 1_000);
  expect((await countsOf(queue)).waiting).toBe(1);
});

test("schedules are listed by id in pages, and bad timings are refused", async () => {
  const { schedules } = openKit().queue("q");
  for (const id of ["b\n", "__proto__", "a"]) await schedules.set(id, { cron: "@daily", data: id });
  const first = await schedules.list({ limit: 2 });
  const second = await schedules.list({ cursor: first.next });
  expect([dataOf(first.items), dataOf(second.items), second.next]).toEqual([
    ["__proto__", "a"],
    ["b\n"],
    null,
  ]);
  for (const cron of [
    "",
    "61 * * * *",
    "* * *",
    "0 0 30 2 *",
    "2099-01-01T00:00:00",
    "0 0 0 1 1 * 2099",
    5,
  ]) {
    await expect(schedules.set("bad", { cron }), String(cron)).rejects.toEqual(code("INVALID_INPUT"));
  }
  await expect(schedules.set("bad", { cron: "0 9 *" })).rejects.toThrow("five fields, or six");
});

test("a daily run follows its time zone, once a day across both clock changes", () => {
  const runs = (cron: string, from: string) => {
    let at = Date.parse(from);
    return [1, 2, 3].map(() => {
      at = nextRun([cron, "America/New_York"], at + 3);
      return new Date(at).toISOString().slice(5, 16);
    });
  };
  // 02:30 does not exist on 8 March, so that run comes as the clock jumps to 03:00.
  expect(runs("30 2 * * *", "2026-03-07")).toEqual(["03-07T07:30", "03-08T07:00", "03-09T06:30"]);
  expect(runs("30 1 * * *", "2026-10-31")).toEqual(["10-31T05:30", "11-01T05:30", "11-02T06:30"]);
});
