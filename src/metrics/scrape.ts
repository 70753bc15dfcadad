import { Counter, Gauge, Registry } from "prom-client";

/**
 * The figures of one scrape. A metric shows only once it has a value, so that what a store could not tell
 * is absent, and does not read as zero.
 */
export class Scrape {
  private readonly registry = new Registry();

  /** A name that ends in `_total` is a counter. Values with the same name and labels are summed. */
  add(name: string, help: string, value: number, labels: Record<string, string> = {}): void {
    const Kind = name.endsWith("_total") ? Counter : Gauge;
    const known = this.registry.getSingleMetric(name) as Gauge | undefined;
    const metric =
      known ?? new Kind({ name, help, labelNames: Object.keys(labels), registers: [this.registry] });
    (metric as Gauge).inc(labels, value);
  }

  async text(): Promise<string> {
    return this.registry.metrics();
  }
}
