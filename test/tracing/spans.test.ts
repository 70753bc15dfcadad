import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { expect, test } from "vitest";
import { currentTraceparent, inSpan, inSpanContinuing } from "../../src/support/tracing.js";
import { recordSpans } from "./sdk.js";

const traceparent = async () => currentTraceparent();

test("without an SDK the work runs, and there is no traceparent", async () => {
  expect(await inSpan("add", {}, async () => [7, currentTraceparent()])).toEqual([7, undefined]);
});

test("a span continues the trace of a traceparent, and records a failure", async () => {
  const spans = recordSpans();
  const parent = await inSpan("add", { kind: "producer" }, traceparent);
  const fail = () => Promise.reject(new Error("no paper"));
  await expect(inSpanContinuing(parent, "run", { kind: "consumer" }, fail)).rejects.toThrow("no paper");

  const { traceId, spanId } = spans("add")[0].spanContext();
  expect(parent).toBe(`00-${traceId}-${spanId}-01`);
  expect(spans("run")).toMatchObject([
    {
      kind: SpanKind.CONSUMER,
      parentSpanContext: { traceId, spanId },
      status: { code: SpanStatusCode.ERROR },
    },
  ]);
});

test.each([undefined, "nonsense"])("the traceparent %s starts a new trace", async (parent) => {
  const spans = recordSpans();
  await inSpan("start", {}, () => inSpanContinuing(parent, "run", {}, traceparent));
  expect(spans("run")[0].parentSpanContext).toBeUndefined();
});
