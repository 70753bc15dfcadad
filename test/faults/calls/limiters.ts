import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export const LIMITS = [{ limit: 1_000_000, windowMs: 60_000 }];

export function library(kit: Toolkit): Call[] {
  const limiter = (onOutage) => kit.limiter(`local-${onOutage}`, { limits: LIMITS, onOutage });
  return [
    ["limiter that allows", "nothing", () => limiter("allow").consume("ann")],
    ["limiter that counts locally", "nothing", () => limiter("local").consume("ann")],
    ["limiter that refuses", "state write", () => limiter("refuse").consume("ann")],
    ["wait that allows", "nothing", () => limiter("allow").wait("ann")],
    ["wait that refuses", "state write", () => limiter("refuse").wait("ann")],
    ["attempt that counts locally", "nothing", () => limiter("local").attempt("ann")],
    ["attempt that refuses", "state write", () => limiter("refuse").attempt("ann")],
    ["limiters.listAll", "state read", () => kit.limiters.listAll()],
  ];
}

export function http({ post, get }: Clients): Call[] {
  return [
    ["limiter that allows", "a limiter's definition", post("limiters/allow/consume", { subject: "ann" })],
    ["limiter that refuses", "state write", post("limiters/refuse/consume", { subject: "ann" })],
    ["wait for a limiter", "state write", post("limiters/refuse/wait", { subject: "ann" })],
    ["attempt", "state write", post("limiters/refuse/attempts", { subject: "ann" })],
    ["the service's own limiter", "state read", get("limiters/corral:service/subjects/ann")],
  ];
}
