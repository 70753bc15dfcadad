import { trace } from "@opentelemetry/api";
import { expect, onTestFinished, test } from "vitest";
import { createOutbox, type OutboxEffects } from "../../src/postgres/index.js";
import { messagesOf } from "../shop/fixtures.js";
import { exampleIn, runExample } from "../support/docs.js";
import { openSql } from "../support/shop.js";
import { isPooled, newDatabase, openKit } from "../support/stores.js";
import { recordSpans } from "../tracing/sdk.js";
import { jobsOf, openOutbox, range } from "./support.js";

const cached = (kit, key, value) =>
  kit.cache.getOrLoad(key, async () => value, { ttlMs: 60_000, tags: [key] });

const nested = (levels) => JSON.parse("[".repeat(levels) + "]".repeat(levels));

function oneOfEach(effects) {
  effects.addJob("mail", { id: 7 }, { priority: 3 });
  effects.invalidate("by key");
  effects.invalidateTag(["by tag"]);
  effects.publish("ann", { type: "invoice.paid" });
  effects.submitScore("payers", "ann", 2, { mode: "add", data: { plan: "gold" } });
}

test("a score's mode holds for that score, and does not become a new board's", async () => {
  const { kit, commit, pending } = await openOutbox();
  await commit((effects) => {
    effects.submitScore("points", "ann", 5, { mode: "add" });
    effects.submitScore("points", "ann", 3);
    effects.submitScore("points", "ann", 1, { mode: "add", idempotencyKey: "bonus" });
  });
  await pending(0);
  const repeat = await kit.leaderboard("points").submit("ann", 1, { mode: "add", idempotencyKey: "bonus" });
  expect(repeat.score).toBe(4);
});

test("each effect happens once after a commit, none before it, and none after a rollback", async () => {
  const { kit, begin, commit, pending } = await openOutbox();
  await Promise.all([cached(kit, "by key", "old"), cached(kit, "by tag", "old")]);
  await (await begin(oneOfEach))("ROLLBACK");
  const end = await begin(oneOfEach);
  await commit((effects) => effects.addJob("mail", "later"));
  await pending(0);
  expect(await jobsOf(kit, "mail")).toEqual(["later"]);
  expect(await cached(kit, "by key", "new")).toBe("old");

  await end();
  await pending(0);
  const { items } = await kit.queue("mail").listJobs();
  expect(items).toMatchObject([{ data: { id: 7 }, priority: 3 }, { data: "later" }]);
  expect([await cached(kit, "by key", "new"), await cached(kit, "by tag", "new")]).toEqual(["new", "new"]);
  expect(await messagesOf(kit, "ann")).toEqual([{ type: "invoice.paid" }]);
  expect(await kit.leaderboard("payers").get("ann")).toMatchObject({ score: 2, data: { plan: "gold" } });
});

test("an effect that could never be applied is refused, with all others of its call", async () => {
  const { outbox, pool } = await openOutbox();
  const circle = { self: null };
  circle.self = circle;
  for (const [refusal, describe] of [
    [/queue must/, (effects) => effects.addJob("", 1)],
    [/data cannot/, (effects) => effects.addJob("mail", circle)],
    [/TOO_LARGE/, (effects) => effects.addJob("mail", "x".repeat(2 ** 21))],
    [/idempotencyKey must/, (effects) => effects.addJob("mail", 1, { idempotencyKey: "" })],
    [/500 levels/, (effects) => effects.addJob("mail", nested(500))],
    [/500 levels/, (effects) => effects.publish("ann", nested(3_000))],
    [/priority must/, (effects) => effects.addJob("mail", 1, { priority: 0.5 })],
    [/delay is not/, (effects) => effects.addJob("mail", 1, { delay: 5 })],
    [/runAt must/, (effects) => effects.addJob("mail", 1, { runAt: new Date("never") })],
    [/debounceMs needs a key/, (effects) => effects.addJob("mail", 1, { debounceMs: 5 })],
    [/group must/, (effects) => effects.addJob("mail", 1, { group: "\ud800" })],
    [/options must/, (effects) => effects.addJob("mail", 1, null)],
    [/key must/, (effects) => effects.invalidate(["a", 5])],
    [/tags must/, (effects) => effects.invalidateTag()],
    [/channel must/, (effects) => effects.publish(5, {})],
    [/data cannot/, (effects) => effects.publish("ann", 5n)],
    [/live is not/, (effects) => effects.publish("ann", 1, { live: true })],
    [/score must/, (effects) => effects.submitScore("payers", "ann", Number.NaN)],
    [/mode must/, (effects) => effects.submitScore("payers", "ann", 1, { mode: "sum" })],
  ]) {
    const recording = outbox.record(pool, (effects) => [effects.publish("ann", "sound"), describe(effects)]);
    await expect(recording).rejects.toThrow(refusal);
  }
  await expect(outbox.record(undefined, oneOfEach)).rejects.toThrow(/client must/);
  await expect(outbox.record(pool)).rejects.toThrow(/must be a function/);
  let kept: OutboxEffects;
  await outbox.record(pool, (effects) => {
    kept = effects;
  });
  expect(() => kept.publish("ann", "late")).toThrow(/would be lost/);
  expect(() => kept.invalidate("late")).toThrow(/would be lost/);
  expect((await pool.query("SELECT FROM corral_outbox")).rows).toEqual([]);
});

