import fc from "fast-check";
import { expect, test } from "vitest";
import { entryKey, shardsOf, tagKey } from "../../src/cache/keys.js";
import type { ModuleContext } from "../../src/redis/context.js";
import { keyspaceOf } from "../../src/redis/keyspace.js";
import { gate } from "../support/gate.js";
import { newPrefix, openKits } from "../support/stores.js";

const INSTANCES = 3;
const KEYS = 2;
const SOURCE_DOWN = new Error("the source is down");

const upTo = (count: number) => fc.nat(count - 1);
const step = (weight: number, ...kinds: string[]) => ({
  weight,
  arbitrary: fc.record({
    kind: fc.constantFrom(...kinds),
    instance: upTo(INSTANCES),
    key: upTo(KEYS),
    pick: upTo(6),
    // With none, the next step meets this one's commands in flight.
    roundTrips: fc.constantFrom(0, 1, 3, 3),
  }),
});
const schedules = fc.array(
  fc.oneof(
    step(6, "read", "read", "readMany", "readAndRefresh"),
    step(4, "finishLoad", "finishLoad", "finishLoad", "failLoad"),
    step(3, "writeKey", "writeOwnTag", "writeSharedTag", "writeThrough"),
    step(1, "evict"),
  ),
  { minLength: 30, maxLength: 40 },
);

test("no read that begins after an invalidation has returned sees the older value", {
  timeout: 180_000,
}, async () => {
  const prefix = newPrefix();
  const kits = openKits(INSTANCES, { prefix });
  const redis = kits[0].connections.cache;
  const layout = shardsOf({ ...keyspaceOf("cache", prefix, 0), redis } as ModuleContext, "app");
  let runs = 0;
  let readsAfterWrites = 0;

  const property = fc.asyncProperty(schedules, async (steps) => {
    const run = runs++;
    const keys = Array.from({ length: KEYS }, (_, n) => `${run}:${n}`);
    const tagsOf = (key: string) => [`own:${key}`, `shared:${run}`];
    /** The source's value of each key, and the newest one whose invalidation has returned. */
    const source = Object.fromEntries(keys.map((key) => [key, 0]));
    const announced = { ...source };
    const held: ReturnType<typeof gate<void>>[] = [];
    const loading = new Set<string>();
    const calls: Promise<unknown>[] = [];
    const faults: unknown[] = [];
    let isDraining = false;

    const load = async (instance: number, wanted: string[]) => {
      const values = wanted.map((key) => source[key]);
      const marks = wanted.map((key) => `${key} on instance ${instance}`);
      for (const mark of marks) {
        if (loading.has(mark)) faults.push(`two loads at once of ${mark}`);
        loading.add(mark);
      }
      const slow = gate();
      held.push(slow);
      if (isDraining) slow.open();
      await slow.wait().finally(() => marks.map((mark) => loading.delete(mark)));
      return values;
    };
    const track = (call: Promise<unknown>) =>
      calls.push(call.catch((error) => error === SOURCE_DOWN || faults.push(error)));
    const check = async (wanted: string[], read: () => Promise<number | number[]>) => {
      const oldest = wanted.map((key) => announced[key]);
      if (oldest.some(Boolean)) readsAfterWrites++;
      [await read()].flat().forEach((value, n) => {
        if (!(value >= oldest[n])) faults.push(`${wanted[n]} gave ${value} after ${oldest[n]} was announced`);
      });
    };
    const write = async (changed: string[], invalidate: () => Promise<unknown>) => {
      const values = changed.map((key) => ++source[key]);
      await invalidate();
      changed.forEach((key, n) => {
        announced[key] = Math.max(announced[key], values[n]);
      });
    };

    const take = ({ kind, instance, key: keyNumber, pick }) => {
      const { cache } = kits[instance];
      const key = keys[keyNumber];
      const options = { ttlMs: 60_000, staleIfErrorMs: 60_000, tags: tagsOf(key) };
      const loader = async () => (await load(instance, [key]))[0];
      const refreshing = { ...options, ttlMs: 600_000, refreshAheadMs: 599_999 };
      const shard = layout.of(key);
      const stored = [entryKey(shard, key), ...options.tags.map((tag) => tagKey(shard, tag))];
      const nextHeld = () => held.splice(pick % held.length, 1)[0];
      const actions = {
        read: () => check([key], () => cache.getOrLoad(key, loader, options)),
        readAndRefresh: () => check([key], () => cache.getOrLoad(key, loader, refreshing)),
        readMany: () =>
          check(keys, () =>
            cache.getOrLoadMany(keys, (wanted) => load(instance, wanted), { ...options, tags: tagsOf }),
          ),
        finishLoad: async () => nextHeld()?.open(),
        failLoad: async () => nextHeld()?.fail(SOURCE_DOWN),
        writeKey: () => write([key], () => cache.invalidate(key)),
        writeOwnTag: () => write([key], () => cache.invalidateTag(options.tags[0])),
        writeSharedTag: () => write(keys, () => cache.invalidateTag(options.tags[1])),
        writeThrough: () => write([key], () => cache.writeThrough(key, loader, options)),
        evict: () => redis.command("DEL", stored[pick % stored.length]),
      };
      track(actions[kind]());
    };

    for (const next of steps) {
      take(next);
      for (let trip = 0; trip < next.roundTrips; trip++) {
        await new Promise(setImmediate);
        await kits[next.instance].connections.cache.ping();
      }
    }
    isDraining = true;
    for (const slow of held) slow.open();
    await Promise.all(calls);
    for (let instance = 0; instance < INSTANCES; instance++)
      take({ kind: "readMany", instance, key: 0, pick: 0 });
    await Promise.all(calls);
    expect(faults).toEqual([]);
  });

  // Redis's timing is not part of the seed, so a failure is shown whole and not shrunk.
  await fc.assert(property, { seed: 3, numRuns: 60, endOnFailure: true });
  expect(readsAfterWrites).toBeGreaterThan(5 * runs);
});
