import { AsyncLocalStorage } from "node:async_hooks";
import { SpanStatusCode, trace } from "@opentelemetry/api";
import { expect, onTestFinished, test, vi } from "vitest";
import { gate } from "../support/gate.js";
import { openKit } from "../support/stores.js";
import { recordSpans } from "../tracing/sdk.js";
import { missed, never, options, startAlone } from "./support.js";

test("a load has a span under its reader's, and a hit has none", async () => {
  const spans = recordSpans();
  const { cache } = openKit();
  const activeId = () => trace.getActiveSpan().spanContext().spanId;
  const [requestId, loadId] = await trace
    .getTracer("app")
    .startActiveSpan("request", async () => [activeId(), await cache.getOrLoad("k", activeId, options)]);
  await cache.getOrLoad("k", never, options);
  await cache.getOrLoadMany(["k", "a", "b"], never, options).catch(() => undefined);
  expect(spans("cache load")).toMatchObject([
    { attributes: { "corral.cache.key": "k" }, parentSpanContext: { spanId: requestId } },
    { attributes: { "corral.cache.key_count": 2 }, status: { code: SpanStatusCode.ERROR } },
  ]);
  expect(spans("cache load")[0].spanContext().spanId).toBe(loadId);
});

test("a loader runs in the async context of its own read, also after waiting for another's", async () => {
  const kit = openKit();
  const user = new AsyncLocalStorage<string>();
  const slow = gate<string>();
  const first = user.run("ann", () => kit.cache.getOrLoadMany(["a", "b"], () => slow.wait(), options));
  await slow.entered;
  await kit.cache.invalidate(["a", "b"]);
  const one = user.run("bo", () => kit.cache.getOrLoad("a", () => user.getStore(), options));
  const many = user.run("cy", () => kit.cache.getOrLoadMany(["b"], () => [user.getStore()], options));
  await missed(kit, 4);
  slow.open(["old", "old"]);
  expect(await Promise.all([first, one, many])).toEqual([["old", "old"], "bo", ["cy"]]);
});

test("settings, warm and the remote calls name an option that they do not know, and go on", async () => {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => spy.mockRestore());
  const { cache } = openKit({ cache: { maxLoad: 1 } });
  await cache.warm([], { parallel: 2 });
  const { lease } = await cache.remote.acquire("k", { tag: "flour" });
  await cache.remote.put("k", 1, { lease, ttlMs: 1_000, jitter: 1 });
  const named = spy.mock.calls.map(([message]) => /"(\w+)"/.exec(String(message))?.[1]);
  expect(named).toEqual(["maxLoad", "parallel", "tag", "jitter"]);
});

test("large values that are asked for in one tick do not share a script", async () => {
  const { server, kit, direct } = await startAlone();
  const keys = ["a", "b", "c", "d"];
  await kit.cache.getOrLoadMany(keys, () => keys.map((key) => key.repeat(600_000)), options);
  await server.call("CONFIG", "RESETSTAT");
  const values = await direct.cache.getOrLoadMany(keys, never, options);
  expect(values.map((value) => value.at(599_999))).toEqual(keys);
  const info = String(await server.call("INFO", "commandstats"));
  const calls = [...info.matchAll(/cmdstat_eval\w*:calls=(\d+)/g)].map(([, count]) => Number(count));
  expect(calls.reduce((sum, count) => sum + count)).toBeGreaterThan(keys.length);
});
