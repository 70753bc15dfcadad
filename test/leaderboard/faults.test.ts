import { expect, test } from "vitest";
import { startProxy } from "../support/fault-proxy.js";
import { openKit, startRedis } from "../support/stores.js";

async function startAlone() {
  const server = await startRedis();
  const proxy = await startProxy(server.url);
  const kit = openKit({ redis: proxy.url, timeoutMs: 10_000 });
  const board = kit.leaderboard("sales", { mode: "add" });
  await board.submit("flour", 1);
  const whenUp = () => expect.poll(() => kit.health()).toMatchObject({ state: "up" });
  return { server, proxy, kit, board, whenUp };
}

test("an add whose reply was lost counts once when it is retried with its key", async () => {
  const { proxy, board, whenUp } = await startAlone();
  const add = () => board.submit("flour", 100, { idempotencyKey: "order-1" });
  void proxy.swallowReply();
  await expect(add()).rejects.toMatchObject({ code: "REDIS_NO_REPLY" });
  await whenUp();
  expect((await add()).score).toBe(101);
});

test("each add counts once after the scripts are flushed, and after Redis is emptied", async () => {
  const { server, kit, board } = await startAlone();
  await server.call("SCRIPT", "FLUSH");
  expect((await board.submit("flour", 1)).score).toBe(2);
  await server.call("FLUSHALL");
  expect(await board.top()).toEqual([]);
  expect((await board.submit("flour", 1)).score).toBe(1);
  expect((await kit.leaderboards.list()).items).toMatchObject([{ name: "sales", mode: "add" }]);
});

test("a full server refuses scores, and still reads, removes and deletes", async () => {
  const { server, kit, board } = await startAlone();
  await server.call("CONFIG", "SET", "maxmemory", 1);
  await expect(board.submit("flour", 1)).rejects.toMatchObject({ code: "REDIS_FULL" });
  expect(await board.top()).toMatchObject([{ score: 1 }]);
  expect(await board.remove("flour")).toBe(true);
  await kit.leaderboards.delete("sales");
  expect(await server.call("DBSIZE")).toBe(0);
});

test("calls are refused while Redis is away, and work again when it is back", async () => {
  const { proxy, kit, board, whenUp } = await startAlone();
  proxy.cut();
  await expect.poll(() => kit.connections.state.isUp).toBe(false);
  await expect(board.submit("flour", 1)).rejects.toMatchObject({ code: "REDIS_UNAVAILABLE" });
  await expect(board.top()).rejects.toMatchObject({ code: "REDIS_UNAVAILABLE" });
  proxy.heal();
  await whenUp();
  expect((await board.submit("flour", 1)).score).toBe(2);
});

test("the scores of one tick are one script call, and a delete frees them off Redis's main thread", async () => {
  const { server, kit, board } = await startAlone();
  await server.call("CONFIG", "RESETSTAT");
  await Promise.all(Array.from({ length: 192 }, (_, index) => board.submit(`m${index}`, index)));
  // Each batch takes its stamps with one HINCRBY.
  expect(await server.call("INFO", "commandstats")).toContain("cmdstat_hincrby:calls=3,");
  await kit.leaderboards.delete("sales");
  await expect.poll(() => server.call("INFO", "memory")).toMatch(/lazyfreed_objects:[1-9]/);
});
