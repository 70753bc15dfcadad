import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { keysMatching, newPrefix, openKit, openKits, startRedis } from "../support/stores.js";
import { listen, send, UNCHECKED } from "./listen.js";

const dataOf = (feed) => feed.items.map(({ data }) => data);

test("a message reaches another instance as it was sent, and no other channel", async () => {
  const [a, b] = openKits(2, { notifications: UNCHECKED });
  const values = [[], {}, null, "", 9007199254740991, "a\n\r\u2028\0🥐", JSON.parse('{"__proto__":1}')];
  const [mine, other] = await Promise.all([listen(b, "{a}"), listen(b, "%7Ba%7D")]);
  await send(a, "{a}", ...values);
  await send(a, "%7Ba%7D", "other");
  await mine.gets(...values);
  await other.gets("other");
  expect(dataOf(await b.notifications.history("{a}"))).toEqual(values.toReversed());
});

test("toolkits with different prefixes or database numbers do not hear each other", async () => {
  const { url } = await startRedis();
  const kits = [
    [url, "one"],
    [url, "two"],
    [`${url}/1`, "one"],
  ].map(([redis, prefix]) => openKit({ redis, prefix, timeoutMs: 10_000 }));
  const listeners = await Promise.all(kits.map((kit) => listen(kit, "ann")));
  for (const [n, kit] of kits.entries()) await kit.notifications.publish("ann", n, { liveOnly: true });
  for (const kit of kits) await send(kit, "ann", "end");
  for (const [n, { gets }] of listeners.entries()) await gets(n, "end");
});

test("a plain SUBSCRIBE on the documented channel shows each message as JSON", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const [previous] = await send(kit, "user123", "first");
  const client = kit.connections.state.nodes("master")[0].duplicate({ enableOfflineQueue: true });
  onTestFinished(() => client.disconnect());
  await client.subscribe(`${prefix}:v1:db0:notifications:{user123}`);
  const [[, text], [id]] = await Promise.all([
    once(client, "message"),
    send(kit, "user123", { type: "alert" }),
  ]);
  expect(JSON.parse(text)).toEqual({ id, previous, data: { type: "alert" } });
});

test("a live-only message is heard, and leaves no trace", async () => {
  const kit = openKit();
  const { gets } = await listen(kit, "ann");
  const [first] = await send(kit, "ann", "m1");
  await gets("m1");
  expect(await kit.notifications.publish("ann", "typing", { liveOnly: true })).toEqual({ id: null });
  await send(kit, "ann", "m2");
  await gets("m1", "typing", "m2");
  await (await listen(kit, "ann", { after: first })).gets("m2");
  expect((await kit.notifications.history("ann")).unread).toBe(2);
});

test("repeats of an idempotency key send one message, and another body is refused", async () => {
  const [a, b] = openKits(2);
  const { gets } = await listen(a, "ann");
  const options = { idempotencyKey: "order-1" };
  const [first, ...repeats] = await Promise.all([
    a.notifications.publish("ann", { x: 1, y: 2 }, options),
    a.notifications.publish("ann", { x: 1, y: 2 }, options),
    b.notifications.publish("ann", { y: 2, x: 1 }, options),
  ]);
  expect(repeats).toEqual([first, first]);
  await expect(b.notifications.publish("ann", { x: 2 }, options)).rejects.toMatchObject({
    code: "IDEMPOTENCY_MISMATCH",
  });
  await b.notifications.publish("bo", "keys are per channel", options);
  for (const kit of [a, b])
    await kit.notifications.publish("ann", "live", { idempotencyKey: "2", liveOnly: true });
  await send(a, "ann", "end");
  await gets({ x: 1, y: 2 }, "live", "end");
});

test("the feed pages newest first, within the cap", async () => {
  const kit = openKit({ notifications: { historyLength: 20 } });
  const ids = await send(kit, "ann", ...Array(25).keys());
  const first = await kit.notifications.history("ann", { limit: 10 });
  const second = await kit.notifications.history("ann", { limit: 10, cursor: first.next });
  expect([...first.items, ...second.items]).toMatchObject(
    ids
      .map((id, data) => ({ id, data }))
      .slice(5)
      .reverse(),
  );
  expect(second).toMatchObject({ next: null, unread: 20 });
});

test("a page of large messages ends early, and the next goes on from there", async () => {
  const kit = openKit();
  await send(kit, "ann", ...Array(6).fill("x".repeat(1_000_000)));
  const first = await kit.notifications.history("ann");
  const second = await kit.notifications.history("ann", { cursor: first.next });
  expect([first.items.length, second.items.length, second.next]).toEqual([5, 1, null]);
});

test("the read mark only moves forward, and never past what exists", async () => {
  const kit = openKit();
  const { notifications } = kit;
  expect(await notifications.markRead("ann", "9999999999999-0")).toEqual({ unread: 0 });
  const ids = await send(kit, "ann", 1, 2, 3, 4);
  expect(await notifications.markRead("ann", ids[2])).toEqual({ unread: 1 });
  expect(await notifications.markRead("ann", ids[0])).toEqual({ unread: 1 });
  expect(await notifications.markRead("ann", "9999999999999999999-0")).toEqual({ unread: 0 });
  await send(kit, "ann", 5, 6);
  expect((await notifications.history("ann")).unread).toBe(2);
});

test("an old message leaves the feed and the unread count, even while its stream lives", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix, notifications: { historyMs: 50 } });
  await send(openKit({ prefix }), "ann", "old");
  await expect.poll(() => kit.notifications.history("ann")).toEqual({ items: [], next: null, unread: 0 });
});

test("every key expires", async () => {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  await listen(kit, "silent");
  const { id } = await kit.notifications.publish("ann", 1, { idempotencyKey: "k" });
  await kit.notifications.markRead("ann", id);
  await kit.notifications.markRead("unused", id);
  const keys = await keysMatching(kit.connections.state, `${prefix}:*`);
  expect(keys).toHaveLength(4);
  for (const key of keys) expect(await kit.connections.state.command("PTTL", key)).toBeGreaterThan(0);
});

test("a listener that throws or rejects is reported, and holds up nobody", async () => {
  const errors = [];
  const kit = openKit({ onError: (error) => errors.push(error.message) });
  await kit.notifications.subscribe("ann", ({ data }) => {
    throw new Error(`threw ${data}`);
  });
  await kit.notifications.subscribe("ann", ({ data }) => Promise.reject(new Error(`rejected ${data}`)));
  const { gets } = await listen(kit, "ann");
  await send(kit, "ann", 1, 2);
  await gets(1, 2);
  await expect.poll(() => errors.toSorted()).toEqual(["rejected 1", "rejected 2", "threw 1", "threw 2"]);
});

test("bad input is refused with its reason", async () => {
  const { notifications } = openKit();
  for (const call of [
    notifications.publish("", 1),
    notifications.publish("ann", 1n),
    notifications.publish("ann", 1, { idempotencyKey: "" }),
    notifications.publish("ann", 1, { live: true }),
    notifications.publish("ann", 1, { liveOnly: "false" }),
    notifications.subscribe("ann", () => undefined, { lastEventId: "1-1" }),
    notifications.subscribe("ann", undefined),
    notifications.subscribe("ann", () => undefined, { after: "yesterday" }),
    notifications.history("ann", { cursor: "Kw" }),
    notifications.markRead("ann", "+"),
  ]) {
    await expect(call).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }
  await expect(notifications.publish("ann", "x".repeat(2 ** 20))).rejects.toMatchObject({
    code: "TOO_LARGE",
  });
  expect(() => openKit({ notifications: { historyLength: 0 } })).toThrow(/historyLength/);
});
