import { expect, test } from "vitest";
import { RetryLaterError } from "../../src/index.js";
import { exampleIn, runExample } from "../support/docs.js";
import { openKit } from "../support/stores.js";
import { untilCounts } from "./helpers.js";

const run = (page: string, texts: string[], names: object) =>
  runExample(texts.map((text) => exampleIn(`docs/${page}.md`, text)).join("\n"), { ...names });

test("the examples of adding jobs and schedules run", async () => {
  const kit = openKit();
  const reports = kit.queue("reports");
  await run("queue", ["mail.addMany", "findJob", "schedules.set"], { kit, reports });
  await untilCounts(kit.queue("mail"), { waiting: 2, delayed: 1 });
  await untilCounts(kit.queue("search"), { waiting: 1 });
  expect((await reports.schedules.list()).items).toHaveLength(2);
});

test("the examples of groups run", async () => {
  const kit = openKit();
  const send = async () => new Response(null, { status: 429 });
  await run("queue-groups", ["groups.list", "Retry-After"], { kit, send, RetryLaterError });
  await expect
    .poll(async () => (await kit.queue("webhooks").groups.get("tenant-7")).heldUntil)
    .not.toBeNull();
});

test("the examples of steps and flows run", async () => {
  const kit = openKit();
  const sent = [];
  const names = { kit, payments: { charge: () => "ch_1" }, mailer: { send: (...args) => sent.push(args) } };
  await run("flows", ["job.sleep", "kit.flows.add"], names);
  expect((await kit.queue("invoices").listJobs({ state: "completed" })).items[0].result).toEqual([3, 7]);
  const signups = kit.queue("signups");
  await signups.waitForResult((await signups.add({ userId: 7, coolOffMs: 1 })).id);
  expect(sent).toEqual([[7, "ch_1"]]);
});

test("the examples of operating run", async () => {
  const kit = openKit();
  const types = [];
  await run("queue-operating", ["cancelJob", "keepEvents"], {
    kit,
    console: { log: (_, type) => types.push(type) },
  });
  await expect.poll(() => types).toEqual(["added"]);
});
