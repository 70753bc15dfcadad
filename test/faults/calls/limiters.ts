import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export const LIMITS = [{ limit: 1_000_000, windowMs: 60_000 }];

export function library(kit: Toolkit): Call[] {
  const limiter = (onOutage) => kit.limiter(`local-${onOutage}`, { limits: LIMITS, onOutage });
  return [
    ["limiter that allows", "nothing", () => limiter("allow").consume("ann")],
    ["limiter that counts locally", "nothing", () => limiter("local").consume("ann")],
    ["limiter that refuses", "state write", () => limiter("refuse").consume("ann")],
  ];
}

export function http({ post }: Clients): Call[] {
  return [
    ["limiter that allows", "a limiter's definition", post("limiters/allow/consume", { subject: "ann" })],
    ["limiter that refuses", "state write", post("limiters/refuse/consume", { subject: "ann" })],
  ];
}
