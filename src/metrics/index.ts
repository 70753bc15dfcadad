export { type MetricsOptions, renderMetrics } from "./render.js";

/** The `Content-Type` of what `renderMetrics` gives. */
export const METRICS_CONTENT_TYPE = "text/plain; charset=utf-8; version=0.0.4";
