import type { IncomingMessage, ServerResponse } from "node:http";
import { SpanStatusCode, trace } from "@opentelemetry/api";
import { inSpanContinuing } from "../../src/support/tracing.js";
import { headerOf } from "./request.js";
import { fullPath } from "./route.js";
import type { Endpoint } from "./router.js";

/** Serves a request in a span that continues its `traceparent`, so that the jobs it adds join that trace. */
export function traced(
  { name, route }: Endpoint,
  req: IncomingMessage,
  res: ServerResponse,
  serve: () => Promise<void>,
): Promise<void> {
  // Probes would drown the traces. An active span is that of the app's own HTTP instrumentation.
  if (route.unversioned || trace.getActiveSpan()) return serve();
  return inSpanContinuing(headerOf(req, "traceparent"), name, { kind: "server" }, (span) => {
    if (!span.isRecording()) return serve();
    span.setAttributes({ "http.request.method": req.method, "http.route": fullPath(route) });
    return serve().then(() => {
      span.setAttribute("http.response.status_code", res.statusCode);
      if (res.statusCode >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
    });
  });
}
