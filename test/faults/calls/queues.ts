import { randomUUID } from "node:crypto";
import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

const FLOW = { queue: "reports", children: [{ queue: "exports" }] };

/** Within the documented ACL rule, and in one Cluster slot. */
const BULLMQ_PREFIX = "corral:{bull}";

/** A paused queue with one failed job, as BullMQ stores it. */
function writeBullMQQueue({ connections: { state } }: Toolkit) {
  const root = `${BULLMQ_PREFIX}:legacy`;
  return Promise.allSettled([
    state.command("HSET", `${root}:meta`, "paused", 1),
    state.command("HSET", `${root}:1`, "name", "report", "data", "{}", "timestamp", 1),
    state.command("ZADD", `${root}:failed`, 1, 1),
  ]);
}

export function library(kit: Toolkit): Call[] {
  const queue = kit.queue("reports");
  let written: Promise<unknown> | undefined;
  const importQueue = async () => {
    written ??= writeBullMQQueue(kit);
    await written;
    return kit.queues.importFromBullMQ("legacy", { prefix: BULLMQ_PREFIX });
  };
  return [
    ["queue.add", "state write", () => queue.add({})],
    ["queue.reserve", "state removal", () => queue.reserve()],
    ["queue.status", "state read", () => queue.status()],
    [
      "queue.add with ties",
      "state write",
      () => queue.add({}, { key: randomUUID(), group: "a", debounceMs: 1 }),
    ],
    ["queue.findJob", "state read", () => queue.findJob("k")],
    ["queue.removeJobs", "state removal", () => queue.removeJobs({ state: "dead" })],
    ["queue.retryJobs", "state write", () => queue.retryJobs()],
    ["queue.groups.configure", "state removal", () => queue.groups.configure("a", { concurrency: 2 })],
    ["queue.groups.list", "state read", () => queue.groups.list()],
    ["queues.importFromBullMQ", "state write", importQueue],
    ["flows.add", "state write", () => kit.flows.add(FLOW)],
    ["flows.get", "state read", () => kit.flows.get("reports", "1")],
  ];
}

export function http({ get, post }: Clients): Call[] {
  // No route writes a BullMQ queue, so finding none is this call's success.
  const importNothing = () =>
    post("queues/absent/import-bullmq", { prefix: BULLMQ_PREFIX })().then((reply) =>
      reply.status === 404 ? { status: 200 } : reply,
    );
  return [
    ["import from BullMQ", "state read", importNothing],
    ["job", "state write", post("queues/reports/jobs", { data: {} })],
    ["reserve", "state removal", post("queues/reports/reserve", {})],
    ["queue", "state read", get("queues/reports")],
    ["groups", "state read", get("queues/reports/groups")],
    ["job removal", "state removal", post("queues/reports/remove-jobs", { state: "dead" })],
    ["flow", "state write", post("flows", FLOW)],
  ];
}
