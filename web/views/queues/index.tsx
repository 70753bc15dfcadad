import type { Queue } from "../../api/types.js";
import { Form, TextField } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty, Loaded } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { capitalised, formatDuration, formatNumber } from "../../format.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { ActivityCharts } from "./charts.js";
import { JobView } from "./job/index.js";
import { QueueView } from "./queue.js";
import { JOB_STATES, RunStatus } from "./states.js";

const COLUMNS: Column<Queue>[] = [
  { title: "Name", kind: "text", cell: ({ name }) => <a href={linkTo("queues", { name })}>{name}</a> },
  { title: "Status", cell: (queue) => <RunStatus {...queue} /> },
  {
    title: "Oldest wait",
    kind: "number",
    cell: ({ oldestWaitingMs }) => (oldestWaitingMs === null ? "–" : formatDuration(oldestWaitingMs)),
  },
  ...JOB_STATES.map(
    (state): Column<Queue> => ({
      title: capitalised(state),
      kind: "number",
      cell: ({ name, counts }) =>
        counts[state] > 0 ? <a href={linkTo("queues", { name, state })}>{formatNumber(counts[state])}</a> : 0,
    }),
  ),
];

export function Queues({ params, vitals }: ViewProps) {
  const { name, id, key } = params;
  if (!name) return <QueueList vitals={vitals} />;
  if (id || key) return <JobView key={id ?? key} queue={name} id={id} jobKey={key} />;
  return <QueueView name={name} params={params} />;
}

function QueueList({ vitals }: Pick<ViewProps, "vitals">) {
  const queues = usePages<Queue>("v1/queues");
  return (
    <View title="Queues" about="Choose a queue to see its jobs, groups, schedules and settings.">
      {(queues.back || queues.next) && (
        <Form onSubmit={(values) => go("queues", values)}>
          <TextField label="Queue" name="name" required />
          <button type="submit">Open</button>
        </Form>
      )}
      <PagedTable
        label="Queues"
        pages={queues}
        keyOf={({ name }) => name}
        columns={COLUMNS}
        empty={
          <Empty title="No queues yet">
            A queue appears with its first job: <code>POST /v1/queues/reports/jobs</code>.
          </Empty>
        }
      />
      {Boolean(vitals.queues.data?.items.length) && (
        <Loaded load={vitals.queues}>{() => <ActivityCharts />}</Loaded>
      )}
    </View>
  );
}
