import { createRequire } from "node:module";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { gate } from "../support/gate.js";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { newPrefix, openKit, openKits, stores } from "../support/stores.js";
import { missed, never, options, tagged } from "./support.js";

class Cart {
  constructor(public items: string[]) {}
}
const codec = { encode: (cart) => ({ items: cart.items }), decode: ({ items }) => new Cart(items) };
const withCodec = { ...options, codec };

/** The value as its loader's reader, another instance and that instance's memory give it. */
async function roundTrip(value: unknown, readOptions = options) {
  const [a, b] = openKits(2);
  return [
    await a.cache.getOrLoad("k", () => value, readOptions),
    await b.cache.getOrLoad("k", never, readOptions),
    await b.cache.getOrLoad("k", never, readOptions),
  ];
}

test("the rows of pg are cached as they are", async () => {
  const client = new pg.Client(stores.postgres);
  await client.connect();
  onTestFinished(() => client.end());
  const { rows } = await client.query(`SELECT now() AS at, ARRAY[current_date, NULL] AS days,
    '\\x00ff'::bytea AS bytes, 'NaN'::float8 AS nan, 'infinity'::timestamptz AS never, 1::int8 AS id,
    '{"__proto__": {"a": 1}}'::jsonb AS json, interval '1 day 2 hours' AS span, point(1, 2) AS place`);
  for (const cached of await roundTrip(rows)) {
    expect(cached).toStrictEqual(rows);
    expect(cached[0].span.toISO()).toBe(rows[0].span.toISO());
  }
});

test.each([
  ["a Date", new Date(0)],
  ["an invalid Date", [new Date(Number.NaN)]],
  ["a BigInt", -(2n ** 70n)],
  ["NaN", Number.NaN],
  ["infinities", [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]],
  ["a Map", new Map<unknown, unknown>([[{ id: 1n }, new Set([new Date(1)])]]).set(1, undefined)],
  ["a Date under __proto__", Object.fromEntries([["__proto__", new Date(0)]])],
  ["nested bytes", { none: Buffer.alloc(0), some: Buffer.from([0, 255]) }],
  ["any text beside a Date", { at: new Date(0), "\ud800</script>": "é\0😀\udc00", list: ["Date", "x"] }],
])("%s comes back as it went in", async (_, value) => {
  expect(await roundTrip(value)).toStrictEqual([value, value, value]);
});

test("an interval from an app's own copy of pg is cached too", async () => {
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve("postgres-interval")];
  const rows = [{ leadTime: require("postgres-interval")("1 day 02:00:00") }];
  const [a, b] = openKits(2);
  await a.cache.getOrLoad("rows", () => rows, options);
  const [{ leadTime }] = await b.cache.getOrLoad("rows", never, options);
  expect([{ ...leadTime }, leadTime.toPostgres()]).toEqual([{ days: 1, hours: 2 }, "2 hours 1 days"]);
});

test("one reader cannot change what another gets, even when they share a load", async () => {
  const { cache } = openKit();
  const make = () => [{ at: new Date(0), bytes: Buffer.from("a"), sizes: new Map([["s", new Set([1])]]) }];
  const vandalize = ([row]) => {
    row.at.setTime(1);
    row.bytes.fill(0);
    row.sizes.get("s").clear();
    row.sizes.clear();
    expect(() => Object.assign(row, { at: null })).toThrow(TypeError);
  };
  for (const readOptions of [{ ttlMs: () => 0 }, options, { ...options, maxStaleMs: 60_000 }]) {
    const [first, second] = await Promise.all([1, 2].map(() => cache.getOrLoad("k", make, readOptions)));
    vandalize(first);
    expect(second).toStrictEqual(make());
  }
  vandalize(await cache.peek("k"));
  expect(await cache.getOrLoadMany(["k"], never, options)).toStrictEqual([make()]);
});

