import { randomUUID } from "node:crypto";
import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

const UNKNOWN_LEASE = Buffer.from("179855340000000000001web:1:abc.1").toString("base64url");

export function library(kit: Toolkit): Call[] {
  const takeTurns = () => {
    const lock = kit.lock(randomUUID());
    return Promise.all([lock.run(() => 1), lock.run(() => 2)]);
  };
  return [
    ["lock.run, with a waiter", "state write", takeTurns],
    ["lock.tryAcquire", "state write", () => kit.lock(randomUUID()).tryAcquire()],
    ["locks.list", "state read", () => kit.locks.list({ limit: 5 })],
  ];
}

export function http({ post, get }: Clients): Call[] {
  return [
    ["lock acquire", "state write", () => post(`locks/${randomUUID()}/acquire`, {})()],
    ["lock release", "state removal", post("locks/report/release", { lease: UNKNOWN_LEASE })],
    ["lock status", "state read", get("locks/report")],
  ];
}
