import { z } from "zod";
import { METRICS_CONTENT_TYPE } from "../src/metrics/index.js";
import type { KeyCaller } from "./http/callers.js";
import { Media, Reply, route } from "./http/route.js";

const StoreState = z.enum(["up", "down"]);
const Condition = z.enum(["ok", "full", "read-only", "away", "misconfigured"]);

const Readiness = z
  .object({
    status: z.enum(["ok", "degraded", "unavailable", "stopping"]),
    stores: z.object({ state: StoreState, cache: StoreState, database: StoreState.optional() }),
    conditions: z.object({ state: Condition, cache: Condition }).meta({
      description:
        "Each Redis server's state in more detail. One that is `full` or `read-only` is still `up`",
    }),
  })
  .meta({
    id: "Readiness",
    example: {
      status: "degraded",
      stores: { state: "up", cache: "down", database: "up" },
      conditions: { state: "ok", cache: "away" },
    },
  });

const open = { method: "get", unversioned: true, access: "public" } as const;

export const serviceRoutes = [
  route({
    ...open,
    id: "getHealth",
    path: "/healthz",
    summary: "Whether the process is alive",
    replies: { 200: z.object({ status: z.literal("ok") }).meta({ example: { status: "ok" } }) },
    handle: async () => ({ status: "ok" as const }),
  }),
  route({
    ...open,
    id: "getReadiness",
    path: "/readyz",
    summary: "Whether the service can serve, and which stores are away, full or read-only",
    description: "503 while stopping, or when every store is away.",
    replies: { 200: Readiness, 503: Readiness },
    handle: async ({ kit, shop, isLeaving, res }) => {
      const [{ state, cache }, database] = await Promise.all([kit.healthDetails(), shop?.health()]);
      const stores = { state: state.status, cache: cache.status, ...(database && { database }) };
      const conditions = { state: state.condition, cache: cache.condition };
      if (!isLeaving() && Object.values(stores).includes("up")) {
        const isWell = state.condition === "ok" && cache.condition === "ok" && database !== "down";
        return { status: isWell ? ("ok" as const) : ("degraded" as const), stores, conditions };
      }
      res.setHeader("Retry-After", "1");
      const status = isLeaving() ? ("stopping" as const) : ("unavailable" as const);
      return new Reply(503, { status, stores, conditions });
    },
  }),
  route({
    id: "getMetrics",
    method: "get",
    path: "/metrics",
    unversioned: true,
    summary: "This instance's metrics, for Prometheus",
    replies: { 200: new Media("text/plain", 'corral_store_up{store="state"} 1\n') },
    handle: async ({ metrics, caller, res }) => {
      const text = await metrics.render(caller as KeyCaller);
      res.setHeader("Content-Type", METRICS_CONTENT_TYPE).end(text);
    },
  }),
];
