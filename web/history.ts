import { keptMap } from "./kept-map.js";

export const KEPT_MINUTES = 10;
/** With a sample every 2 seconds, this many series stay well within the 5 MB that a tab may store. */
const MAX_SERIES = 120;

export interface Sample<Data> {
  /** In seconds since 1970, as uPlot wants it. */
  at: number;
  data: Data;
}

const series = keptMap<Sample<unknown>[]>("charts", MAX_SERIES);

export function samplesOf<Data>(name: string): Sample<Data>[] {
  return (series.get(name) ?? []) as Sample<Data>[];
}

/** Adds a sample to a chart's series, unless it has just had one. */
export function record<Data>(name: string, data: Data): void {
  const at = Date.now() / 1_000;
  const kept = samplesOf(name).filter((sample) => at - sample.at < KEPT_MINUTES * 60);
  if (at - (kept.at(-1)?.at ?? 0) >= 1.5) series.set(name, [...kept, { at, data }]);
}
