import { context, propagation, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { onTestFinished } from "vitest";

/** Registers a real SDK until the test ends. The function that it gives lists the finished spans of a name. */
export function recordSpans() {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => {
    for (const api of [trace, context, propagation]) api.disable();
  });
  return (name: string) => exporter.getFinishedSpans().filter((span) => span.name === name);
}
