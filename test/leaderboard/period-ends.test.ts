import { afterEach, expect, test, vi } from "vitest";
import { startApp } from "../support/app.js";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";

const DAILY = { period: "day", mode: "add", onPeriodEnd: { queue: "prizes" } };
const CLOSED = { code: "PERIOD_CLOSED" };
const setClock = (instant: string) => vi.setSystemTime(new Date(instant));
const jobsOf = async (kit) =>
  (await kit.queue("prizes").listJobs({ state: "waiting" })).items.map(({ data }) => data);
const periodsOf = async (kit) => (await jobsOf(kit)).map(({ period }) => period);

afterEach(() => void vi.useRealTimers());

/** A board with a score on 4 May, whose process then stops. */
async function boardLeftAlone(definition = DAILY) {
  const prefix = newPrefix();
  setClock("2026-05-04T12:00Z");
  const first = openKit({ prefix });
  await first.leaderboard("daily", definition).submit("ann", 5, { idempotencyKey: "game-1" });
  await first.close();
  const start = (options = {}) => {
    const kit = openKit({ prefix, ...options });
    kit.leaderboards.keepPeriodEnds();
    return kit;
  };
  return { prefix, start };
}

/** Holds the toolkit's next add to a queue, before it is sent. */
function holdAdd(kit) {
  const held = gate();
  const get = kit.queues.get.bind(kit.queues);
  const spy = vi.spyOn(kit.queues, "get").mockImplementation((name) => {
    spy.mockRestore();
    return { add: (...args) => held.wait().then(() => get(name).add(...args)) };
  });
  return held;
}

test("a running process adds the job at midnight", async () => {
  const kit = openKit();
  setClock("2026-05-04T20:59:59.950Z");
  await kit.leaderboards.define("daily", { ...DAILY, timeZone: "Europe/Istanbul" });
  expect(await jobsOf(kit)).toEqual([]);
  setClock("2026-05-04T21:00Z");
  await expect
    .poll(() => jobsOf(kit))
    .toEqual([
      {
        board: "daily",
        period: "2026-05-04",
        startsAt: "2026-05-03T21:00:00.000Z",
        endsAt: "2026-05-04T21:00:00.000Z",
      },
    ]);
});

test("instances that start days later add one job for each period, in order, even if they define the board again", async () => {
  const { prefix, start } = await boardLeftAlone();
  setClock("2026-05-07T12:00Z");
  const kit = openKit({ prefix });
  await kit.leaderboards.define("daily", DAILY);
  const others = [start(), start(), start()];
  await expect.poll(() => periodsOf(kit)).toContain("2026-05-06");
  await Promise.all(others.map((other) => other.close()));
  expect(await periodsOf(kit)).toEqual(["2026-05-04", "2026-05-05", "2026-05-06"]);
});

test("a period closes before its job exists, and an instance that stalls there adds no second job", async () => {
  const { start } = await boardLeftAlone();
  setClock("2026-05-05T00:00Z");
  const slow = start();
  const add = holdAdd(slow);
  await add.entered;
  await expect(slow.leaderboard("daily").submit("bo", 1, { at: "2026-05-04" })).rejects.toMatchObject(CLOSED);
  const other = start();
  await expect.poll(() => periodsOf(other)).toEqual(["2026-05-04"]);
  add.open();
  await slow.close();
  expect(await periodsOf(other)).toEqual(["2026-05-04"]);
});

test("a job whose add failed is reported, and added later", async () => {
  const { start } = await boardLeftAlone();
  setClock("2026-05-05T00:00Z");
  const errors = [];
  const failing = start({ onError: (error) => errors.push(error.message) });
  const add = holdAdd(failing);
  await add.entered;
  add.fail(new Error("no room"));
  await expect.poll(() => errors).toEqual(["no room"]);
  await failing.close();
  setClock("2026-05-05T00:01Z");
  const kit = start();
  await expect.poll(() => periodsOf(kit)).toEqual(["2026-05-04"]);
});

test("late scores count during graceMs; after it only removals and repeats are taken", async () => {
  const { start } = await boardLeftAlone({ ...DAILY, onPeriodEnd: { queue: "prizes", graceMs: 60_000 } });
  const at = "2026-05-04T23:59:58Z";
  setClock("2026-05-05T00:00:59Z");
  const early = start();
  expect(await early.leaderboard("daily").submit("bo", 7, { at })).toMatchObject({
    rank: 1,
    period: "2026-05-04",
  });
  await early.close();

  setClock("2026-05-05T00:00:59.990Z");
  const kit = start();
  const board = kit.leaderboard("daily", { mode: "add" });
  expect(await jobsOf(kit)).toEqual([]);
  setClock("2026-05-05T00:01Z");
  await expect.poll(() => periodsOf(kit)).toEqual(["2026-05-04"]);
  await expect(board.submit("cy", 9, { at })).rejects.toMatchObject({
    ...CLOSED,
    facts: { period: "2026-05-04" },
  });
  await expect(board.submitMany([{ member: "cy", score: 9 }], { at })).rejects.toMatchObject(CLOSED);
  expect(await board.submit("ann", 5, { at, idempotencyKey: "game-1" })).toMatchObject({ score: 5 });
  expect(await board.remove("bo", { at })).toBe(true);
  expect(await board.top(3, { at })).toMatchObject([{ member: "ann", score: 5 }]);
  expect(await board.submit("cy", 9)).toMatchObject({ period: "2026-05-05" });
});

test("a score for now that midnight overtakes goes to the new period, and a slow clock is refused", async () => {
  const { start } = await boardLeftAlone();
  setClock("2026-05-05T00:00Z");
  const kit = start();
  const board = kit.leaderboard("daily");
  await expect.poll(() => periodsOf(kit)).toEqual(["2026-05-04"]);
  setClock("2026-05-04T23:59:59Z");
  await expect(board.submit("bo", 1)).rejects.toMatchObject(CLOSED);
  const sent = [board.submit("bo", 1), board.submit("cy", 1, { idempotencyKey: "k" })];
  setClock("2026-05-05T00:00:01Z");
  expect(await Promise.all(sent)).toMatchObject([{ period: "2026-05-05" }, { period: "2026-05-05" }]);
});

test("onPeriodEnd on a board in use starts with the current period, and a deleted board leaves no key", async () => {
  const { prefix, start } = await boardLeftAlone({ period: "day" });
  setClock("2026-05-06T12:00Z");
  const first = openKit({ prefix });
  await first.leaderboard("daily", DAILY).submit("ann", 1);
  await first.close();
  setClock("2026-05-07T12:00Z");
  const kit = start();
  await expect.poll(() => periodsOf(kit)).toEqual(["2026-05-06"]);
  await kit.leaderboards.delete("daily");
  await expect.poll(() => keysMatching(kit.connections.state, `${prefix}:v1:leaderboard:*`)).toEqual([]);
});

test("the service ends the periods of every board, and answers a late score with 409", async () => {
  const { prefix } = await boardLeftAlone();
  setClock("2026-05-05T12:00Z");
  const { kit, api } = await startApp({ kit: openKit({ prefix }) });
  await expect.poll(() => periodsOf(kit)).toEqual(["2026-05-04"]);
  const late = await api
    .post("/v1/leaderboards/daily/scores")
    .send({ member: "bo", score: 1, at: "2026-05-04" });
  expect(late).toMatchObject({ status: 409, body: { ...CLOSED, period: "2026-05-04" } });
});
