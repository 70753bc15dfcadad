import { expect, test } from "vitest";
import { SessionStore } from "../../routes/index.js";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { newPrefix, startRedis } from "../support/stores.js";
import { openKit } from "./support.js";

const tinyFields = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [n, 1]));
const times = (count, call) => Promise.all(Array.from({ length: count }, (_, n) => call(n)));

test("a tick's calls on a session of 6,000 fields read it a few times, and not once each", async () => {
  const redis = await startRedis();
  const kit = openKit({ redis: redis.url, timeoutMs: 10_000 });
  const store = new SessionStore({ kit });
  const { id, token } = await kit.sessions.create({ userId: "ann", data: tinyFields(6_000) });
  for (const call of [
    async (n) => (await kit.sessions.update(id, { data: { [n]: 2 } })).data[n],
    async (n) => (await kit.sessions.get(id)).data[n],
    async (n) => (await store.get(token))[n],
  ]) {
    await redis.call("CONFIG", "RESETSTAT");
    expect(await times(64, call)).toEqual(Array(64).fill(2));
    const [, reads] = /cmdstat_hgetall:calls=(\d+)/.exec(await redis.call("INFO", "commandstats"));
    expect(Number(reads)).toBeLessThan(8);
  }
});

test("a wide session's limit holds to the byte, as it grows, shrinks and grows again", async () => {
  const { sessions } = openKit({ sessions: { maxBytes: 4_000 } });
  const { id } = await sessions.create({ userId: "ann" });
  const fits = (data) => sessions.update(id, { data }).then(Boolean, ({ code }) => code !== "TOO_LARGE");
  const room = async () => {
    let [low, high] = [0, 4_000];
    while (low < high) {
      const length = Math.ceil((low + high) / 2);
      if (await fits({ pad: "x".repeat(length) })) low = length;
      else high = length - 1;
    }
    await fits({ pad: null });
    return low;
  };
  const fields = tinyFields(200);
  const bytes = Object.keys(fields).reduce((sum, name) => sum + name.length + '""1'.length, 0);
  const whenNarrow = await room();
  for (const _round of [1, 2]) {
    await fits(fields);
    expect(await room()).toBe(whenNarrow - bytes);
    await fits(Object.fromEntries(Object.keys(fields).map((name) => [name, null])));
    expect(await room()).toBe(whenNarrow);
  }
});

test.skipIf(!hasRelease)("the release reads and changes a wide session that has channels", async () => {
  const prefix = newPrefix();
  const [{ sessions }, released] = [openKit({ prefix }), openReleasedKit({ prefix }).sessions];
  const { id } = await sessions.create({ userId: "ann", data: tinyFields(200), channels: ["team:7"] });
  await sessions.update(id, { data: { a: 1 } });
  const data = { ...tinyFields(200), a: 1, b: 2 };
  expect((await released.update(id, { data: { b: 2 } })).data).toEqual(data);
  expect(await sessions.get(id)).toMatchObject({ data, channels: ["team:7"] });
  expect(await released.destroyAll("ann")).toBe(1);
});
