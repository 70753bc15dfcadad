import { expect } from "vitest";
import type { Lock, ToolkitOptions } from "../../src/index.js";
import { startProxy } from "../support/fault-proxy.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";

/** Too long for a renewal or a lapse to help a test along. */
export const patient = { leaseMs: 600_000, waitMs: 600_000 };

export function waiting(lock: Lock, count: number) {
  return expect.poll(async () => (await lock.status()).waiterCount, { interval: 5 }).toBe(count);
}

export function aborted(signal: AbortSignal) {
  return new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.reason)));
}

/** A server of the test's own, with one instance behind a proxy and one that is connected directly. */
export async function startAlone(settings: Partial<ToolkitOptions> = {}) {
  const server = await startRedis();
  const proxy = await startProxy(server.url);
  const shared = { prefix: newPrefix(), timeoutMs: 10_000, onError: () => undefined };
  const kit = openKit({ ...shared, redis: proxy.url, ...settings });
  const direct = openKit({ ...shared, redis: server.url });
  await Promise.all([kit.health(), direct.health()]);
  return { server, proxy, kit, direct, prefix: shared.prefix };
}
