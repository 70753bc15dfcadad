import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { API_KEY, clientFor, startApp } from "../support/app.js";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { keysMatching, newPrefix, openKit } from "../support/stores.js";

const setClock = (instant: string) => vi.setSystemTime(new Date(instant));
const names = (entries) => entries.map(({ member }) => member);
const fill = (board, scores) => board.submitMany(scores.map((score, n) => ({ member: `m${n}`, score })));

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test("a capped board agrees with a sorted array that is cut after each score", async () => {
  const kit = openKit();
  const submission = fc.record({
    member: fc.constantFrom(..."abcdefg"),
    score: fc.integer({ min: 0, max: 5 }),
    mode: fc.constantFrom("set", "best"),
    data: fc.option(fc.nat(9), { nil: undefined }),
  });
  const rounds = fc.array(fc.tuple(fc.boolean(), fc.array(submission, { maxLength: 12 })), { maxLength: 4 });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.constantFrom("asc", "desc"), rounds, async (order, batches) => {
      const board = kit.leaderboard(`run${run++}`, { order, maxMembers: 3 });
      const compare = (a, b) => (order === "asc" ? a.score - b.score : b.score - a.score);
      let model = [];
      for (const [isWhole, items] of batches) {
        const replies = await (isWhole
          ? board.submitMany(items)
          : Promise.all(items.map(({ member, score, ...options }) => board.submit(member, score, options))));
        for (const [index, { member, score, mode, data }] of items.entries()) {
          const old = model.find((each) => each.member === member);
          const stays = old && (old.score === score || (mode === "best" && compare(old, { score }) < 0));
          const entry = stays ? old : { member, score };
          entry.data = data ?? old?.data ?? null;
          if (!stays) model = [...model.filter((each) => each !== old), entry].sort(compare);
          const position = model.indexOf(entry) + 1;
          expect(replies[index]).toMatchObject({ ...entry, position });
          expect(replies[index].dropped).toBe(position > 3 || undefined);
          model = model.slice(0, 3);
        }
        expect(await board.top()).toMatchObject(model);
      }
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("a lower maxMembers cuts the board at once", async () => {
  const { leaderboard, leaderboards } = openKit();
  const board = leaderboard("big");
  for (const from of [0, 1_000, 2_000]) {
    await board.submitMany(
      Array.from({ length: 1_000 }, (_, n) => ({ member: `m${from + n}`, score: from + n })),
    );
  }
  await leaderboards.define("big", { maxMembers: 2 });
  expect(names(await board.top())).toEqual(["m2999", "m2998"]);
  expect(await board.get("m5")).toBeNull();
});

test("options that do not fit together are refused by name, and nothing is written", async () => {
  const prefix = newPrefix();
  const { leaderboard, leaderboards, connections } = openKit({ prefix });
  const define = (options) => () => leaderboards.define("b", options);
  const onPeriodEnd = { queue: "prizes" };
  for (const [field, call] of [
    ["maxMembers", define({ maxMembers: 5, mode: "add" })],
    ["maxMembers", define({ maxMembers: 0 })],
    ["mode", () => leaderboard("b", { maxMembers: 5 }).submit("ann", 1, { mode: "add" })],
    ["weekStartsOn", define({ period: "day", weekStartsOn: "sunday" })],
    ["weekStartsOn", define({ period: "week", weekStartsOn: 7 })],
    ["onPeriodEnd", define({ onPeriodEnd })],
    ["onPeriodEnd", define({ period: "day", onPeriodEnd: "prizes" })],
    ["onPeriodEnd.grace", define({ period: "day", onPeriodEnd: { ...onPeriodEnd, grace: 5 } })],
    ["keepPeriods", define({ period: "day", keepPeriods: 0, onPeriodEnd })],
    ["at", () => leaderboard("b", { period: "day" }).submit("ann", 1, { at: "8000-01-01" })],
    ["at", () => leaderboard("b").submit("ann", 1, { at: "yesterday" })],
    ["minScore", () => leaderboard("b").list({ minScore: 2, maxScore: 1 })],
    ["maxScore", () => leaderboard("b").list({ maxScore: "1" })],
    ["maxRank", () => leaderboard("b").list({ maxRank: 0 })],
  ]) {
    await expect(call(), field).rejects.toMatchObject({
      code: "INVALID_INPUT",
      facts: { errors: [{ field }] },
    });
  }
  expect(await keysMatching(connections.state, `${prefix}:*`)).toEqual([]);
});

test.each(["asc", "desc"])(
  "score and rank bounds page like a filter of the whole list (%s)",
  async (order) => {
    const board = openKit().leaderboard("ranges", { order });
    await fill(board, [5, 3, 3, 3, 0.1, -2, 5, 9, 3, 0.1]);
    const all = await board.top(10);
    const optional = (values) => fc.constantFrom(undefined, ...values);
    const filters = fc.record({
      minScore: optional([-Infinity, -2, 0.1, 3]),
      maxScore: optional([3, 4, 5, Infinity]),
      maxRank: optional([1, 2, 4, 5, 99]),
      members: optional([["m0", "m2", "m5", "m8", "nobody"]]),
    });
    await fc.assert(
      fc.asyncProperty(filters, async (filter) => {
        const { minScore = -Infinity, maxScore = Infinity, maxRank = 99, members = names(all) } = filter;
        const listed = [];
        for (let cursor: string | undefined; cursor !== null; ) {
          const page = await board.list({ ...filter, limit: 2, cursor });
          listed.push(...page.items);
          cursor = page.next;
        }
        const passes = ({ member, score, rank }) =>
          score >= minScore && score <= maxScore && rank <= maxRank && members.includes(member);
        expect(listed).toEqual(all.filter(passes));
      }),
      { seed: 5, numRuns: 60 },
    );
  },
);

test("weeks can start on Sunday, and every reply names its period", async () => {
  const { leaderboard, leaderboards } = openKit();
  const board = leaderboard("weekly", {
    period: "week",
    weekStartsOn: "sunday",
    timeZone: "America/New_York",
  });
  const week = {
    period: "2026-03-08",
    startsAt: "2026-03-08T05:00:00.000Z",
    endsAt: "2026-03-15T04:00:00.000Z",
  };
  setClock("2026-03-14T23:59-04:00");
  const replies = [
    await board.submit("ann", 1),
    await board.get("ann"),
    await board.list(),
    ...(await board.top()),
    ...(await board.around("ann")),
  ];
  expect(replies).toMatchObject(Array(5).fill(week));
  setClock("2026-03-15T00:00-04:00");
  expect(await board.list()).toMatchObject({ period: "2026-03-15", total: 0 });
  const sameZone = { period: "week", timeZone: "America/New_York" };
  await leaderboards.define("weekly", { ...sameZone, weekStartsOn: 0 });
  await expect(leaderboards.define("weekly", sameZone)).rejects.toMatchObject({ code: "BOARD_IN_USE" });
});

test("at credits the period that holds it, until that has expired", async () => {
  const board = openKit().leaderboard("daily", { period: "day", keepPeriods: 1 });
  setClock("2026-05-05T00:01Z");
  await Promise.all([board.submit("ann", 5, { at: new Date("2026-05-04T23:59Z") }), board.submit("bo", 1)]);
  expect([names(await board.top(9, { at: "2026-05-04" })), names(await board.top())]).toEqual([
    ["ann"],
    ["bo"],
  ]);
  await expect(board.submit("cy", 5, { at: "2026-05-03" })).rejects.toMatchObject({ code: "PERIOD_CLOSED" });
});

test("an unknown option is named in a warning", async () => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  const { leaderboard, leaderboards, followers, notifications } = openKit();
  const board = leaderboard("typos");
  await board.submit("a", 1, { idempotencyId: "k" });
  await board.submitMany([{ member: "a", score: 1, when: 1 }], { key: "k" });
  await board.top(1, { period: "day" });
  await board.list({ member: "a" });
  await leaderboards.list({ page: 2 });
  await followers.list("flour", { also: "news" });
  await notifications.history("ann", { count: 1 });
  await leaderboard("typos", { maxMembers: 5 }).submit("a", 1);
  const named = ["idempotencyId", "key", "when", "period", "member", "page", "also", "count"].map(
    (name) => `"${name}"`,
  );
  expect(warn.mock.calls.map(([message]) => message)).toEqual(
    [...named, "maxMembers"].map((name) => expect.stringContaining(name)),
  );
});

test("calls on a board take effect in the order made, also while it is first defined", async () => {
  const { leaderboard, followers } = openKit();
  const board = leaderboard("order", { mode: "add" });
  for (const state of ["new", "known"]) {
    const replies = await Promise.all([
      board.submit("ann", 1),
      board.submitMany([{ member: "ann", score: 2 }]),
      board.get("ann"),
      board.remove("ann"),
      board.submit("ann", 4),
      board.submit("ann", 1, { idempotencyKey: state }),
      board.remove("ann"),
    ]);
    expect(replies, state).toMatchObject([
      { score: 1 },
      [{ score: 3 }],
      { score: 3 },
      true,
      { score: 4 },
      { score: 5 },
      true,
    ]);
  }
  await Promise.all(["follow", "unfollow", "follow"].map((call) => followers[call]("flour", "ann")));
  expect(await followers.isFollowing("flour", "ann")).toBe(true);
});

test("a keyed batch with much data gets its first reply again, and does not store that data twice", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const board = kit.leaderboard("heavy", { mode: "add" });
  const items = Array.from({ length: 40 }, (_, n) => ({
    member: `m${n}`,
    score: 1,
    data: `${n}`.padEnd(16_000),
  }));
  await board.submit("held", 1, { data: "as it was" });
  const send = () => board.submitMany([...items, { member: "held", score: 1 }], { idempotencyKey: "k" });
  const first = await send();
  expect(await send()).toEqual(first);
  expect(first.at(-1)).toMatchObject({ score: 2, data: "as it was" });
  const markers = `${prefix}:v1:leaderboard:{heavy}:markers`;
  expect(await kit.connections.state.command("HSTRLEN", markers, "k")).toBeLessThan(2_000);
});

test.skipIf(!hasRelease)(
  "the release shares idempotency keys and capped boards, and refuses shifted weeks",
  async () => {
    const prefix = newPrefix();
    const [kit, released] = [openKit({ prefix }), openReleasedKit({ prefix })];
    await kit.leaderboards.define("daily", {
      period: "day",
      maxMembers: 9,
      onPeriodEnd: { queue: "prizes" },
    });
    const submit = (on, idempotencyKey, score) =>
      on.leaderboard("daily").submit("ann", score, { idempotencyKey, data: [1] });
    expect(await submit(kit, "new", 1)).toMatchObject({ score: 1 });
    const entry = await submit(released, "old", 2);
    expect(await submit(released, "new", 1)).toEqual({ ...entry, score: 1 });
    expect(await submit(kit, "old", 2)).toMatchObject(entry);

    await kit.leaderboards.define("weekly", { period: "week", weekStartsOn: "sunday" });
    await expect(released.leaderboard("weekly").submit("ann", 1)).rejects.toMatchObject({ code: "BUSY" });
  },
);

test("over HTTP: a definition can be sent back, bounds filter, and data keeps its digits", async () => {
  const { api, url } = await startApp({ apiKeys: [API_KEY, "boards-only:leaderboards:write"] });
  const board = "/v1/leaderboards/season";
  const definition = {
    period: "week",
    weekStartsOn: "sunday",
    maxMembers: 3,
    onPeriodEnd: { queue: "prizes" },
  };
  await clientFor(url, { Authorization: "Bearer boards-only" }).put(board).send(definition).expect(403);
  const { body } = await api.put(board).send(definition).expect(201);
  expect(body).toMatchObject(definition);
  await api.put(board).send(body).expect(200, body);

  const items = [9, 7.5, 7.5, 1].map((score, n) => ({ member: `m${n}`, score }));
  expect((await api.post(`${board}/scores/batch`).send({ items }).expect(200)).body.items[3].dropped).toBe(
    true,
  );
  const listed = async (query) => names((await api.get(`${board}/entries?${query}`).expect(200)).body.items);
  expect(await listed("maxRank=2")).toEqual(["m0", "m1", "m2"]);
  expect(await listed("minScore=-1e3&maxScore=7.5")).toEqual(["m1", "m2"]);
  await api.get(`${board}/entries?minScore=`).expect(400);
  await api.post(`${board}/scores`).send({ member: "m0", score: 1, mode: "add" }).expect(400);

  const data = '"data":{"id":1234567890123456789}';
  const sent = await api.post(`${board}/scores`).type("json").send(`{"member":"m0","score":9,${data}}`);
  for (const { text } of [sent, await api.get(`${board}/entries`), await api.get(`${board}/entries/m0`)]) {
    expect(text).toContain(data);
  }
});
