import { setTimeout as pause } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { printed, stopChild } from "../support/child.js";
import { startNode } from "../support/processes.js";
import { newPrefix, openKit, stores } from "../support/stores.js";
import { missed, never, options } from "./support.js";

async function startReader(prefix: string) {
  const settings = { redis: stores.cacheRedis, prefix, timeoutMs: 10_000 };
  const child = startNode("test/cache/reader.js", [JSON.stringify(settings)]);
  const messages = [];
  child.on("message", (message) => messages.push(message));
  await printed(child, /ready/);
  return { child, messages, said: (name: string) => messages.flatMap((message) => message[name] ?? []) };
}

test("500 reads over 4 processes cost one load when cold, and one more across expiry", async () => {
  const prefix = newPrefix();
  const readers = await Promise.all(Array.from({ length: 4 }, () => startReader(prefix)));
  const all = (name: string) => readers.flatMap(({ said }) => said(name));
  const brief = { ttlMs: 2_000, leaseMs: 60_000 };
  for (const page of ["cold", "expired"]) {
    if (page === "expired") await pause(brief.ttlMs);
    for (const { child, messages } of readers) {
      messages.length = 0;
      child.send({ count: 125, options: brief });
    }
    await expect.poll(() => [all("isWaiting").length, all("isLoading").length]).toEqual([4, 1]);
    readers.find(({ said }) => said("isLoading").length > 0).child.stdin.write(page);
    await expect.poll(() => all("values")).toEqual(Array(500).fill(page));
    expect(all("isLoading")).toHaveLength(1);
  }
});

test("when the loading process is killed, one of 20 waiters takes over", async () => {
  const prefix = newPrefix();
  const { child, said } = await startReader(prefix);
  child.send({ count: 1, options: { ...options, leaseMs: 1_500 } });
  await expect.poll(() => said("isLoading")).toHaveLength(1);

  const kits = [openKit({ prefix }), openKit({ prefix })];
  const loader = vi.fn(() => "taken over");
  const reads = Array.from({ length: 20 }, (_, n) => kits[n % 2].cache.getOrLoad("flour", loader, options));
  await Promise.all(kits.map((kit) => missed(kit, 10)));
  expect(loader).not.toHaveBeenCalled();
  await stopChild(child);
  expect(await Promise.all(reads)).toEqual(Array(20).fill("taken over"));
  expect(loader).toHaveBeenCalledTimes(1);
  expect(await kits[0].cache.getOrLoad("flour", never, options)).toBe("taken over");
});
