import { Chart, COLOURS, type Line, perSecond } from "../../components/chart.js";
import { Card } from "../../components/layout.js";
import { formatDuration, formatShort } from "../../format.js";
import { type Activity, activityOf } from "../../queue-activity.js";

const THROUGHPUT = [
  perSecond<Activity>("Completed", COLOURS.teal, ([completed]) => completed),
  perSecond<Activity>("Failed", COLOURS.red, ([, failed]) => failed),
];
const WAIT: Line<Activity>[] = [
  { label: "Oldest job", colour: COLOURS.orange, valueOf: ({ data: [, , waitMs] }) => waitMs },
];

const [SECOND, MINUTE, HOUR, DAY] = [1_000, 60_000, 3_600_000, 86_400_000];
const WAIT_STEPS = [
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 30].map((count) => count * unit)),
  ...[1, 2, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 50, 100, 1_000].map((count) => count * DAY),
];

/** Of one queue, or of all. */
export function ActivityCharts({ name }: { name?: string }) {
  const samples = activityOf(name);
  return (
    <div class="pair">
      <Card title="Throughput" about="Completed jobs and failed attempts per second">
        <Chart samples={samples} lines={THROUGHPUT} format={formatShort} />
      </Card>
      <Card title="Wait" about="How long the oldest waiting job has waited">
        <Chart samples={samples} lines={WAIT} format={formatDuration} steps={WAIT_STEPS} least={4 * SECOND} />
      </Card>
    </div>
  );
}
