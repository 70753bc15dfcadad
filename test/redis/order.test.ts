import { expect, test } from "vitest";
import { EVERY_OBJECT, MAX_BATCH_COST } from "../../src/redis/batch.js";
import { script } from "../../src/redis/script.js";
import { newPrefix, openKit } from "../support/stores.js";

const append = (letter: string) =>
  script<[], number>(`#!lua
    return redis.call('RPUSH', KEYS[1], '${letter}')
  `);

/** Two batchers that only record what they would send. */
function recorders(maxItems?: number) {
  const redis = openKit().connections.state;
  const sent: string[] = [];
  const batcher = () =>
    redis.batcher<string, void>(async (items) => {
      sent.push(items.join(" "));
      return [];
    }, maxItems);
  return { sent, one: batcher(), other: batcher() };
}

test.each(["before", "after"])("follow, unfollow and follow keep their order %s connecting", async (when) => {
  const { followers, connections } = openKit();
  if (when === "after") await connections.state.ping();
  const calls = [
    followers.follow("rye", "ann"),
    followers.unfollow("rye", "ann"),
    followers.isFollowing("rye", "ann"),
    followers.follow("rye", "ann"),
    followers.unfollow("rye", "ann"),
    followers.follow("rye", "ann"),
  ];
  expect(await Promise.all(calls)).toEqual([true, true, false, true, true, true]);
  expect(await followers.isFollowing("rye", "ann")).toBe(true);
});

test("any mix of batched and single calls reaches each key in the order made", async () => {
  const redis = openKit().connections.state;
  const scripts = { a: append("a"), b: append("b"), c: append("c") };
  const keys = Array.from({ length: 6 }, newPrefix);
  const made = keys.map((): string[] => []);
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const calls = Array.from({ length: 2_000 }, () => {
    const index = below(keys.length);
    const letter = below(200) === 0 ? "single" : "aaaaaabc"[below(8)];
    made[index].push(letter);
    return letter === "single"
      ? redis.command("RPUSH", keys[index], letter)
      : redis.runBatched(scripts[letter], [keys[index]], [], { cost: below(20_000) });
  });
  await Promise.all(calls);
  expect(await Promise.all(keys.map((key) => redis.command("LRANGE", key, 0, -1)))).toEqual(made);
});

test("calls on different objects share batches, however they interleave", async () => {
  const { sent, one, other } = recorders();
  await Promise.all(["a", "b", "c"].flatMap((key) => [one, other].map((each) => each.add(key, 0, 0, key))));
  expect(sent).toEqual(["a b c", "a b c"]);
});

test("a batch that fills does not overtake an earlier one, nor fall behind a later one", async () => {
  const { sent, one, other } = recorders(2);
  await Promise.all([one.add("1", 0, 0, "a"), other.add("2", 0, 0, "a"), one.add("3", 0, 0, "b")]);
  expect(sent).toEqual(["1 3", "2"]);
});

test("a call on every object keeps its place among all others, and shares a batch with its like", async () => {
  const { sent, one, other } = recorders();
  await Promise.all([
    one.add("1", 0, 0, "a"),
    other.add("2", 0, 0, EVERY_OBJECT),
    other.add("3", 0, 0, EVERY_OBJECT),
    one.add("4", 0, 0, "b"),
    other.add("5", 0, 0, EVERY_OBJECT),
  ]);
  expect(sent).toEqual(["1", "2 3", "4", "5"]);
});

test("a batch is split before it costs too much", async () => {
  const { sent, one } = recorders();
  await Promise.all([0.4, 0.4, 0.4, 2, 0].map((share) => one.add(`${share}`, 0, share * MAX_BATCH_COST)));
  expect(sent).toEqual(["0.4 0.4", "0.4", "2", "0"]);
});
