import { path } from "../../api/client.js";
import type { Job, JobState } from "../../api/types.js";
import { Form, SelectField, TextField } from "../../components/forms.js";
import { Empty, ErrorNote } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { Clipped, InlineJson, Time } from "../../components/values.js";
import { countOf } from "../../format.js";
import { useAction } from "../../hooks/use-action.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkHere, linkTo, type Place } from "../../place.js";
import { BulkButtons, describeJobs } from "./bulk.js";
import { JobButtons } from "./job/buttons.js";
import { isFinished, JobStatus } from "./states.js";

/** The first of each is the default. */
const FINISHED_ORDERS = Object.entries({ desc: "Newest first", asc: "Oldest first" });
const UNFINISHED_ORDERS = Object.entries({ asc: "Next first", desc: "Last first" });

/** The time that matters most in each state. */
const TIMES: Record<JobState, Column<Job>> = {
  waiting: { title: "Added", cell: ({ createdAt }) => <Time at={createdAt} /> },
  delayed: {
    title: "Due",
    cell: ({ runAt, pendingChildren }) =>
      runAt ? <Time at={runAt} /> : `After ${countOf(pendingChildren || 1, "other job")}`,
  },
  active: { title: "Started", cell: ({ startedAt }) => <Time at={startedAt} /> },
  completed: { title: "Finished", cell: ({ finishedAt }) => <Time at={finishedAt} /> },
  dead: { title: "Died", cell: ({ finishedAt }) => <Time at={finishedAt} /> },
};

function Identity({ id, name, group }: Job) {
  return (
    <>
      <a href={linkHere({ id })}>{id}</a>
      <small>{[name, group && `group ${group}`].filter(Boolean).join(" · ")}</small>
    </>
  );
}

function DataAndError(job: Job) {
  return (
    <>
      <InlineJson value={job.data} />
      <div class="failure">
        {job.cancelled ? <JobStatus {...job} /> : job.error && <Clipped text={job.error} />}
      </div>
    </>
  );
}

interface JobsProps {
  queue: string;
  state: JobState;
  params: Place["params"];
  onChange(): void;
}

export function Jobs({ queue, state, params, onChange }: JobsProps) {
  const filter = { name: params.jobName, group: params.group };
  const orders = isFinished(state) ? FINISHED_ORDERS : UNFINISHED_ORDERS;
  const order = params.order ?? orders[0]?.[0];
  const jobs = usePages<Job>(path`v1/queues/${queue}/jobs`, { state, ...filter, order });
  const action = useAction();

  function reload() {
    jobs.reload();
    onChange();
  }

  const columns: Column<Job>[] = [
    { title: "Job", cell: (job) => <Identity {...job} /> },
    { title: "Data", kind: "text", cell: (job) => <DataAndError {...job} /> },
    { title: "Attempts", cell: ({ attempts, maxAttempts }) => `${attempts} of ${maxAttempts}` },
    TIMES[state],
    {
      title: "Actions",
      kind: "buttons",
      cell: (job) => <JobButtons isBrief queue={queue} job={job} action={action} onChange={reload} />,
    },
  ];

  return (
    <>
      <Form key={state} onSubmit={(values) => go("queues", { name: queue, state, ...values })}>
        <TextField label="Job id" name="id" placeholder="In any state" />
        <TextField label="Key" name="key" placeholder="In any state" />
        <TextField label="Job name" name="jobName" initial={filter.name} placeholder="Any" />
        <TextField label="Group" name="group" initial={filter.group} placeholder="Any" />
        <SelectField label="Order" name="order" initial={order} choices={orders} />
        <button type="submit">Find</button>
        {(filter.name || filter.group) && <a href={linkTo("queues", { name: queue, state })}>Show all</a>}
      </Form>
      {Boolean(jobs.data?.items.length) && (
        <BulkButtons queue={queue} state={state} filter={filter} onChange={reload} />
      )}
      <ErrorNote error={action.error} />
      <PagedTable
        label="Jobs"
        pages={jobs}
        keyOf={({ id }) => id}
        columns={columns}
        empty={<Empty title={`No ${describeJobs(state, filter)}`} />}
      />
    </>
  );
}
