import type { Call, Clients } from "./call.js";

export function http({ api, guest }: Clients): Call[] {
  return [
    ["health", "nothing", () => guest.get("/healthz")],
    ["metrics", "nothing", () => api.get("/metrics")],
  ];
}
