import type { Queue } from "../../api/types.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { Status } from "../../components/values.js";
import { capitalised, formatNumber } from "../../format.js";
import { usePages } from "../../hooks/use-pages.js";
import { linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { JobView } from "./job.js";
import { QueueView } from "./queue.js";
import { JOB_STATES } from "./states.js";

const COLUMNS: Column<Queue>[] = [
  { title: "Name", kind: "text", cell: ({ name }) => <a href={linkTo("queues", { name })}>{name}</a> },
  {
    title: "Status",
    cell: ({ paused }) =>
      paused ? <Status tone="warn">Paused</Status> : <Status tone="good">Running</Status>,
  },
  ...JOB_STATES.map(
    (state): Column<Queue> => ({
      title: capitalised(state),
      kind: "number",
      cell: ({ counts }) => formatNumber(counts[state]),
    }),
  ),
];

export function Queues({ params }: ViewProps) {
  const { name, id } = params;
  if (!name) return <QueueList />;
  return id ? <JobView key={id} queue={name} id={id} /> : <QueueView name={name} params={params} />;
}

function QueueList() {
  const queues = usePages<Queue>("v1/queues");
  return (
    <View title="Queues" about="Choose a queue to see its jobs, or to pause it.">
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
    </View>
  );
}
