import type { Call, Clients } from "./call.js";

export function http({ api, guest, get, post }: Clients): Call[] {
  return [
    ["health", "nothing", () => guest.get("/healthz")],
    ["metrics", "nothing", () => api.get("/metrics")],
    [
      "make an API key",
      "state write",
      post("api-keys", {
        name: "worker",
        scopes: ["queues:read"],
        expiresAt: new Date(Date.now() + 600_000),
      }),
    ],
    ["list API keys", "state read", get("api-keys")],
    ["revoke an API key", "state removal", () => api.delete("/v1/api-keys/none")],
  ];
}
