import { expect, test } from "vitest";
import { RateLimitStore } from "../../routes/index.js";
import { watchWarnings } from "../support/warnings.js";
import { openKit, openStore } from "./support.js";

test("logging out everywhere warns if no session is tied to a user and the field was not named", async () => {
  const warnings = watchWarnings();
  const [named, usual, withPassport] = [openStore({ userIdField: "userId" }), openStore(), openStore()];
  await usual.set("sid", { userId: "bo" });
  for (const { sessions } of [named, usual, openKit()]) await sessions.destroyAll("ann");
  expect(warnings()).toEqual([]);
  await withPassport.set("sid", { passport: { user: "ann" } });
  expect(await withPassport.sessions.destroyAll("ann")).toBe(0);
  expect(warnings()).toEqual([expect.stringMatching(/tied to a user.*userIdField.*passport\.user/)]);
});

test("each released call of sessions and limiters names an option that it does not know, and goes on", async () => {
  const warnings = watchWarnings();
  const kit = openKit({ sessions: { a: 1 } });
  openStore({ b: 1 });
  const { id } = await kit.sessions.create({ userId: "ann", c: 1 });
  await kit.sessions.update(id, { d: 1 });
  await kit.sessions.list("ann", { e: 1 });
  await kit.sessions.destroyAll("ann", { f: 1 });
  await kit.sessions.importFromConnectRedis({ prefix: `${id}:`, g: 1 });
  new RateLimitStore({ kit, h: 1 });
  const limiter = kit.limiter("api", { limits: [{ limit: 1, windowMs: 1_000, i: 1 }] });
  await limiter.refund("ann", await limiter.consume("ann"));
  await limiter.refund("ann", { cost: 1, j: 1 });
  await kit.limiters.list({ k: 1 });
  expect(
    warnings()
      .map((message) => /the option "(\w+)"/.exec(message)[1])
      .join(""),
  ).toBe("abcdefghijk");
});
