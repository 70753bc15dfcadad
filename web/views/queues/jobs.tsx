import { path } from "../../api/client.js";
import type { Job, JobState } from "../../api/types.js";
import { Empty, ErrorNote } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { Clipped, InlineJson, Time } from "../../components/values.js";
import { useAction } from "../../hooks/use-action.js";
import { usePages } from "../../hooks/use-pages.js";
import { linkHere } from "../../place.js";
import { JobButtons } from "./job-buttons.js";

/** The time that matters most in each state. */
const TIMES: Record<JobState, Column<Job>> = {
  waiting: { title: "Added", cell: ({ createdAt }) => <Time at={createdAt} /> },
  delayed: { title: "Due", cell: ({ runAt }) => <Time at={runAt} /> },
  active: { title: "Lease ends", cell: ({ leaseExpiresAt }) => <Time at={leaseExpiresAt} /> },
  completed: { title: "Finished", cell: ({ finishedAt }) => <Time at={finishedAt} /> },
  dead: { title: "Died", cell: ({ finishedAt }) => <Time at={finishedAt} /> },
};

function DataAndError({ data, error }: Job) {
  return (
    <>
      <InlineJson value={data} />
      {error && (
        <div class="failure">
          <Clipped text={error} />
        </div>
      )}
    </>
  );
}

export function Jobs({ queue, state, onChange }: { queue: string; state: JobState; onChange(): void }) {
  const jobs = usePages<Job>(path`v1/queues/${queue}/jobs`, { state });
  const action = useAction();

  function reload() {
    jobs.reload();
    onChange();
  }

  const columns: Column<Job>[] = [
    { title: "Job", cell: ({ id }) => <a href={linkHere({ id })}>{id}</a> },
    { title: "Data", kind: "text", cell: (job) => <DataAndError {...job} /> },
    { title: "Attempts", cell: ({ attempts, maxAttempts }) => `${attempts} of ${maxAttempts}` },
    TIMES[state],
    {
      title: "Actions",
      kind: "buttons",
      cell: (job) => <JobButtons queue={queue} job={job} action={action} onChange={reload} />,
    },
  ];

  return (
    <>
      <ErrorNote error={action.error} />
      <PagedTable
        label="Jobs"
        pages={jobs}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty title={`No ${state} jobs`} />}
      />
    </>
  );
}
