import { setTimeout as pause, setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import type { Role } from "../../src/index.js";
import { TICK_MS } from "../../src/support/deadline.js";
import { startProxy } from "../support/fault-proxy.js";
import { openSql } from "../support/shop.js";
import { expected, httpCalls, libraryCalls, outcomes, seed } from "./calls.js";
import {
  BOUND_MS,
  expectEveryCallToMeet,
  type Fault,
  refusing,
  type Stores,
  startInstance,
  startStores,
} from "./scenario.js";

const AWAY = /^REDIS_(UNAVAILABLE|NO_REPLY)$/;

const away = (role: Role) => refusing(role, AWAY, "read", "write", "removal", "subscription");
const noDatabase = { database: /^DATABASE_UNAVAILABLE$/ };

function faultsOf(role: Role): Fault[] {
  const killed = {
    begin: (stores: Stores) => stores[role].kill(),
    end: (stores: Stores) => stores[role].start(),
    refused: away(role),
    down: [role],
  };
  return [
    { ...killed, name: `the ${role} server killed` },
    {
      ...killed,
      name: `the ${role} server away at start`,
      atStart: true,
      // An instance that has never read a stored limiter does not know its onOutage.
      refused: { ...away(role), ...(role === "state" && { "a limiter's definition": AWAY }) },
    },
    {
      name: `the ${role} server frozen`,
      begin: (stores) => stores[role].freeze(),
      end: (stores) => stores[role].thaw(),
      refused: away(role),
      down: [role],
    },
    {
      name: `the ${role} server full`,
      conditions: { [role]: "full" },
      begin: (stores) => stores[role].call("CONFIG", "SET", "maxmemory", 1),
      end: (stores) => stores[role].call("CONFIG", "SET", "maxmemory", 0),
      // A full Redis 8 refuses SUBSCRIBE, which Redis 7.0 takes.
      refused: {
        ...refusing(role, /^REDIS_FULL$/, "write"),
        ...refusing(role, /^(ok|REDIS_FULL)$/, "subscription"),
      },
    },
    {
      name: `the ${role} server read-only`,
      conditions: { [role]: "read-only" },
      async begin(stores) {
        // A replica that never reaches its master keeps its data.
        const master = await startProxy(stores[role].url);
        master.cut();
        await stores[role].call("REPLICAOF", "127.0.0.1", new URL(master.url).port);
      },
      end: (stores) => stores[role].call("REPLICAOF", "NO", "ONE"),
      refused: refusing(role, /^REDIS_READ_ONLY$/, "write", "removal", "subscription"),
    },
  ];
}

const postgresAway = {
  begin: ({ database }: Stores) => database.cut(),
  end: ({ database }: Stores) => database.heal(),
  refused: noDatabase,
  down: ["database"],
};

const FAULTS: Fault[] = [
  ...faultsOf("state"),
  ...faultsOf("cache"),
  {
    name: "both Redis servers frozen",
    begin: ({ state, cache }) => [state.freeze(), cache.freeze()],
    end: ({ state, cache }) => [state.thaw(), cache.thaw()],
    refused: { ...away("state"), ...away("cache") },
    down: ["state", "cache"],
  },
  {
    name: "scripts flushed",
    begin: ({ state, cache }) => Promise.all([state, cache].map((redis) => redis.call("SCRIPT", "FLUSH"))),
    refused: {},
  },
  { ...postgresAway, name: "Postgres away" },
  { ...postgresAway, name: "Postgres away at start", atStart: true },
  { ...postgresAway, name: "Postgres silent", begin: ({ database }) => database.drop() },
  {
    name: "Postgres's connections killed",
    async begin({ direct }) {
      const sql = await openSql(direct);
      await sql(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
                 WHERE datname = current_database() AND application_name = 'corral'`);
    },
    // A call may take a connection before the pool has heard of its end.
    refused: { database: /^(ok|DATABASE_UNAVAILABLE)$/ },
  },
  {
    name: "every store away",
    begin: ({ state, cache, database }) => Promise.all([state.kill(), cache.kill(), database.cut()]),
    end: ({ state, cache, database }) => Promise.all([state.start(), cache.start(), database.heal()]),
    refused: { ...away("state"), ...away("cache"), ...noDatabase, "cache or database": noDatabase.database },
    down: ["state", "cache", "database"],
  },
];

test.each(FAULTS)(
  "with $name, every call is served or refused within 2 s, and all recover",
  expectEveryCallToMeet,
);

test("an event loop that is busy for longer than every timeout fails no call", async () => {
  const stores = await startStores();
  const { kit, url } = await startInstance(stores, true);
  const calls = [...libraryCalls(kit), ...httpCalls(url, await seed(url))];
  await expect.poll(() => outcomes(calls)).toEqual(expected(calls));
  let drops = 0;
  for (const connection of Object.values(kit.connections)) connection.on("down", () => drops++);

  // The replies are kept back until calls wait on every store, and then lie unread while timers come due.
  stores.state.freeze();
  stores.cache.freeze();
  stores.database.hold();
  const seen = outcomes(calls);
  await expect.poll(stores.database.heldCount).toBeGreaterThan(0);
  // The watchdog must have seen them waiting.
  await pause(3 * TICK_MS);
  // After this phase of the loop, timers run before any socket is read.
  await setImmediate();
  stores.state.thaw();
  stores.cache.thaw();
  stores.database.release();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, BOUND_MS);
  expect(await seen).toEqual(expected(calls));
  expect(drops).toBe(0);
});
