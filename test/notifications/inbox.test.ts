import { AsyncLocalStorage } from "node:async_hooks";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasRelease, openReleasedKit } from "../support/release.js";
import { keysMatching, newPrefix, openKit, openKits } from "../support/stores.js";
import { listen, send, UNCHECKED } from "./listen.js";

const flagsOf = (feed) => feed.items.map(({ data, read }) => [data, read]);

test("an item has its time, and is read for the user who marked it alone", async () => {
  const { notifications } = openKit();
  const [m1, m2] = await send({ notifications }, "team", "m1", "m2");
  expect(await notifications.markRead("team", m1, { userId: "ann" })).toEqual({ unread: 1 });
  await notifications.markRead("team", m2, { userId: "bo" });
  const feeds = await Promise.all(
    ["ann", "bo", undefined].map((userId) => notifications.history("team", { userId })),
  );
  expect(feeds.map(({ unread }) => unread)).toEqual([1, 0, 2]);
  expect(flagsOf(feeds[0])).toEqual([
    ["m2", false],
    ["m1", true],
  ]);
  expect(Math.abs(Date.parse(feeds[0].items[0].createdAt) - Date.now())).toBeLessThan(60_000);
});

test("a user's other listeners hear when their mark moves, and everyone hears a deletion", async () => {
  const [a, b] = openKits(2, { notifications: UNCHECKED });
  const [m1, m2] = await send(a, "team", "m1", "m2");
  const heard = { ann: [], bo: [] };
  for (const [userId, log] of Object.entries(heard)) {
    await listen(b, "team", { userId, onRead: (read) => log.push(read), onDelete: (gone) => log.push(gone) });
  }
  for (const id of [m1, m1]) await a.notifications.markRead("team", id, { userId: "ann" });
  expect([
    await a.notifications.deleteMessage("team", m2),
    await a.notifications.deleteMessage("team", m2),
  ]).toEqual([true, false]);
  await expect.poll(() => heard).toEqual({ ann: [{ id: m1, unread: 1 }, { id: m2 }], bo: [{ id: m2 }] });
});

test("under any mix of sends, marks and deletions, the feed and every resume agree with a list", async () => {
  const kit = openKit({ notifications: UNCHECKED });
  const { notifications } = kit;
  const step = fc.tuple(fc.constantFrom("send", "send", "mark", "delete", "delete"), fc.nat(99));
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 20 }), async (steps) => {
      const channel = `run${run++}`;
      const ids = await send(kit, channel, 0);
      const kept = new Set([0]);
      let mark = -1;
      for (const [action, pick] of steps) {
        const n = pick % ids.length;
        if (action === "send") kept.add(ids.push(...(await send(kit, channel, ids.length))) - 1);
        if (action === "delete")
          expect(await notifications.deleteMessage(channel, ids[n])).toBe(kept.delete(n));
        if (action !== "mark") continue;
        mark = Math.max(mark, n);
        const unread = [...kept].filter((each) => each > mark).length;
        expect(await notifications.markRead(channel, ids[n], { userId: "ann" })).toEqual({ unread });
      }
      const listed = [];
      for (let cursor: string | undefined; cursor !== null; ) {
        const page = await notifications.history(channel, { userId: "ann", limit: 2, cursor });
        expect(page.unread).toBe([...kept].filter((n) => n > mark).length);
        listed.push(...flagsOf(page));
        cursor = page.next;
      }
      expect(listed).toEqual([...kept].reverse().map((n) => [n, n <= mark]));

      // On a Cluster, the live copy of a deleted message can still be on its way between nodes.
      const witness = await listen(kit, channel);
      await notifications.publish(channel, "last", { liveOnly: true });
      await expect.poll(() => witness.got, { interval: 5 }).toContain("last");
      witness.subscription.close();

      const resumed = await Promise.all(ids.map((after) => listen(kit, channel, { after })));
      await send(kit, channel, "end");
      await expect
        .poll(() => resumed.map(({ got }) => got), { interval: 5 })
        .toEqual(ids.map((_, from) => [...[...kept].filter((n) => n > from), "end"]));
      for (const { subscription } of resumed) subscription.close();
    }),
    { seed: 11, numRuns: 30, endOnFailure: true },
  );
});

