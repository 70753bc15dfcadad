import { expect, test, vi } from "vitest";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKit, openKits } from "../support/stores.js";
import { never, options } from "./support.js";

test("a read tells how it was served, on every instance", async () => {
  const [a, b] = openKits(2);
  const slow = gate<object>();
  const reads = [a.cache.read("k", slow.wait, options), a.cache.read("k", never, options)];
  await slow.entered;
  reads.push(b.cache.read("k", never, options));
  await expect.poll(() => b.cache.stats().misses).toBe(1);
  slow.open({ price: 10 });
  reads.push(Promise.all(reads).then(() => b.cache.read("k", never, options)));
  const results = await Promise.all(reads);
  expect(results.map(({ outcome }) => outcome)).toEqual(["loaded", "collapsed", "collapsed", "hit"]);
  for (const { value, ttlMs } of results) {
    expect(value).toEqual({ price: 10 });
    expect(ttlMs).toBeGreaterThan(30_000);
    expect(ttlMs).toBeLessThanOrEqual(60_000);
  }
  expect(a.cache.stats()).toMatchObject({ hits: 0, misses: 2, loads: 1, coalesced: 1 });
  expect(b.cache.stats()).toMatchObject({ hits: 1, misses: 1, loads: 0, coalesced: 1 });
});

test.each([
  ["an object", { list: [1, [], {}, null], text: "é\0😀\ud800", exact: 9_007_199_254_740_991 }],
  ["an object with __proto__", JSON.parse('{"__proto__":{"a":1}}')],
  ["bytes", Buffer.from([0, 255, 106])],
  ["no bytes", Buffer.alloc(0)],
  ["empty text", ""],
  ["zero", 0],
  ["false", false],
  ["null", null],
  ["undefined", undefined],
])("%s comes back as it went in", async (_, value) => {
  const [a, b] = openKits(2);
  const patient = { ...options, notFoundTtlMs: 60_000 };
  expect(await a.cache.getOrLoad("k", () => value, patient)).toStrictEqual(value);
  const fetched = await b.cache.getOrLoad("k", never, patient);
  expect(fetched).toStrictEqual(value);
  expect(await b.cache.getOrLoad("k", never, patient)).toBe(fetched);
});

const circular = { self: {} };
circular.self = circular;

test.each([
  [{ rows: [{ site: new URL("https://example.com") }] }, "value.rows.0.site is an instance of URL"],
  [new (class Prices extends Map {})(), "value is an instance of Prices"],
  [new Map([["a", /a/]]), "value.0.value is an instance of RegExp"],
  [{ at: new Date(), tags: new Set([() => 1]) }, "value.tags.0 is of type function"],
  [{ bytes: new Uint8Array(1) }, "value.bytes is an instance of Uint8Array"],
  [[undefined], "value.0 is of type undefined"],
  [circular, "value is circular"],
])("a value that would come back changed is refused by its path (%#)", async (value, message) => {
  const { cache } = openKit();
  await expect(cache.getOrLoad("k", () => value, options)).rejects.toThrow(`VALUE_NOT_CACHEABLE: ${message}`);
  expect(await cache.getOrLoad("k", () => 1, options)).toBe(1);
});

test("a value over 16 MB is refused", async () => {
  const huge = () => Buffer.alloc(16 * 1024 * 1024 + 1);
  await expect(openKit().cache.getOrLoad("k", huge, options)).rejects.toMatchObject({ code: "TOO_LARGE" });
});

test("readers share a frozen copy, and the loader keeps its own object", async () => {
  const { cache } = openKit();
  const own = { list: [1] };
  const shared = await cache.getOrLoad("k", () => own, options);
  own.list.push(2);
  expect(() => shared.list.push(3)).toThrow(TypeError);
  expect(await cache.getOrLoad("k", never, options)).toEqual({ list: [1] });
});

test("keys and tags of any text stay apart", async () => {
  const [a, b] = openKits(2);
  const names = ["a", "{a}", "%7Ba%7D", "a}", "{}", "a:b", "*", "__proto__", "\0", "a\nb", '"\\/', "😀", "1"];
  const readAll = ({ cache }, round) =>
    Promise.all(names.map((name) => cache.getOrLoad(name, () => name + round, { ...options, tags: [name] })));
  await readAll(a, 0);
  for (const [index, name] of names.entries()) {
    await a.cache.invalidateTag(name);
    expect(await readAll(b, index + 1)).toEqual(names.map((each, at) => each + (at <= index ? at + 1 : 0)));
  }
});

