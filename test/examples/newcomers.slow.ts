import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import request from "supertest";
import { expect, onTestFinished, test } from "vitest";
import { SESSION_SECRET, startApp } from "../support/app.js";
import { printed, stopChild } from "../support/child.js";
import { tempFolder } from "../support/command.js";
import { ROOT, startNode } from "../support/processes.js";
import { openKit, startRedis } from "../support/stores.js";

const tutorial = readFileSync(`${ROOT}/docs/tutorial.md`, "utf8");
const codeIn = (language: string) =>
  [...tutorial.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))]
    .map(([, code]) => code)
    .join("\n");

async function expectCleanStop(child) {
  if (child.connected) child.disconnect();
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
}

test("the tutorial's blocks make an app, which answers its curl lines as it says", async () => {
  const env = { REDIS_URL: (await startRedis()).url, SESSION_SECRET, PORT: "0" };
  const app = startNode("--input-type=module", ["--eval", codeIn("js")], env);
  const [, port] = await printed(app, /Listening on (\d+)/);
  const script = codeIn("sh").replace("localhost:3000", `localhost:${port}`);
  let { stdout } = await promisify(execFile)("bash", ["-ec", script], { cwd: tempFolder() });
  const promised = [...script.matchAll(/# → (.*)/g)].map(([, text]) => text);
  expect(promised).toHaveLength(6);
  for (const text of promised) {
    expect(stdout).toContain(text);
    stdout = stdout.slice(stdout.indexOf(text) + text.length);
  }
  await expectCleanStop(app);
});

test("the Fastify app signs in, caches, runs a job and limits", async () => {
  const app = startNode("examples/fastify-app.js", [], { REDIS_URL: (await startRedis()).url, PORT: "0" });
  const [url] = await printed(app, /http:\S+/);
  const user = request.agent(url);
  await user.post("/reports").expect(401);
  await user.post("/login").send({ user: "user123" }).expect(204);
  await user.get("/prices").expect(200, { flour: "18.40" });
  await user.put("/prices/flour").send({ price: "19.10" }).expect(204);
  await user.get("/prices").expect(200, { flour: "19.10" });
  await user.post("/reports").expect(200, { report: "Price list for user123" });
  await user.post("/logout-everywhere").expect(200, { ended: 1 });
  await user.post("/reports").expect(401);
  const replies = await Promise.all(Array.from({ length: 100 }, () => request(url).get("/prices")));
  expect(replies.filter(({ status }) => status === 429)).toHaveLength(3);
  await expectCleanStop(app);
});

test.skipIf(spawnSync("python3", ["--version"]).status !== 0)(
  "the Python worker completes and fails jobs with a worker's key",
  async () => {
    const kit = openKit();
    const { api, url } = await startApp({ kit });
    const { body } = await api.post("/v1/api-keys").send({ name: "python", scopes: ["queues:work:reports"] });
    const env = { PATH: process.env.PATH, CORRAL_URL: url, API_KEY: body.key };
    const worker = spawn("python3", ["examples/worker.py"], { cwd: ROOT, env, stdio: "ignore" });
    onTestFinished(() => stopChild(worker));
    const queue = kit.queue("reports", { maxAttempts: 1 });
    const [bad, good] = await queue.addMany([{ data: {} }, { data: { amounts: [1, 2] } }]);
    expect(await queue.getJob(good.id, { waitMs: 30_000 })).toMatchObject({
      result: { total: 3 },
      logs: ["The total is 3"],
      steps: [{ name: "total", result: 3 }],
    });
    expect((await queue.getJob(bad.id)).failures).toMatchObject([
      { message: "KeyError('amounts')", stack: expect.stringContaining("Traceback") },
    ]);
    await expectCleanStop(worker);
  },
);
