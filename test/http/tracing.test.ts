import { SpanKind } from "@opentelemetry/api";
import { expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { startShop } from "../support/shop.js";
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

test("a job, a flow's child and an order's job continue the request's trace, in Node and over HTTP", async () => {
  const spans = recordSpans();
  const { api, kit } = await startShop();
  const post = (path: string, body: object) =>
    api.post(path).set("traceparent", `00-${TRACE}-${PARENT}-01`).send(body).expect(201);
  await api.put("/v1/products/FL-1").send({ name: "Flour", price: "1" }).expect(201);
  await post("/v1/queues/mail/jobs", { data: 1 });
  await post("/v1/flows", { queue: "report", children: [{ queue: "part" }] });
  await post("/v1/orders", { userId: "ann", items: [{ sku: "FL-1", quantity: 1 }] });

  for (const queue of ["part", "fulfilment"]) {
    const { body } = await api.post(`/v1/queues/${queue}/reserve`).send({ waitMs: 10_000 }).expect(200);
    expect(body.items[0].traceparent).toMatch(`00-${TRACE}-`);
  }
  kit.queue("mail").work(async () => undefined);
  await expect.poll(() => spans("process mail")).toHaveLength(1);
  const [added] = spans("POST /v1/queues/{name}/jobs");
  expect(spans("process mail")[0]).toMatchObject({
    kind: SpanKind.CONSUMER,
    parentSpanContext: { traceId: TRACE, spanId: added.spanContext().spanId },
  });
});
