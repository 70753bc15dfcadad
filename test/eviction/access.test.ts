import { expect, test } from "vitest";
import { AS_BEFORE_7, failSnapshot } from "../redis/support.js";
import { startProxy } from "../support/fault-proxy.js";
import { openKit, startRedis } from "../support/stores.js";
import { makeCertificate } from "../topology/servers.js";
import { SOUND_STATE } from "./support.js";

/** What doctor says of the connection, each finding as one line. */
async function doctorOn(redis: string, timeoutMs = 10_000) {
  const kit = openKit({ redis, prefix: "shop", timeoutMs, onError: () => undefined });
  return (await kit.eviction.diagnose())
    .filter(({ check }) => check === "connection")
    .map(({ level, message, remedy }) => `${level}: ${message} Fix: ${remedy}`);
}

test("doctor gives the ACL rules that a user lacks", async () => {
  const server = await startRedis(SOUND_STATE);
  const withRules = async (rules: string) => {
    await server.call("ACL", "SETUSER", "app", "reset", "on", ">pw", "+@all", ...rules.split(" "));
    return doctorOn(`redis://app:pw@127.0.0.1:${server.port}`);
  };
  const only = (pattern: RegExp) => [expect.stringMatching(pattern)];
  expect(await withRules("~shop:* &shop:*")).toEqual([]);
  expect(await withRules("~shop:* resetchannels")).toEqual(only(/^risk.*channels.*Fix: .* &shop:\*/));
  expect(await withRules("~other:* &*")).toEqual(only(/^risk.*keys.*Fix: .* ~shop:\*\.$/));
  expect(await withRules("~* &* -zadd -hget -time")).toEqual(only(/Fix: .* rules \+time \+hget \+zadd\.$/));
  expect(await withRules("~* &* -zlexcount")).toEqual(only(/^warning.*for: locks\..*rules \+zlexcount\.$/));
  expect(await withRules("~* &* -@scripting")).toEqual(only(/^risk.*EVAL.*Fix: .* \+eval \+evalsha/));
  expect(await withRules("~* &* -info")).toEqual(only(/^warning.*hides INFO.*Corral works/));
});

test("doctor names a server that refuses writes, and why", async () => {
  const server = await startRedis();
  const mend = await failSnapshot(server);
  expect(await doctorOn(server.url)).toEqual([expect.stringMatching(/^risk.*MISCONF.*Fix: Check the disk/)]);
  await mend();
  const nowhere = await startProxy(server.url);
  nowhere.cut();
  await server.call("REPLICAOF", "127.0.0.1", new URL(nowhere.url).port);
  expect(await doctorOn(server.url)).toEqual([
    expect.stringMatching(/^risk.*replica\. Fix: Use the primary/),
  ]);
});

test("doctor names an old server even when it hides INFO", async () => {
  const proxy = await startProxy((await startRedis({ "rename-command": 'INFO ""' })).url);
  proxy.rewrite(...AS_BEFORE_7);
  expect(await doctorOn(proxy.url)).toEqual([
    expect.stringMatching(/^warning.*hides INFO/),
    expect.stringMatching(/^risk.*too old.*Fix: Upgrade to Redis 7\.0/),
  ]);
});

test("doctor names a wrong password and an untrusted certificate, and calls neither an outage", async () => {
  const settings = await makeCertificate().config();
  const { url } = await startRedis({ ...settings, requirepass: "secret" });
  expect(
    await Promise.all([doctorOn(url, 750), doctorOn(`rediss://localhost:${settings["tls-port"]}`, 750)]),
  ).toEqual([
    [expect.stringMatching(/^risk.*refused the login\. Fix: Check the user/)],
    [expect.stringMatching(/^risk.*not trusted.*Fix: .*NODE_EXTRA_CA_CERTS/)],
  ]);
});