test("any text stays as it was, and data is copied when the effect is added", async () => {
  const { kit, commit, pending } = await openOutbox();
  const name = "a\0'\n{?}$1😀";
  const data = { text: "\0 \\u0000 \ud800 '; --", list: [] };
  await commit(async (effects) => {
    const given = { ...data };
    effects.addJob(name, given);
    effects.publish(name, given);
    given.text = "changed";
    await Promise.resolve();
    effects.invalidate(range(1_000).map((index) => `${name}${index}`));
    effects.invalidate(name);
  });
  await pending(0);
  expect([await jobsOf(kit, name), await messagesOf(kit, name)]).toEqual([[data], [data]]);
});

test("the deepest data that is accepted is also applied, and brackets in text do not count", async () => {
  const { kit, commit, pending } = await openOutbox();
  const text = '"[\\'.repeat(200_000);
  await commit((effects) => {
    for (const data of [nested(499), text]) effects.addJob("mail", data);
    effects.publish("ann", nested(499));
  });
  await pending(0);
  expect(await jobsOf(kit, "mail")).toEqual([nested(499), text]);
});

test("the page's example with a transaction of one's own runs", async () => {
  const { kit, pool, outbox, pending } = await openOutbox();
  const client = await pool.connect();
  await client.query("CREATE TABLE invoices (id integer, paid boolean)");
  const example = exampleIn("docs/outbox.md", "outbox.record");
  await runExample(example, { client, outbox, id: 7, userId: "ann" }).finally(() => client.release());
  await pending(0);
  expect((await kit.queue("mail").listJobs()).items).toMatchObject([{ name: "receipt", data: { id: 7 } }]);
});

test("a job keeps every option of an add, alone and in a batch", async () => {
  const { kit, commit, pending } = await openOutbox();
  const runAt = new Date(Date.now() + 3_600_000);
  const options = { name: "receipt", group: "acme", backoff: "fixed", maxBackoffMs: 9, timeoutMs: 7 };
  await commit((effects) => {
    effects.addJob("alone", 1, { ...options, key: "k", runAt });
    effects.addJob("mail", 1, { ...options, key: "k", runAt });
    effects.addJob("mail", "duplicate", { ...options, key: "k" });
    for (const data of [1, 2]) effects.addJob("mail", data, { key: "debounced", debounceMs: 60_000 });
    for (const data of ["first", "first", "other"]) effects.addJob("mail", data, { idempotencyKey: "i" });
    effects.addJob("mail", "past", { runAt: new Date(-1e14) });
  });
  await pending(0);
  for (const queue of ["alone", "mail"]) {
    const job = await kit.queue(queue).findJob("k");
    expect(job).toMatchObject({ ...options, data: 1, runAt: runAt.toISOString() });
  }
  expect(await kit.queue("mail").findJob("debounced")).toMatchObject({ data: 2, state: "delayed" });
  expect(await jobsOf(kit, "mail")).toEqual(["first", "past"]);
});

test("a score follows its board's own mode, and transactions that share a key share the effect", async () => {
  const { kit, commit, pending } = await openOutbox();
  await kit.leaderboards.define("laps", { mode: "best" });
  for (const score of [5, 9, 7]) {
    await commit((effects) => {
      effects.submitScore("laps", "ann", score);
      effects.addJob("mail", score, { idempotencyKey: "welcome" });
    });
  }
  await pending(0);
  expect((await kit.leaderboard("laps").get("ann")).score).toBe(9);
  expect(await jobsOf(kit, "mail")).toEqual([5]);
});

