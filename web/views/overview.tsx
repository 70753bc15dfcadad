import type { CacheStats } from "../api/types.js";
import { Chart, COLOURS, type Line, perSecond } from "../components/chart.js";
import { Card, View } from "../components/layout.js";
import { Loaded } from "../components/states.js";
import { Facts } from "../components/values.js";
import { capitalised, formatBytes, formatNumber, formatShort } from "../format.js";
import { KEPT_MINUTES, samplesOf } from "../history.js";
import type { Load } from "../hooks/use-load.js";
import { jobsIn, MAX_CHARTED_QUEUES } from "../hooks/use-vitals.js";
import type { ViewProps } from "./props.js";

type Figures = Record<string, number | null>;

const rate = (counter: string, colour: string) =>
  perSecond<Figures>(capitalised(counter), colour, (figures) => figures[counter] ?? 0);

function level(figure: string, colour: string, label = capitalised(figure)): Line<Figures> {
  return { label, colour, valueOf: ({ data }) => data[figure] ?? null };
}

const HIT_LINES = [rate("hits", COLOURS.teal), rate("misses", COLOURS.red)];
const LOAD_LINES = [rate("coalesced", COLOURS.blue), rate("loads", COLOURS.orange)];
const QUEUE_LINES = [
  level("waiting", COLOURS.blue),
  level("delayed", COLOURS.orange),
  level("active", COLOURS.teal),
  level("dead", COLOURS.red),
];
const TWO_SERVERS = [level("state", COLOURS.blue), level("cache", COLOURS.teal)];
const ONE_SERVER = [level("state", COLOURS.blue, "Used")];
const BYTE_STEPS = Array.from({ length: 44 }, (_, power) => 2 ** power);

function hitRate({ hits, misses }: CacheStats): string {
  return hits + misses === 0 ? "–" : `${((100 * hits) / (hits + misses)).toFixed(1)}%`;
}

/** A tile has no room to say how old it is, so it shows nothing old. */
function tile<Data>({ data, error }: Load<Data>, show: (data: Data) => string): string {
  return data && !error ? show(data) : "–";
}

export function Overview({ vitals: { cache, queues, memory } }: ViewProps) {
  const isShared = memory.data?.state.shared;
  return (
    <View
      title="Overview"
      about={`Cache figures are this instance's, since it started. Charts keep the last ${KEPT_MINUTES} minutes.`}
    >
      <Facts
        as="tiles"
        of={{
          "Hit rate": tile(cache, hitRate),
          Hits: tile(cache, ({ hits }) => formatNumber(hits)),
          Loads: tile(cache, ({ loads }) => formatNumber(loads)),
          Coalesced: tile(cache, ({ coalesced }) => formatNumber(coalesced)),
          "Jobs waiting": tile(queues, ({ items }) => formatNumber(jobsIn("waiting", items))),
        }}
      />
      <div class="pair">
        <Card title="Cache reads" about="Per second">
          <Loaded load={cache}>
            {() => <Chart samples={samplesOf<Figures>("cache")} lines={HIT_LINES} format={formatShort} />}
          </Loaded>
        </Card>
        <Card title="Loads" about="Per second. A coalesced read shared another's load">
          <Loaded load={cache}>
            {() => <Chart samples={samplesOf<Figures>("cache")} lines={LOAD_LINES} format={formatShort} />}
          </Loaded>
        </Card>
        <Card
          title="Queue depth"
          about={queues.data?.next ? `Jobs in the first ${MAX_CHARTED_QUEUES} queues` : "Jobs in all queues"}
        >
          <Loaded load={queues}>
            {() => <Chart samples={samplesOf<Figures>("depth")} lines={QUEUE_LINES} format={formatShort} />}
          </Loaded>
        </Card>
        <Card title="Memory" about={isShared ? "Used by the Redis server" : "Used by each Redis server"}>
          <Loaded load={memory}>
            {() => (
              <Chart
                samples={samplesOf<Figures>("memory")}
                lines={isShared ? ONE_SERVER : TWO_SERVERS}
                format={formatBytes}
                steps={BYTE_STEPS}
              />
            )}
          </Loaded>
        </Card>
      </div>
    </View>
  );
}