test("a deletion hides no real gap, and deletions do not pile up", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix, notifications: { historyLength: 2 } });
  const [m1, m2] = await send(kit, "ann", "m1", "m2");
  await kit.notifications.deleteMessage("ann", m2);
  await send(kit, "ann", "m3", "m4", "m5");
  await (await listen(kit, "ann", { after: m1 })).gets("reset", "m4", "m5");
  for (let n = 0; n < 9; n++) await kit.notifications.deleteMessage("ann", (await send(kit, "ann", n))[0]);
  const { items, unread } = await kit.notifications.history("ann");
  expect(unread).toBe(items.length);
  expect(await kit.connections.state.command("ZCARD", `${prefix}:v1:notifications:{ann}:deleted`)).toBe(2);
});

test("deleting a channel empties it and resets its listeners, and no old mark covers what follows", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix, notifications: UNCHECKED });
  const { notifications } = kit;
  const [inbox, plain] = [await listen(kit, "team", { onRead() {} }), await listen(kit, "team")];
  const [m1, m2] = await send(kit, "team", "m1", "m2");
  await inbox.gets("m1", "m2");
  await notifications.markRead("team", m2, { userId: "ann" });
  await notifications.deleteMessage("team", m1);
  for (const key of await keysMatching(kit.connections.state, `${prefix}:*`)) {
    expect(await kit.connections.state.command("PTTL", key), key).toBeGreaterThan(0);
  }
  await notifications.deleteChannel("team");
  await inbox.gets("m1", "m2", "reset");
  expect(await notifications.history("team")).toEqual({ items: [], next: null, unread: 0 });
  await send(kit, "team", "n1");
  await plain.gets("m1", "m2", "reset", "n1");
  expect(flagsOf(await notifications.history("team", { userId: "ann" }))).toEqual([["n1", false]]);
});

test("each callback runs in the context that subscribed it", async () => {
  const kit = openKit();
  const storage = new AsyncLocalStorage();
  const [m1] = await send(kit, "team", "m1", "m2");
  const seen = { a: [], b: [] };
  for (const [name, log] of Object.entries(seen)) {
    const note = () => log.push(storage.getStore());
    const options = { after: m1, onRead: note, onClose: note };
    await storage.run(name, () => kit.notifications.subscribe("team", note, options));
  }
  await kit.notifications.markRead("team", (await send(kit, "team", "m3"))[0]);
  await expect.poll(() => seen.a.length + seen.b.length).toBe(6);
  await kit.close();
  expect(seen).toEqual({ a: Array(4).fill("a"), b: Array(4).fill("b") });
});

test("one user's flood of long reads does not keep another user waiting", async () => {
  const kit = openKit();
  await Promise.all(Array.from({ length: 300 }, (_, n) => kit.notifications.publish("ann", n)));
  let done = 0;
  const flood = Array.from({ length: 100 }, async () => {
    expect((await kit.notifications.history("ann", { limit: 1_000 })).items).toHaveLength(300);
    done++;
  });
  await Promise.all([kit.notifications.history("bo"), kit.followers.count("flour")]);
  expect(done).toBe(0);
  await Promise.all(flood);
});

test.skipIf(!hasRelease)(
  "the release takes no change to an inbox for a message, and shares the channel's mark",
  async () => {
    const prefix = newPrefix();
    const [kit, released] = [openKit({ prefix }), openReleasedKit({ prefix })];
    const { gets } = await listen(released, "ann");
    const [m1, m2] = await send(kit, "ann", "m1", "m2");
    await gets("m1", "m2");
    await kit.notifications.markRead("ann", m1, { userId: "ann" });
    await kit.notifications.deleteMessage("ann", m2);
    await send(released, "ann", "m3");
    await gets("m1", "m2", "m3");
    expect(await released.notifications.history("ann")).toMatchObject({
      items: [{ data: "m3" }, { data: "m1" }],
      unread: 1,
    });
  },
);
