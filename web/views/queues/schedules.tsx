import { path, remove } from "../../api/client.js";
import type { Schedule } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { announce } from "../../components/toast.js";
import { InlineJson, Time } from "../../components/values.js";
import { usePages } from "../../hooks/use-pages.js";

export function Schedules({ queue }: { queue: string }) {
  const schedules = usePages<Schedule>(path`v1/queues/${queue}/schedules`);

  async function discard(id: string) {
    const wasThere = await remove(path`v1/queues/${queue}/schedules/${id}`);
    announce(wasThere ? `Schedule ${id} was removed.` : `Schedule ${id} was already gone.`);
    schedules.reload();
  }

  const columns: Column<Schedule>[] = [
    { title: "Schedule", cell: ({ id }) => id },
    {
      title: "Runs",
      cell: ({ cron, timeZone }) => (
        <>
          <code>{cron}</code> ({timeZone})
        </>
      ),
    },
    { title: "Data", kind: "text", cell: ({ data }) => <InlineJson value={data} /> },
    { title: "Next run", cell: ({ nextRunAt }) => <Time at={nextRunAt} /> },
    {
      title: "Actions",
      kind: "buttons",
      cell: ({ id }) => (
        <ConfirmButton
          label="Remove"
          needs={["queues:write", queue]}
          question={`Remove schedule ${id}?`}
          onConfirm={() => discard(id)}
        >
          It adds no more jobs. Those that it has added stay.
        </ConfirmButton>
      ),
    },
  ];

  return (
    <PagedTable
      label="Schedules"
      pages={schedules}
      keyOf={({ id }) => id}
      columns={columns}
      empty={<Empty title="No schedules" />}
    />
  );
}
