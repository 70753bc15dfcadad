import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { requireProgram } from "../../src/local-servers/programs.js";
import { openKit, startRedis } from "../support/stores.js";

test("the documented backup and restore keep a session, a score and a job, also through a later crash", async () => {
  const [live, spare] = await Promise.all([startRedis({ "repl-diskless-sync-delay": 0 }), startRedis()]);
  const open = ({ url }) => openKit({ redis: url, prefix: "corral", timeoutMs: 10_000 });
  const before = open(live);
  const session = await before.sessions.create({ userId: "ann" });
  await before.leaderboard("season").submit("ann", 7);
  await before.queue("reports").add("weekly");

  await spare.kill();
  const cli = join(dirname(realpathSync(requireProgram("redis"))), "redis-cli");
  execFileSync(cli, ["-p", String(live.port), "--rdb", join(spare.dir, "dump.rdb")], { stdio: "pipe" });
  await spare.start();
  await spare.call("CONFIG", "SET", "appendonly", "yes");
  await expect
    .poll(() => spare.call("INFO", "persistence"))
    .toMatch(/aof_rewrite_in_progress:0\s+aof_rewrite_scheduled:0/);
  await spare.call("CONFIG", "REWRITE");
  await spare.restart();

  const after = open(spare);
  expect((await after.sessions.get(session.id)).userId).toBe("ann");
  expect((await after.leaderboard("season").get("ann")).score).toBe(7);
  expect((await after.queue("reports").reserve())[0].data).toBe("weekly");
});