describe("a codec", () => {
  test.each([
    ["data", codec],
    ["text", { encode: (cart) => cart.items.join(), decode: (text) => new Cart(text.split(",")) }],
    ["bytes", { encode: (cart) => Buffer.from(cart.items[0]), decode: (bytes) => new Cart([`${bytes}`]) }],
  ])("that makes %s gives each reader an instance of its own", async (_, codec) => {
    const carts = await roundTrip(new Cart(["rye"]), { ...options, codec });
    expect(carts.map((cart) => cart instanceof Cart && cart.items.push("salt"))).toEqual([2, 2, 2]);
  });

  test("is not asked about what was not found", async () => {
    const patient = { ...withCodec, notFoundTtlMs: 60_000 };
    expect(await roundTrip(null, patient)).toEqual([null, null, null]);
  });

  test("never meets a value that was stored without it, and the reverse", async () => {
    const kit = openKit();
    const slow = gate<object>();
    const plain = kit.cache.getOrLoad("k", slow.wait, options);
    const encoded = kit.cache.getOrLoad("k", () => new Cart(["rye"]), withCodec);
    await missed(kit, 2);
    slow.open({ price: 1 });
    expect(await Promise.all([plain, encoded])).toStrictEqual([{ price: 1 }, new Cart(["rye"])]);
    expect(await kit.cache.peek("k", { codec })).toStrictEqual(new Cart(["rye"]));
    expect(await kit.cache.peek("k")).toBeUndefined();
    expect(await kit.cache.getOrLoad("k", () => 2, options)).toBe(2);
  });

  test("that is faulty is named, and nothing is stored", async () => {
    const { cache } = openKit();
    const read = (codec) => cache.getOrLoad("k", () => new Cart([]), { ...options, codec });
    await expect(read({ encode: String })).rejects.toThrow(/INVALID_INPUT.*codec/);
    await expect(read({ ...codec, encode: () => undefined })).rejects.toThrow("codec.encode gave undefined");
    await expect(read({ ...codec, encode: (cart) => cart })).rejects.toThrow("is an instance of Cart");
    expect(await cache.peek("k", { codec })).toBeUndefined();
  });

  test("that throws on one hit of many leaves the other keys to load", async () => {
    const { cache } = openKit();
    await cache.getOrLoad("hit", () => new Cart([]), withCodec);
    const broken = { ...options, maxStaleMs: 60_000, codec: { ...codec, decode: () => JSON.parse("{") } };
    const many = cache.getOrLoadMany(["miss", "hit"], () => [null], broken);
    await expect(many).rejects.toThrow(SyntaxError);
    expect(await cache.getOrLoad("miss", never, withCodec)).toBeNull();
  });
});

describe("peek", () => {
  test("gives a fresh value, and neither loads nor waits for a load", async () => {
    const [a, b] = openKits(2);
    const slow = gate<number>();
    const loading = a.cache.getOrLoad("k", slow.wait, tagged);
    await slow.entered;
    expect(await Promise.all([a.cache.peek("k"), b.cache.peek("k")])).toEqual([undefined, undefined]);
    slow.open(10);
    await loading;
    expect(await b.cache.peek("k")).toBe(10);
    await a.cache.invalidateTag("flour");
    expect(await b.cache.peek("k")).toBeUndefined();
  });

  test("does not give an aged value, and refuses bad input", async () => {
    const { cache } = openKit();
    await cache.getOrLoad("k", () => 1, { ttlMs: 1, staleIfErrorMs: 60_000 });
    await expect.poll(() => cache.peek("k")).toBeUndefined();
    await expect(cache.peek("")).rejects.toMatchObject({ code: "INVALID_INPUT" });
    await expect(cache.peek("k", options)).rejects.toThrow("ttlMs");
  });
});

describe.skipIf(!hasRelease)("beside version 0.1", () => {
  function openBoth() {
    const prefix = newPrefix();
    return { old: openReleasedKit({ prefix }).cache, now: openKit({ prefix }).cache };
  }

  test("each reads the other's plain values", async () => {
    const { old, now } = openBoth();
    for (const [key, writer, reader] of [
      ["a", old, now],
      ["b", now, old],
    ]) {
      await writer.getOrLoad(key, () => ({ price: 10 }), tagged);
      for (const _ of ["Redis", "memory"]) {
        expect(await reader.getOrLoad(key, never, tagged)).toEqual({ price: 10 });
      }
    }
  });

  test.each([
    ["a Date", new Date(), tagged],
    ["a codec's value", new Cart([]), { ...tagged, codec }],
  ])("it takes %s for a miss, and its invalidations reach it", async (_, value, readOptions) => {
    const { old, now } = openBoth();
    const load = () => now.read("k", () => value, readOptions);
    await load();
    await old.invalidateTag("flour");
    expect(await load()).toMatchObject({ outcome: "loaded" });
    await old.invalidate("k");
    expect(await load()).toMatchObject({ outcome: "loaded" });
    expect(await old.read("k", () => "its own", tagged)).toMatchObject({
      value: "its own",
      outcome: "loaded",
    });
  });
});
