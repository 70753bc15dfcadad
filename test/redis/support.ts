import { execFileSync } from "node:child_process";
import { mkdirSync, rmdirSync } from "node:fs";
import { expect } from "vitest";
import { script } from "../../src/redis/script.js";
import type { RedisServer } from "../support/redis-server.js";
import { openKit } from "../support/stores.js";

export const count = script<[], number>(`#!lua
  return redis.call('INCR', KEYS[1])
`);

/** "ok", or the error's code. */
export const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => "ok",
    (error) => error.code,
  );

/** A connection on the default timeout, once it is up. */
export async function connected(redis, options = {}) {
  const connection = openKit({ redis, ...options }).connections.state;
  await expect.poll(() => connection.isUp).toBe(true);
  return connection;
}

/** Closes every connection to these servers while this process stands still, as a frozen function's are. */
export function freezeWhileClosing(servers: Pick<RedisServer, "port">[], frozenMs = 60) {
  const program = `for (const port of ${JSON.stringify(servers.map(({ port }) => port))})
      net.connect(port, "127.0.0.1").end("CLIENT KILL TYPE normal\\r\\nCLIENT KILL TYPE pubsub\\r\\n").resume();
    setTimeout(() => {}, ${frozenMs});`;
  execFileSync(process.execPath, ["-e", program]);
}

/** Makes a server refuse writes with MISCONF. Gives a function that mends it. */
export async function failSnapshot(server: RedisServer) {
  // A snapshot cannot take the place of a folder.
  mkdirSync(`${server.dir}/dump.rdb`);
  await server.call("CONFIG", "SET", "save", "3600 1");
  await server.call("BGSAVE", "SCHEDULE");
  await expect.poll(() => server.call("INFO", "persistence")).toContain("rdb_last_bgsave_status:err");
  return async () => {
    rmdirSync(`${server.dir}/dump.rdb`);
    await server.call("SAVE");
  };
}

/** Redis before 7.0 takes a script's first line for Lua. Any Redis does so if that line is not at the very start. */
export const AS_BEFORE_7 = ["#!lua", " #lua"] as const;
