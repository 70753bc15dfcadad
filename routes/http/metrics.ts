import { collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { Toolkit } from "../../src/index.js";
import {
  checkMaxQueues,
  type MetricsOptions,
  type MetricsView,
  renderView,
} from "../../src/metrics/render.js";
import type { KeyCaller } from "./callers.js";
import { matches } from "./keys/scopes.js";
import { pageWithin } from "./visible-page.js";

let processMetrics: Registry | undefined;

/** What `/metrics` shows: the toolkit's metrics, and those of the requests and of the process. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly requests = new Histogram({
    name: "corral_http_request_duration_seconds",
    help: "Time to answer, by route pattern and status",
    labelNames: ["route", "status"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2, 10],
    registers: [this.registry],
  });

  constructor(
    private readonly kit: Toolkit,
    private readonly options: MetricsOptions,
  ) {
    checkMaxQueues("metricsMaxQueues", options.maxQueues);
  }

  observe(route: string, status: number, durationMs: number): void {
    this.requests.observe({ route, status }, durationMs / 1_000);
  }

  async render(reader: KeyCaller): Promise<string> {
    if (!processMetrics) {
      // Made at the first scrape, as it starts observers that last as long as the process.
      processMetrics = new Registry();
      collectDefaultMetrics({ register: processMetrics });
    }
    const toolkit = renderView(this.kit, this.options, this.viewOf(reader));
    return (await Promise.all([processMetrics.metrics(), this.registry.metrics(), toolkit])).join("\n");
  }

  /** A key whose scopes name resources sees those alone. Any other, such as a scraper's, sees all. */
  private viewOf({ scopes }: KeyCaller): MetricsView {
    const patternsIn = (area: string) =>
      scopes.isNarrow
        ? ["read", "write", "work"].flatMap((action) => scopes.patternsFor(`${area}:${action}`))
        : ["*"];
    return {
      listQueues: (page) => pageWithin(patternsIn("queues"), page, (each) => this.kit.queues.list(each)),
      showsLimiter: (name) => patternsIn("limiters").some((pattern) => matches(pattern, name)),
    };
  }
}
