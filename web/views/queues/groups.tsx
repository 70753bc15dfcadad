import { call, path } from "../../api/client.js";
import type { JobGroup, JobGroupSettings } from "../../api/types.js";
import { ActionButton, ConfirmButton } from "../../components/buttons.js";
import { Form, TextField } from "../../components/forms.js";
import { Empty, ErrorNote, Loaded } from "../../components/states.js";
import { type Column, PagedTable, Table } from "../../components/table.js";
import { announce } from "../../components/toast.js";
import { capitalised, formatDistance, formatNumber } from "../../format.js";
import { useAction } from "../../hooks/use-action.js";
import { useLoad } from "../../hooks/use-load.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkTo } from "../../place.js";
import type { Need } from "../../service.js";
import { changedLimits, describeLimit, type Limit, LimitFields } from "./limits.js";
import type { PanelProps } from "./props.js";
import { RunStatus } from "./states.js";

const LIMITS: Limit<"concurrency" | "rateLimit">[] = [
  { name: "concurrency", label: "Concurrency", kind: "count", unset: "As the queue says" },
  { name: "rateLimit", label: "Rate", kind: "rate", unset: "As the queue says" },
];

export function Groups(props: PanelProps) {
  const { queue, params } = props;
  return (
    <>
      <Form onSubmit={(values) => go("queues", { name: queue.name, tab: "groups", ...values })}>
        <TextField label="Group" name="group" initial={params.group} placeholder="All" />
        <button type="submit">Find</button>
      </Form>
      {params.group ? <OneGroup {...props} name={params.group} /> : <AllGroups {...props} />}
    </>
  );
}

function AllGroups({ queue }: PanelProps) {
  const groups = usePages<JobGroup>(path`v1/queues/${queue.name}/groups`);
  const { columns, error } = useColumns({ queue, onChange: groups.reload });
  const empty = (
    <Empty title="No groups">A group is listed while it has unfinished jobs or limits of its own.</Empty>
  );
  return (
    <>
      <ErrorNote error={error} />
      <PagedTable label="Groups" pages={groups} keyOf={({ name }) => name} columns={columns} empty={empty} />
    </>
  );
}

function OneGroup({ queue, name }: PanelProps & { name: string }) {
  const load = useLoad<JobGroup>(path`v1/queues/${queue.name}/groups/${name}`);
  const { columns, error } = useColumns({ queue, onChange: load.reload });
  return (
    <>
      <ErrorNote error={error} />
      <Loaded load={load}>
        {(group) => (
          <>
            {isUnused(group) && (
              <p class="note warn">This group has no unfinished job and no setting. Check its name.</p>
            )}
            <Table label="Groups" rows={[group]} keyOf={() => name} columns={columns} />
          </>
        )}
      </Loaded>
    </>
  );
}

function isUnused({ counts, concurrency, rateLimit, paused }: JobGroup): boolean {
  return ![...Object.values(counts), concurrency, rateLimit, paused].some(Boolean);
}

/** Where one job runs at a time, one that is between two attempts keeps the others waiting. */
function mayWaitForRetry({ counts, concurrency, paused }: JobGroup, inherited: number | null): boolean {
  const isIdle = counts.waiting > 0 && counts.active === 0;
  return (concurrency ?? inherited) === 1 && !paused && isIdle && counts.delayed > 0;
}

function useColumns({ queue, onChange }: Omit<PanelProps, "params">) {
  const action = useAction();
  const needs: Need = ["queues:write", queue.name];
  const inherited = { concurrency: queue.groupConcurrency, rateLimit: queue.groupRateLimit };

  async function change({ name }: JobGroup, body: JobGroupSettings, outcome: string) {
    await call("PATCH", path`v1/queues/${queue.name}/groups/${name}`, { body }).finally(onChange);
    announce(`${name} ${outcome}.`);
  }

  const columns: Column<JobGroup>[] = [
    { title: "Group", kind: "text", cell: ({ name }) => name },
    {
      title: "Status",
      cell: (group) => (
        <>
          <RunStatus {...group} />
          {group.heldUntil && <small>ends {formatDistance(group.heldUntil)}</small>}
          {mayWaitForRetry(group, queue.groupConcurrency) && (
            <small>
              <a href={linkTo("queues", { name: queue.name, state: "delayed", group: group.name })}>
                A delayed job may be holding it up
              </a>
            </small>
          )}
        </>
      ),
    },
    ...(["waiting", "delayed", "active"] as const).map(
      (state): Column<JobGroup> => ({
        title: capitalised(state),
        kind: "number",
        cell: ({ name, counts }) => (
          <a href={linkTo("queues", { name: queue.name, state, group: name })}>
            {formatNumber(counts[state])}
          </a>
        ),
      }),
    ),
    ...LIMITS.map(
      (limit): Column<JobGroup> => ({
        title: limit.label,
        cell: (group) => (
          <>
            {describeLimit({ ...limit, unset: "No limit" }, group[limit.name] ?? inherited[limit.name])}
            {group[limit.name] !== null && <small>its own</small>}
          </>
        ),
      }),
    ),
    {
      title: "Actions",
      kind: "buttons",
      cell: (group) => (
        <>
          <ActionButton
            label={group.paused ? "Resume" : "Pause"}
            needs={needs}
            action={action}
            onAct={() => change(group, { paused: !group.paused }, group.paused ? "is running" : "is paused")}
          />
          <ConfirmButton
            look="plain"
            label="Limits"
            confirmLabel="Save"
            needs={needs}
            question={`Limits of ${group.name}`}
            onConfirm={(values) =>
              change(group, changedLimits({ limits: LIMITS, of: group }, values), "was changed")
            }
          >
            <LimitFields limits={LIMITS} of={group} />
          </ConfirmButton>
        </>
      ),
    },
  ];
  return { columns, error: action.error };
}