test("bad input rejects with the field's name, on a hit too", async () => {
  const { cache } = openKit();
  await cache.getOrLoad("k", () => 1, { ...options, tags: ["t"] });
  const calls = {
    key: () => cache.getOrLoad("\ud800", never, options),
    loader: () => cache.getOrLoad("k", 1, options),
    ttlMs: () => cache.getOrLoad("k", never),
    jitterMs: () => cache.read("k", never, { ...options, jitterMs: 0.5 }),
    tags: () => cache.getOrLoad("k", never, { ...options, tags: "t" }),
    tag: () => cache.invalidateTag(["t", ""]),
    keys: () => cache.getOrLoadMany(Array(1_001).fill("k"), never, options),
    concurrency: () => cache.warm([], { concurrency: 0 }),
  };
  for (const [field, call] of Object.entries(calls)) {
    await expect(call()).rejects.toMatchObject({ code: "INVALID_INPUT", facts: { errors: [{ field }] } });
  }
  expect(await cache.getOrLoad("k", never, options)).toBe(1);
});

test("a slip that would cache the wrong thing is refused, and stores nothing", async () => {
  const { cache } = openKit();
  const misspelt = { ...options, tag: "flour" };
  await expect(cache.getOrLoad("1", () => 1, misspelt)).rejects.toThrow(/tag is not an option/);
  await expect(cache.getOrLoadMany(["1"], () => [1], misspelt)).rejects.toThrow(/tag is not an option/);
  await expect(cache.getOrLoadMany(["1"], () => new Map([[1, "by id"]]), options)).rejects.toThrow(/strings/);
  expect(await cache.getOrLoad("1", () => "loaded", options)).toBe("loaded");
});

test("memory stays within its bound, and what it drops is still a hit", async () => {
  const { cache } = openKit({ cache: { maxMemoryBytes: 50_000 } });
  const sizes = [...Array(30).fill(5_000), 100_000];
  const readAll = (load) =>
    Promise.all(sizes.map((size, n) => cache.getOrLoad(`k${n}`, () => load(size), options)));
  const loaded = await readAll((size) => "x".repeat(size));
  expect(await readAll(never)).toEqual(loaded);
  expect(cache.stats().memoryBytes).toBeGreaterThan(30_000);
  expect(cache.stats().memoryBytes).toBeLessThanOrEqual(50_000);
});

test("warming runs a bounded number of loads, spreads their expiries, and reports failures", async () => {
  const { cache } = openKit();
  const jittered = { ttlMs: 600_000, jitterMs: 100_000 };
  let most = 0;
  const loader = async () => {
    await new Promise(setImmediate);
    most = Math.max(most, cache.stats().loadsInFlight);
    return 1;
  };
  const entries = Array.from({ length: 100 }, (_, n) => ({ key: `k${n}`, loader, options: jittered }));
  const report = await cache.warm([{ key: "bad", loader: never, options }, ...entries], { concurrency: 5 });
  expect(report).toMatchObject({ warmed: 100, skipped: 0, failed: [{ key: "bad" }] });
  expect(most).toBeLessThanOrEqual(5);

  const lives = (await Promise.all(entries.map(({ key }) => cache.read(key, never, jittered)))).map(
    (r) => r.ttlMs,
  );
  expect(Math.min(...lives)).toBeGreaterThan(580_000);
  expect(Math.max(...lives)).toBeLessThanOrEqual(700_000);
  expect(new Set(lives.map((ms) => Math.floor(ms / 10_000))).size).toBeGreaterThanOrEqual(8);
});

test("no key outlives 10,000 tagged entries for long", async () => {
  const prefix = newPrefix();
  const { cache, connections } = openKit({ prefix });
  const brief = { ttlMs: 200, leaseMs: 500, tags: (key) => ["all", `own:${key}`] };
  const loader = vi.fn((keys) => keys);
  for (let page = 0; page < 10; page++) {
    await cache.getOrLoadMany(
      Array.from({ length: 1_000 }, (_, n) => `${page}:${n}`),
      loader,
      brief,
    );
  }
  expect(loader.mock.calls.flatMap(([keys]) => keys)).toHaveLength(10_000);
  await expect.poll(() => keysMatching(connections.cache, `${prefix}:*`), { interval: 200 }).toEqual([]);
});

test("entries lie on every master", async () => {
  const prefix = newPrefix();
  const { cache, connections } = openKit({ prefix });
  await cache.getOrLoadMany(
    Array.from({ length: 300 }, (_, n) => `k${n}`),
    (keys) => keys,
    options,
  );
  const masters = connections.cache.nodes("master");
  for (const node of masters) {
    expect((await node.keys(`${prefix}:*`)).length).toBeGreaterThan(200 / masters.length);
  }
});
