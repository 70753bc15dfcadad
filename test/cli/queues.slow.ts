import { expect, test } from "vitest";
import { corral } from "../support/command.js";
import { newPrefix, openKit, stores } from "../support/stores.js";

async function withDeadJobs(...names: string[]) {
  const prefix = newPrefix();
  const kit = openKit({ prefix });
  const mail = kit.queue("mail");
  const jobs = await mail.addMany(names.map((name) => ({ name, data: { to: "ann" }, maxAttempts: 1 })));
  for (const { id, token } of await mail.reserve({ count: names.length }))
    await mail.fail(id, token, "The printer\u001b[2J is offline");
  const queues = (...args: string[]) =>
    corral(["queues", ...args], { REDIS_URL: stores.redis, KEY_PREFIX: prefix, REDIS_TIMEOUT_MS: "10000" });
  return { kit, mail, jobs, queues };
}

test("corral queues lists queues, and shows their dead jobs as plain text", async () => {
  const { jobs, queues } = await withDeadJobs("welcome");
  expect((await queues("list")).stdout).toMatch(/^mail +0 +0 +0 +0 +1 +-$/m);
  const { stdout } = await queues("show", "mail");
  expect(stdout).toMatch(new RegExp(`${jobs[0].id} .* welcome +The printer�\\[2J is offline`));
  expect(JSON.parse((await queues("show", "mail", jobs[0].id, "--json")).stdout).data).toEqual({ to: "ann" });
});

test("it shows a queue's groups, the one with the most waiting jobs first", async () => {
  const { mail, queues } = await withDeadJobs("welcome");
  await mail.configure({ groupConcurrency: 1 });
  await mail.groups.configure("zeta", { paused: true, concurrency: 5 });
  await mail.addMany(["acme", "zeta", "zeta"].map((group) => ({ data: 1, group })));
  expect((await queues("show", "mail")).stdout).toMatch(/^zeta \(paused\) +2 +0 +0 +5\nacme +1 +0 +0 +1$/m);
});

test("it retries one job, those of a name, or all", async () => {
  const { mail, jobs, queues } = await withDeadJobs("welcome", "digest", "receipt", "receipt");
  expect(await queues("retry", "mail", jobs[0].id, "--name", "digest")).toMatchObject({ status: 1 });
  expect((await queues("retry", "mail", jobs[0].id)).stdout).toBe("Retried 1 job.\n");
  expect((await queues("retry", "mail", "--name", "digest")).stdout).toBe("Retried 1 job.\n");
  expect((await queues("retry", "mail")).stdout).toBe("Retried 2 jobs.\n");
  expect((await mail.status()).counts).toMatchObject({ waiting: 4, dead: 0 });
});

test("it pauses and resumes a queue, and refuses a mistyped name", async () => {
  const { kit, mail, queues } = await withDeadJobs("welcome");
  await queues("pause", "mail");
  expect((await mail.status()).paused).toBe(true);
  await queues("resume", "mail");
  expect((await mail.status()).paused).toBe(false);
  expect(await queues("pause", "mial")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no such queue"),
  });
  expect((await kit.queue("mial").status()).exists).toBe(false);
});
