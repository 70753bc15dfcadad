import { path, remove } from "../../api/client.js";
import type { Job, Schedule } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { announce } from "../../components/toast.js";
import { InlineJson, Time } from "../../components/values.js";
import { formatDuration } from "../../format.js";
import { useIdempotentPost } from "../../hooks/use-idempotent-post.js";
import { usePages } from "../../hooks/use-pages.js";
import type { Need } from "../../service.js";
import type { PanelProps } from "./props.js";

function Timing({ cron, timeZone, everyMs, overlap }: Schedule) {
  return (
    <>
      {everyMs ? (
        `Every ${formatDuration(everyMs)}`
      ) : (
        <>
          <code>{cron}</code> ({timeZone})
        </>
      )}
      {!overlap && <small>unless the last is unfinished</small>}
    </>
  );
}

export function Schedules({ queue: { name }, onChange }: PanelProps) {
  const schedules = usePages<Schedule>(path`v1/queues/${name}/schedules`);
  const post = useIdempotentPost();
  const needs: Need = ["queues:write", name];

  async function runNow({ id, cron, timeZone, everyMs, overlap, nextRunAt, ...job }: Schedule) {
    const added = await post<Job>(path`v1/queues/${name}/jobs`, job).finally(onChange);
    announce(`Job ${added.id} was added.`);
  }

  async function discard(id: string) {
    const wasThere = await remove(path`v1/queues/${name}/schedules/${id}`).finally(schedules.reload);
    announce(wasThere ? `Schedule ${id} was removed.` : `Schedule ${id} was already gone.`);
  }

  const columns: Column<Schedule>[] = [
    {
      title: "Schedule",
      cell: ({ id, name }) => (
        <>
          {id}
          <small>{name}</small>
        </>
      ),
    },
    { title: "Runs", cell: (schedule) => <Timing {...schedule} /> },
    { title: "Data", kind: "text", cell: ({ data }) => <InlineJson value={data} /> },
    { title: "Next run", cell: ({ nextRunAt }) => <Time at={nextRunAt} /> },
    {
      title: "Actions",
      kind: "buttons",
      cell: (schedule) => (
        <>
          <ConfirmButton
            look="plain"
            label="Run now"
            needs={needs}
            question={`Run ${schedule.id} now?`}
            onConfirm={() => runNow(schedule)}
          >
            This adds one job with the schedule's data and options, even if an earlier one is unfinished. The
            next run stays as it is.
          </ConfirmButton>
          <ConfirmButton
            label="Remove"
            needs={needs}
            question={`Remove schedule ${schedule.id}?`}
            onConfirm={() => discard(schedule.id)}
          >
            It adds no more jobs. Those that it has added stay.
          </ConfirmButton>
        </>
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