test("transaction commits with its effects, and a read after it is fresh", async () => {
  const kit = openKit();
  const outbox = await createOutbox({ kit, database: await newDatabase(), databaseTimeoutMs: 20_000 });
  onTestFinished(() => outbox.close());
  await outbox.transaction((tx) => tx.query("CREATE TABLE invoices (id integer PRIMARY KEY)"));
  const pay = (id, after = async (_tx) => undefined) =>
    outbox.transaction(async (tx, effects) => {
      const { rows } = await tx.query("INSERT INTO invoices VALUES ($1) RETURNING id", [id]);
      effects.invalidateTag("invoices");
      effects.addJob("mail", id);
      await after(tx);
      return rows[0].id;
    });
  await cached(kit, "invoices", "old");
  expect(await pay(1)).toBe(1);
  expect(await cached(kit, "invoices", "new")).toBe("new");

  await expect(pay(1)).rejects.toMatchObject({ code: "23505" });
  await expect(pay(2, () => Promise.reject(new Error("mine")))).rejects.toThrow("mine");
  const swallowing = outbox.transaction((tx) => tx.query("SELECT 1 / 0").catch(() => undefined));
  await expect(swallowing).rejects.toThrow(/rolled everything back/);
  await expect(pay(3, (tx) => tx.query("SELECT pg_terminate_backend(pg_backend_pid())"))).rejects.toThrow();

  // Closing gives the last effects their turn.
  await pay(4);
  await outbox.close();
  expect(await jobsOf(kit, "mail")).toEqual([1, 4]);
  await expect(pay(5)).rejects.toThrow("CLOSED");
});

test("the relay follows the pool's search_path, and needs none of its connections", async () => {
  const url = await newDatabase();
  const sql = await openSql(url);
  await sql("CREATE SCHEMA billing");
  const onConnect = (client) => client.query("SET search_path = billing");
  const { kit, pool, outbox } = await openOutbox({ url, pool: { max: 1, ...(!isPooled && { onConnect }) } });
  const client = await pool.connect();
  await outbox.record(client, (effects) => effects.addJob("mail", 1));
  await expect.poll(() => jobsOf(kit, "mail")).toEqual([1]);
  client.release();
  const tables = await sql("SELECT schemaname FROM pg_tables WHERE tablename = 'corral_outbox'");
  expect(tables).toEqual([{ schemaname: isPooled ? "public" : "billing" }]);
});

test.skipIf(isPooled)(
  "a commit sends the notice that the relay listens for, also after a lost connection",
  async () => {
    const { url, commit, pool } = await openOutbox();
    const sql = await openSql(url);
    const listeners = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN \"%'";
    await expect.poll(() => sql(`SELECT ${listeners}`)).toHaveLength(1);
    await sql(`SELECT pg_terminate_backend(pid, 10000) ${listeners}`);
    await expect.poll(() => sql(`SELECT query ${listeners}`)).toEqual([{ query: 'LISTEN "corral_outbox"' }]);

    const client = await pool.connect();
    await client.query("LISTEN corral_outbox");
    const heard = new Promise((resolve) => client.once("notification", resolve));
    await commit((effects) => effects.addJob("mail", 1));
    expect(await heard).toMatchObject({ channel: "corral_outbox" });
    client.release();
  },
);

test("an effect continues the trace that recorded it, and no other", async () => {
  const spans = recordSpans();
  const { outbox, pending } = await openOutbox();
  const add = () => outbox.transaction((_tx, effects) => effects.addJob("mail", 1));
  const request = await trace.getTracer("app").startActiveSpan("request", (span) => add().then(() => span));
  await add();
  await pending(0);
  const [traced, untraced] = spans("outbox job");
  expect(traced.parentSpanContext).toMatchObject({ spanId: request.spanContext().spanId });
  expect(untraced.parentSpanContext).toBeUndefined();
});

test("a wrong option is named", async () => {
  const kit = openKit();
  await expect(createOutbox({ kit, pool: {} })).rejects.toThrow(/pool is not one of/);
  await expect(createOutbox({ kit, database: {} })).rejects.toThrow(/pg pool or a Postgres URL/);
  await expect(createOutbox({ database: "postgres://" })).rejects.toThrow(/kit must/);
});
