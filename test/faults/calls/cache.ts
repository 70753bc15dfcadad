import { randomUUID } from "node:crypto";
import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const { cache } = kit;
  return [
    ["cache.getOrLoad", "nothing", () => cache.getOrLoad(randomUUID(), async () => 1, { ttlMs: 60_000 })],
    ["cache.peek", "nothing", () => cache.peek("page")],
    ["cache.invalidate", "cache removal", () => cache.invalidate("page")],
    ["cache.invalidateTag", "cache removal", () => cache.invalidateTag("pages")],
  ];
}

export function http({ api }: Clients): Call[] {
  return [
    ["cache acquire", "cache write", () => api.post(`/v1/cache/entries/${randomUUID()}/acquire`).send({})],
    ["cache invalidate", "cache removal", () => api.delete("/v1/cache/entries/page")],
  ];
}
