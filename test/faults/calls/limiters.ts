import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export const LIMITS = [{ limit: 1_000_000, windowMs: 60_000 }];

export function library(kit: Toolkit): Call[] {
  const limiter = (onOutage) => kit.limiter(`local-${onOutage}`, { limits: LIMITS, onOutage });
  const logins = kit.limiter("logins", { limits: LIMITS, blockMs: 0 });
  return [
    ["limiter that allows", "nothing", () => limiter("allow").consume("ann")],
    ["limiter that counts locally", "nothing", () => limiter("local").consume("ann")],
    ["limiter that refuses", "state write", () => limiter("refuse").consume("ann")],
    ["wait that allows", "nothing", () => limiter("allow").wait("ann")],
    ["wait that refuses", "state write", () => limiter("refuse").wait("ann")],
    ["attempt that counts locally", "nothing", () => limiter("local").attempt("ann")],
    ["attempt that refuses", "state write", () => limiter("refuse").attempt("ann")],
    ["a failed attempt", "state write", () => logins.finishAttempt("ann", "gone", { succeeded: false })],
    ["a successful attempt", "state removal", () => logins.finishAttempt("ann", "gone", { succeeded: true })],
    ["limiter.peek", "state read", () => logins.peek("ann")],
    ["limiter.refund", "state removal", () => logins.refund("ann")],
    ["limiter.block", "state write", () => logins.block("bob", 60_000)],
    ["limiter.unblock", "state removal", () => logins.unblock("bob")],
    ["limiter.resetAll", "state read", () => kit.limiter("unused", { limits: LIMITS }).resetAll()],
    ["limiters.reset", "state removal", () => kit.limiters.reset("logins", "bob")],
    ["limiters.listAll", "state read", () => kit.limiters.listAll()],
  ];
}

export function http({ api, post, get }: Clients): Call[] {
  return [
    ["limiter that allows", "a limiter's definition", post("limiters/allow/consume", { subject: "ann" })],
    ["limiter that refuses", "state write", post("limiters/refuse/consume", { subject: "ann" })],
    ["wait for a limiter", "state write", post("limiters/refuse/wait", { subject: "ann" })],
    ["attempt", "state write", post("limiters/refuse/attempts", { subject: "ann" })],
    ["unblock", "state removal", () => api.delete("/v1/limiters/refuse/subjects/bob/block")],
    ["limiters with those in code", "state read", get("limiters?include=code")],
    ["the service's own limiter", "state read", get("limiters/corral:service/subjects/ann")],
  ];
}
