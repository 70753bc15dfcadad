import { RedisStore } from "connect-redis";
import { expect, test } from "vitest";
import { corral } from "../support/command.js";
import { newPrefix, startRedis, stores } from "../support/stores.js";
import { cookieFor, MINUTE, msLeft, openClient, openKit, openStore, startSite } from "./support.js";

const runImport = (args, REDIS_URL = stores.redis) => corral(["sessions", "import", ...args], { REDIS_URL });

function stockStore() {
  const prefix = `${newPrefix()}:`;
  const client = openClient();
  return { prefix, client, stock: new RedisStore({ client, prefix }) };
}

test("after corral sessions import, a cookie from the stock store works, with the time it had left", async () => {
  const { prefix, client, stock } = stockStore();
  const cookie = await (await startSite(stock)).login({ passport: { user: "ann" } });
  await stock.set("guest", { cookie: cookieFor(60 * MINUTE) });
  await client.pexpire(`${prefix}guest`, 5 * MINUTE);
  const store = openStore({ prefix, userIdField: "passport.user" });
  const args = ["--prefix", prefix, "--user-id-field", "passport.user"];

  const rehearsal = await runImport([...args, "--dry-run", "--json"]);
  expect(JSON.parse(rehearsal.stdout)).toEqual({ imported: 2, withUser: 1, skipped: 0, invalid: 0 });
  expect(await store.length()).toBe(0);

  expect(await runImport(args)).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^2 imported \(1 with a user id\), 0 already/),
    stderr: "",
  });
  expect(await (await startSite(store)).read(cookie)).toEqual({ passport: { user: "ann" } });
  expect(await msLeft(store, store.sessions.idOf("guest"))).toSatisfy((ms) => ms > 0 && ms <= 5 * MINUTE);
  expect(await store.sessions.destroyAll("ann")).toBe(1);
});

test("it fills a toolkit, and tells of keys that it cannot read and of a missing user id", async () => {
  const { prefix, client, stock } = stockStore();
  const targetPrefix = newPrefix();
  await stock.set("sid", { cookie: cookieFor(60 * MINUTE), uid: "ann" });
  await client.set(`${prefix}junk`, "not json");
  const { status, stdout } = await runImport(["--prefix", prefix, "--target-prefix", targetPrefix]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^1 imported.*1 not readable.*run this again.*passport.user.id/s);
  const { sessions } = openKit({ prefix: targetPrefix });
  expect(await sessions.get(sessions.idOf("sid"))).toMatchObject({ data: { uid: "ann" } });
});

test("it names what to check when it finds no key, no REDIS_URL or no server", async () => {
  const stopped = await startRedis();
  await stopped.kill();
  const [empty, unset, away] = await Promise.all([
    runImport(["--prefix", newPrefix()]),
    corral(["sessions", "import"]),
    runImport([], stopped.url),
  ]);
  expect(empty).toMatchObject({ status: 0, stdout: expect.stringContaining("Check --prefix") });
  expect(unset).toMatchObject({ status: 1, stderr: expect.stringContaining("REDIS_URL") });
  expect(away).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("REDIS_UNAVAILABLE") });
});
