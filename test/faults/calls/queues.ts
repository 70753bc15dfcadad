import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const queue = kit.queue("reports");
  return [
    ["queue.add", "state write", () => queue.add({})],
    ["queue.reserve", "state removal", () => queue.reserve()],
    ["queue.status", "state read", () => queue.status()],
  ];
}

export function http({ get, post }: Clients): Call[] {
  return [
    ["job", "state write", post("queues/reports/jobs", { data: {} })],
    ["reserve", "state removal", post("queues/reports/reserve", {})],
    ["queue", "state read", get("queues/reports")],
  ];
}
