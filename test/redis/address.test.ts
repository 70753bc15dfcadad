import { expect, onTestFinished, test, vi } from "vitest";
import { parseRedisUrl } from "../../src/redis/address.js";
import { braced, checkPrefix } from "../../src/redis/keyspace.js";

test.each([
  ["redis://localhost", { host: "localhost", port: 6379, db: 0, tls: undefined }],
  [
    "rediss://app:p%40ss:word@[::1]:6380/3",
    { host: "::1", port: 6380, db: 3, username: "app", password: "p@ss:word", tls: {} },
  ],
  ["redis://:secret@localhost/", { username: undefined, password: "secret", db: 0 }],
  ["redis+unix:///run/my%20redis.sock?db=2", { path: "/run/my redis.sock", db: 2 }],
  [
    "redis+sentinel://:pw@one,two:5000/main/1?sentinelPassword=other",
    {
      sentinels: [
        { host: "one", port: 26379 },
        { host: "two", port: 5000 },
      ],
      name: "main",
      db: 1,
      password: "pw",
      sentinelPassword: "other",
    },
  ],
  [
    "rediss+cluster://u:pw@one:7000,two:7001",
    { nodes: [{ port: 7000 }, { port: 7001 }], redisOptions: { password: "pw", tls: {} } },
  ],
])("%s is read", (url, address) => {
  expect(parseRedisUrl(url)).toMatchObject(address);
});

test.each([
  "localhost:6379",
  "http://:secret@localhost",
  "redis://:secret@one,two",
  "redis://:secret@localhost:99999",
  "redis://:secret@localhost/first",
  "redis://:secret%@localhost",
  "redis+sentinel://:secret@one",
  "redis+cluster://:secret@one/2",
])("%s is refused, without repeating its password", (url) => {
  expect(() => parseRedisUrl(url)).toThrow(/^INVALID_SETTING(?!.*secret)/);
});

test("different names never meet in one key, and keep one hash tag", () => {
  const keys = ["a}:{b", "a%7D:%7Bb", "a:b", "{}", "%", "%25"].map(braced);
  expect(new Set(keys).size).toBe(6);
  for (const key of keys) expect(key).toMatch(/^\{[^{}]+\}$/);
});

test.each(["", "a{b}", "a*", "two words"])("the prefix %j is refused", (prefix) => {
  expect(() => checkPrefix(prefix)).toThrow("INVALID_SETTING");
});

test.each([
  ["redis://host?password=p%26w&username=app&db=2", { username: "app", password: "p&w", db: 2 }],
  ["redis://host?family=6&connectionName=web", { family: 6, connectionName: "web" }],
  ["redis://host?family=0&tls=false", { family: 0, tls: undefined }],
  ["redis://host?tls=true", { tls: {} }],
  ["redis+cluster://host?ssl=True&password=pw", { redisOptions: { tls: {}, password: "pw" } }],
  ["redis+sentinel://host/main?tls=1", { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }],
])("the settings of %s are honoured", (url, address) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
  expect(parseRedisUrl(url)).toMatchObject(address);
  expect(warn).not.toHaveBeenCalled();
});

test.each([
  ["redis://host?ssl_cert_reqs=secret", "ssl_cert_reqs", {}],
  ["redis://host?family=secret", "family", {}],
  ["rediss://host?tls=false", "tls", { tls: {} }],
  ["redis://:first@host?password=secret", "password", { password: "first" }],
  ["redis+sentinel://host/main?db=3", "db", { db: 0 }],
])("%s warns that it ignores %s, without its value", (url, name, address) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
  expect(parseRedisUrl(url)).toMatchObject(address);
  expect(warn.mock.calls.map(([message]) => message)).toEqual([expect.stringContaining(`"${name}"`)]);
  expect(warn.mock.calls[0][0]).not.toContain("secret");
});
