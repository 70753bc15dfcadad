import fc from "fast-check";
import { expect, test } from "vitest";
import { gate } from "../support/gate.js";
import { keysMatching, newPrefix, openKits } from "../support/stores.js";
import { holdNextReply, listen, send, sendUnheard, UNCHECKED } from "./listen.js";

function twoInstances(settings = {}) {
  const prefix = newPrefix();
  const [a, b] = openKits(2, { prefix, notifications: { ...UNCHECKED, ...settings } });
  const stream = `${prefix}:v1:notifications:{ann}`;
  const remove = (...keys) => a.connections.state.command("DEL", ...keys);
  return { a, b, stream, marks: `${stream}:marks`, remove };
}

test("resuming on another instance gives what was missed, then what is published meanwhile", async () => {
  const { a, b } = twoInstances();
  const [m1] = await send(a, "ann", "m1", "m2", "m3");
  const witness = await listen(b, "ann");
  const read = holdNextReply(b);
  const opening = listen(b, "ann", { after: m1 });
  await read.entered;
  await send(a, "ann", "m4");
  await witness.gets("m4");
  read.open();
  await (await opening).gets("m2", "m3", "m4");
});

test("a message that is heard while a read for it is under way comes once", async () => {
  const { a, b } = twoInstances();
  const { gets } = await listen(b, "ann");
  await send(a, "ann", "m1");
  await gets("m1");
  const read = holdNextReply(b);
  b.connections.state.emit("up");
  await read.entered;
  await send(a, "ann", "m2");
  await gets("m1", "m2");
  read.open();
  await send(a, "ann", "m3");
  await gets("m1", "m2", "m3");
});

test("a message that pub/sub lost comes before the next one", async () => {
  const { a, b, stream } = twoInstances();
  const { gets } = await listen(b, "ann");
  await sendUnheard(a, stream, "m1");
  await send(a, "ann", "m2");
  await gets("m1", "m2");
});

test("a last message that pub/sub lost comes with the next check", async () => {
  const { a, b, stream } = twoInstances({ checkEveryMs: 100 });
  // Connecting makes a subscription check too, so that must be over.
  await b.health();
  const { gets } = await listen(b, "ann");
  await sendUnheard(a, stream, "m1");
  await gets("m1");
});

test("trimming resets only a reader that missed a trimmed message, and the reset's id resumes cleanly", async () => {
  const { a, b } = twoInstances({ historyLength: 2 });
  const [m1, m2, , m4] = await send(a, "ann", "m1", "m2", "m3", "m4");
  const resets = [];
  await (await listen(b, "ann", { after: m1 })).gets("reset", "m3", "m4");
  await (await listen(b, "ann", { after: m1, onReset: (reset) => resets.push(reset) })).gets("m3", "m4");
  expect(resets).toEqual([{ id: m2 }]);
  await (await listen(b, "ann", { after: m2 })).gets("m3", "m4");
  const current = await listen(b, "ann", { after: m4 });
  await send(a, "ann", "m5");
  await current.gets("m5");
});

test("expiry resets only a reader that missed an expired message", async () => {
  const { a, b, stream } = twoInstances({ historyMs: 100 });
  const start = (await listen(b, "ann")).subscription.lastId;
  const [m1, m2] = await send(a, "ann", "m1", "m2");
  await expect.poll(() => keysMatching(a.connections.state, stream)).toEqual([]);
  const [none, some, all] = await Promise.all([start, m1, m2].map((after) => listen(b, "ann", { after })));
  await Promise.all([none.gets("reset"), some.gets("reset")]);
  await send(a, "ann", "m3");
  await Promise.all([none.gets("reset", "m3"), some.gets("reset", "m3"), all.gets("m3")]);
});

test("after Redis was emptied, an old id gets a reset and every new message", async () => {
  const { a, b, stream, marks, remove } = twoInstances();
  const open = await listen(b, "ann");
  const start = open.subscription.lastId;
  const [, m2] = await send(a, "ann", "m1", "m2");
  await open.gets("m1", "m2");
  await remove(stream, marks);
  await send(a, "ann", "n1");
  await open.gets("m1", "m2", "reset", "n1");
  for (const after of [start, m2]) await (await listen(b, "ann", { after })).gets("reset", "n1");
});

test("an id from the future gets a reset, and hides no message", async () => {
  const { a, b } = twoInstances();
  await send(a, "ann", "old");
  for (const channel of ["ann", "unused"]) {
    const { gets } = await listen(b, channel, { after: "9999999999999-0" });
    await send(a, channel, "new");
    await gets("reset", "new");
  }
});

test("a channel goes on without a gap if its marks are lost, or the clock steps back", async () => {
  const { a, b, stream, marks, remove } = twoInstances();
  const ahead = `${Date.now() + 3_600_000}-7`;
  await a.connections.state.command("XADD", stream, ahead, "previous", "0-0", "data", '"m1"');
  const { gets } = await listen(b, "ann", { after: ahead });
  await remove(marks);
  await send(a, "ann", "m2", "m3");
  await gets("m2", "m3");
  expect((await a.notifications.history("ann")).unread).toBe(3);
});

test("a long replay goes at the pace of its consumer", async () => {
  const { a, b } = twoInstances();
  const [first] = await Promise.all(Array.from({ length: 251 }, (_, n) => a.notifications.publish("ann", n)));
  const ready = gate();
  const { got, gets } = await listen(b, "ann", { after: first.id, whenReady: ready.wait });
  await ready.entered;
  expect(got).toHaveLength(100);
  ready.open();
  await gets(...Array.from({ length: 250 }, (_, n) => n + 1));
});

test("a subscription that closes in a replay gets no more, and its lastId goes on from there", async () => {
  const { a, b } = twoInstances();
  const [m1] = await send(a, "ann", "m1", "m2", "m3");
  const closed = gate();
  const subscription = await b.notifications.subscribe("ann", () => subscription.close(), {
    after: m1,
    onClose: closed.open,
  });
  await closed.wait();
  await (await listen(a, "ann", { after: subscription.lastId })).gets("m3");
});

test("under any mix of lost announcements, bursts and moves, a reader gets each message once, in order", async () => {
  const { a, b, stream } = twoInstances({ checkEveryMs: 40 });
  let run = 0;
  const step = fc.constantFrom("send", "burst", "lose", "move", "check");
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 40 }), async (steps) => {
      const channel = `run${run++}`;
      const got = [];
      const subscribe = (kit, after) =>
        kit.notifications.subscribe(channel, ({ data }) => got.push(data), {
          after,
          onReset: () => got.push("reset"),
        });
      let subscription = await subscribe(b, undefined);
      let sent = 0;
      for (const [index, action] of steps.entries()) {
        if (action === "send") await send(a, channel, sent++);
        if (action === "burst")
          await Promise.all([1, 2, 3].map(() => a.notifications.publish(channel, sent++)));
        if (action === "lose") await sendUnheard(a, stream.replace("{ann}", `{${channel}}`), sent++);
        if (action === "check") for (const kit of [a, b]) kit.connections.state.emit("up");
        if (action !== "move") continue;
        subscription.close();
        subscription = await subscribe(index % 2 ? a : b, subscription.lastId);
      }
      await expect.poll(() => got).toEqual([...Array(sent).keys()]);
      subscription.close();
    }),
    { seed: 7, numRuns: 25, endOnFailure: true },
  );
});
