import { SpanKind } from "@opentelemetry/api";
import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { recordSpans } from "../tracing/sdk.js";

const [TRACE, PARENT] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];

test("a request's span continues its traceparent, and a malformed one starts a new trace", async () => {
  const spans = recordSpans();
  const { api } = await startApp();
  await api.get("/v1/queues/mail").set("traceparent", `00-${TRACE}-${PARENT}-01`).expect(200);
  await api.get("/v1/queues/mail").set("traceparent", "00-nonsense").expect(200);
  await api.get("/healthz").expect(200);
  const [continued, fresh] = spans("GET /v1/queues/{name}");
  expect(continued).toMatchObject({
    kind: SpanKind.SERVER,
    parentSpanContext: { traceId: TRACE, spanId: PARENT },
    attributes: { "http.route": "/v1/queues/{name}", "http.response.status_code": 200 },
  });
  expect(fresh.parentSpanContext).toBeUndefined();
  expect(spans("GET /healthz")).toEqual([]);
});
