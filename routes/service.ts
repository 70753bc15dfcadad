import { z } from "zod";
import { Media, Reply, route } from "./http/route.js";

const StoreState = z.enum(["up", "down"]);

const Readiness = z
  .object({
    status: z.enum(["ok", "degraded", "unavailable", "stopping"]),
    stores: z.object({ state: StoreState, cache: StoreState, database: StoreState.optional() }),
  })
  .meta({
    id: "Readiness",
    example: { status: "degraded", stores: { state: "up", cache: "down", database: "up" } },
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
    summary: "Whether the service can serve, and which stores are away",
    description: "503 while stopping, or when every store is away.",
    replies: { 200: Readiness, 503: Readiness },
    handle: async ({ kit, shop, isLeaving, res }) => {
      const [redis, database] = await Promise.all([kit.health(), shop?.health()]);
      const stores = database ? { ...redis, database } : redis;
      const states = Object.values(stores);
      if (!isLeaving() && states.includes("up")) {
        return { status: states.includes("down") ? ("degraded" as const) : ("ok" as const), stores };
      }
      res.setHeader("Retry-After", "1");
      return new Reply(503, {
        status: isLeaving() ? ("stopping" as const) : ("unavailable" as const),
        stores,
      });
    },
  }),
  route({
    id: "getMetrics",
    method: "get",
    path: "/metrics",
    unversioned: true,
    summary: "This instance's metrics, for Prometheus",
    replies: { 200: new Media("text/plain", 'corral_store_up{store="state"} 1\n') },
    handle: async ({ metrics, res }) => {
      const text = await metrics.render();
      res.setHeader("Content-Type", "text/plain; charset=utf-8; version=0.0.4").end(text);
    },
  }),
];
