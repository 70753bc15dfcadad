import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { EVERY_COMMAND } from "../../src/eviction/grants.js";
import { ROOT } from "../support/processes.js";
import { startRedis } from "../support/stores.js";
import { addedFor, RULE, refusals, runEveryModule } from "./acl.js";
import { hostsOf } from "./servers.js";

test("the documented user runs every module, and the documented additions run the rest", async () => {
  const server = await startRedis({ requirepass: "admin" });
  const url = `redis://corral:password@${hostsOf([server.port])}/1`;
  const kit = await runEveryModule([server], url, addedFor("A database"));
  await expect(kit.connections.state.command("GET", "another-app")).rejects.toThrow("REDIS_DENIED");
  await server.call("ACL", "LOG", "RESET");

  await server.call("ACL", "SETUSER", "corral", ...addedFor("`corral doctor`"), ...addedFor("Changing"));
  await kit.eviction.diagnose();
  await kit.eviction.sampleMemory("state");
  expect((await kit.eviction.set("state", { maxMemoryBytes: 2 ** 30 })).persisted).toBe(true);
  expect(await refusals([server])).toEqual([]);
});

test("the documented rule has every command that the modules' source names", async () => {
  const commands = new Set((await (await startRedis()).call("COMMAND", "LIST")) as string[]);
  const files = readdirSync(join(ROOT, "src"), { recursive: true }).filter(
    (file) => file.endsWith(".ts") && !file.startsWith("eviction"),
  );
  const named = files
    .flatMap((file) => readFileSync(join(ROOT, "src", file), "utf8").match(/(?<=['"])[A-Z]+(?=['"])/g) ?? [])
    .map((word) => word.toLowerCase())
    // These two are an option of SCAN and an error's name.
    .filter((word) => commands.has(word) && word !== "type" && word !== "readonly");
  expect(named).toContain("zadd");
  expect([...new Set(named)].filter((name) => !RULE.includes(`+${name}`))).toEqual([]);
});

test("doctor checks the commands of the documented rule", () => {
  const documented = RULE.filter((word) => word.startsWith("+"));
  expect(EVERY_COMMAND.map((command) => `+${command}`).sort()).toEqual(documented.sort());
});
