import { setTimeout as pause } from "node:timers/promises";
import { test } from "vitest";
import { failSnapshot, freezeWhileClosing } from "../redis/support.js";
import { startRedis } from "../support/stores.js";
import { replicaIsInSync } from "../topology/servers.js";
import { expectEveryCallToMeet, type Fault, refusing } from "./scenario.js";

let mendDisk: () => Promise<void>;

/** What real networks and managed servers do. A feature meets them all by listing its calls in calls/. */
const CONDITIONS: Fault[] = [
  {
    name: "a link of 1 MB/s and 100 ms each way",
    viaProxy: true,
    begin: ({ address }) => address.throttle(1_000_000, 100),
    refused: {},
    boundMs: 10_000,
  },
  {
    name: "a failover behind one address",
    viaProxy: true,
    config: { "repl-diskless-sync-delay": 0 },
    async begin({ state, address }) {
      const successor = await startRedis({ replicaof: `127.0.0.1 ${state.port}` });
      await replicaIsInSync(successor);
      await successor.call("REPLICAOF", "NO", "ONE");
      address.moveTo(successor.url);
      await state.call("REPLICAOF", "127.0.0.1", successor.port);
    },
    refused: {},
  },
  {
    name: "an idle timeout",
    config: { timeout: 1, hz: 100 },
    begin: () => pause(2_000),
    refused: {},
  },
  {
    name: "the process frozen while its connections close",
    begin: ({ state, cache }) => freezeWhileClosing([state, cache], 1_000),
    refused: {},
  },
  {
    name: "INFO and CONFIG hidden",
    config: { "rename-command": 'INFO ""\nrename-command CONFIG ""' },
    refused: {},
  },
  {
    name: "a user without channel rights",
    begin: ({ state }) => state.call("ACL", "SETUSER", "default", "resetchannels"),
    end: ({ state }) => state.call("ACL", "SETUSER", "default", "allchannels"),
    refused: refusing("state", /^REDIS_DENIED$/, "subscription"),
  },
  {
    name: "a state server that cannot save",
    conditions: { state: "read-only" },
    async begin({ state }) {
      mendDisk = await failSnapshot(state);
    },
    end: () => mendDisk(),
    refused: refusing("state", /^REDIS_READ_ONLY$/, "write", "removal", "subscription"),
  },
];

test.each(CONDITIONS)(
  "with $name, every call is served or truly refused, and all recover",
  expectEveryCallToMeet,
);
