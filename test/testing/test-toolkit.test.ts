import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startTestToolkit } from "../../src/testing/index.js";
import { printed, stopChild } from "../support/child.js";
import { finished, startNode } from "../support/processes.js";
import { openKit } from "../support/stores.js";

const socketOf = (url: string) => decodeURIComponent(url.replace("redis+unix://", ""));
const START = `const { startTestToolkit } = await import("redis-corral/testing");
  const kit = await startTestToolkit();`;
const run = (code: string, env = {}) => startNode("--input-type=module", ["-e", code], env);

test("each toolkit has a server of its own, which others reach by its url, and which close() ends", async () => {
  const [one, two] = await Promise.all([
    startTestToolkit({ prefix: "app" }),
    startTestToolkit({ prefix: "app" }),
  ]);
  onTestFinished(() => two.close());
  await one.leaderboard("season").submit("ann", 5);
  expect(await two.leaderboard("season").get("ann")).toBeNull();
  const other = openKit({ redis: one.url, prefix: "app", timeoutMs: 10_000 });
  expect((await other.leaderboard("season").get("ann")).score).toBe(5);

  await one.close();
  await one.close();
  expect(await other.health()).toEqual({ state: "down", cache: "down" });
  expect(existsSync(socketOf(one.url))).toBe(false);
});

test("the server ends with a process that is killed, and leaves no file", async () => {
  const child = run(`${START} console.log(kit.url)`);
  const [url] = await printed(child, /redis\S+sock/);
  expect(existsSync(socketOf(url))).toBe(true);
  await stopChild(child, "SIGKILL");
  await expect.poll(() => existsSync(socketOf(url))).toBe(false);
});

test("a process exits after close(), and after an option that was refused", async () => {
  const code = `${START} await kit.close();
    await startTestToolkit({ prefix: "two words" }).catch(({ code }) => console.log(code));`;
  expect(await finished(run(code, { LANG: "xx_XX.UTF-8" }))).toEqual({
    status: 0,
    stdout: "INVALID_SETTING\n",
    stderr: "",
  });
});

test("a server of the caller's own is refused", async () => {
  await expect(startTestToolkit({ redis: "redis://elsewhere" } as never)).rejects.toThrow(
    /^INVALID_INPUT: redis /,
  );
});
