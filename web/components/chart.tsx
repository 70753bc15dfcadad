import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import type { Sample } from "../history.js";
import { LIVE_MS } from "../hooks/use-load.js";

const HEIGHT = 190;
const MIN_SECONDS = 60;
/** Samples further apart than this are not joined: the tab was hidden, or the service away. */
const GAP_SECONDS = (LIVE_MS / 1_000) * 4;
const FONT = "11px system-ui, sans-serif";
const GRID = { stroke: "#8882", width: 1 };
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** Each can be told from the others, and from the light and the dark background. */
export const COLOURS = { blue: "#3b82f6", orange: "#ea6a1b", teal: "#14a394", red: "#e0456b" };

export interface Line<Data> {
  label: string;
  colour: string;
  /** Null where the value is unknown. */
  valueOf(sample: Sample<Data>, previous?: Sample<Data>): number | null;
}

/** The rate at which a running total grows. */
export function perSecond<Data>(label: string, colour: string, totalOf: (data: Data) => number): Line<Data> {
  return {
    label,
    colour,
    valueOf({ at, data }, previous) {
      // A total that fell has started afresh, or belongs to another instance.
      if (!previous || totalOf(data) < totalOf(previous.data)) return null;
      return (totalOf(data) - totalOf(previous.data)) / (at - previous.at);
    },
  };
}

interface ChartProps<Data> {
  samples: Sample<Data>[];
  /** These three must keep their identity between renders. */
  lines: Line<Data>[];
  format(value: number): string;
  /** The steps that the vertical axis may take. */
  steps?: number[];
  /** The least that the vertical axis reaches. */
  least?: number;
}

function toColumns<Data>(samples: Sample<Data>[], lines: Line<Data>[]): uPlot.AlignedData {
  const rows = samples.flatMap((sample, index) => {
    const previous = samples[index - 1];
    const row = [sample.at, ...lines.map((line) => line.valueOf(sample, previous))];
    return previous && sample.at - previous.at > GAP_SECONDS ? [[previous.at + 1], row] : [row];
  });
  const column = (index: number) => rows.map((row) => row[index] ?? null);
  return [column(0) as number[], ...lines.map((_, index) => column(index + 1))];
}

function optionsFor<Data>(
  { lines, format, steps, least = 4 }: Omit<ChartProps<Data>, "samples">,
  box: HTMLElement,
): uPlot.Options {
  const axis = { font: FONT, stroke: () => getComputedStyle(box).color, ticks: { show: false } };
  return {
    width: box.clientWidth,
    height: HEIGHT,
    padding: [10, 26, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { range: (plot) => timeSpan(plot.data[0]) },
      y: { range: (_plot, _min, max) => [0, Math.max(max * 1.15, least)] },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 90,
        grid: { show: false },
        values: (_plot, ticks) => ticks.map((at) => CLOCK.format(at * 1_000)),
      },
      {
        ...axis,
        size: 56,
        grid: GRID,
        ...(steps && { incrs: steps }),
        values: (_plot, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...lines.map(
        ({ label, colour }): uPlot.Series => ({
          label,
          stroke: colour,
          fill: `${colour}14`,
          width: 2,
          points: { show: false },
          // Away from the pointer, the legend shows the latest value.
          value(plot, value, series, index) {
            const shown = index === null ? plot.data[series]?.at(-1) : value;
            return typeof shown === "number" ? format(shown) : "–";
          },
        }),
      ),
    ],
  };
}

function timeSpan(times: ArrayLike<number>): [number, number] {
  const end = times[times.length - 1] ?? Date.now() / 1_000;
  return [Math.min(times[0] ?? end, end - MIN_SECONDS), end];
}

export function Chart<Data>({ samples, lines, format, steps, least }: ChartProps<Data>) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);

  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const created = new uPlot(
      optionsFor({ lines, format, steps, least }, element),
      toColumns([], lines),
      element,
    );
    const resizes = new ResizeObserver(() => created.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    plot.current = created;
    return () => {
      resizes.disconnect();
      created.destroy();
    };
  }, [lines, format, steps, least]);

  useLayoutEffect(() => plot.current?.setData(toColumns(samples, lines)), [samples, lines]);

  return <div class="chart" ref={box} />;
}
