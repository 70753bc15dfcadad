import {
  type Attributes,
  type Context,
  context,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";

const TRACEPARENT = /^00-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})$/;

const KINDS = {
  internal: SpanKind.INTERNAL,
  server: SpanKind.SERVER,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};

export interface SpanDetails {
  /** Default `internal`. */
  kind?: keyof typeof KINDS;
  attributes?: Attributes;
}

type Work<Result> = (span: Span) => Promise<Result>;

/** Runs `work` in a child of the active span. A rejection marks the span as failed. */
export function inSpan<Result>(name: string, details: SpanDetails, work: Work<Result>): Promise<Result> {
  return runUnder(context.active(), name, details, work);
}

/**
 * Runs `work` in a span that continues the trace of `traceparent`. Without a valid one it starts a new
 * trace: the active span is that of whoever started the loop, and has nothing to do with this work.
 */
export function inSpanContinuing<Result>(
  traceparent: string | null | undefined,
  name: string,
  details: SpanDetails,
  work: Work<Result>,
): Promise<Result> {
  const [, traceId, spanId, flags] = (traceparent && TRACEPARENT.exec(traceparent)) || [];
  const parent =
    traceId && spanId
      ? trace.setSpanContext(ROOT_CONTEXT, {
          traceId,
          spanId,
          traceFlags: Number(`0x${flags}`),
          isRemote: true,
        })
      : ROOT_CONTEXT;
  return runUnder(parent, name, details, work);
}

/** The active span as a W3C `traceparent`, or undefined if there is none, as without an SDK. */
export function currentTraceparent(): string | undefined {
  const active = trace.getActiveSpan()?.spanContext();
  if (!active || !isSpanContextValid(active)) return undefined;
  return `00-${active.traceId}-${active.spanId}-${active.traceFlags.toString(16).padStart(2, "0")}`;
}

/** For work that fails without a rejection. */
export function markFailed(span: Span, error: unknown): void {
  if (!span.isRecording()) return;
  span.recordException(error instanceof Error ? error : String(error));
  span.setStatus({ code: SpanStatusCode.ERROR });
}

function runUnder<Result>(
  parent: Context,
  name: string,
  { kind = "internal", attributes }: SpanDetails,
  work: Work<Result>,
): Promise<Result> {
  // The tracer is not kept, since an SDK may be registered after this file has loaded.
  const span = trace.getTracer("redis-corral").startSpan(name, { kind: KINDS[kind], attributes }, parent);
  // Only the API's stand-in makes invalid spans. With no SDK, the work then costs no further promise.
  if (!isSpanContextValid(span.spanContext())) return work(span);
  return context.with(trace.setSpan(parent, span), recordOutcome<Result>, undefined, span, work);
}

async function recordOutcome<Result>(span: Span, work: Work<Result>): Promise<Result> {
  try {
    return await work(span);
  } catch (error) {
    markFailed(span, error);
    throw error;
  } finally {
    span.end();
  }
}
