import type { Job } from "../../../api/types.js";
import { Card } from "../../../components/layout.js";
import { type Column, Table } from "../../../components/table.js";
import { InlineJson, Time } from "../../../components/values.js";

const STEP_COLUMNS: Column<Job["steps"][number]>[] = [
  { title: "Step", cell: ({ name }) => name },
  { title: "Stored", cell: ({ at }) => <Time at={at} /> },
  {
    title: "Result",
    kind: "text",
    cell: ({ result, wakeAt }) =>
      wakeAt ? (
        <>
          Sleep until <Time at={wakeAt} />
        </>
      ) : (
        <InlineJson value={result} />
      ),
  },
];

export function Failures({ failures }: Job) {
  if (failures.length === 0) return null;
  return (
    <Card title="Failures" about="Newest first">
      <ol class="feed">
        {failures.toReversed().map(({ attempt, at, message, stack }) => (
          <li key={`${at} ${attempt}`}>
            Attempt {attempt}, <Time at={at} />
            {/* A Node stack begins with the message. One from another language may not. */}
            <pre class="failure">
              {stack?.includes(message) ? stack : [message, stack].join("\n").trimEnd()}
            </pre>
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function Steps({ steps }: Job) {
  if (steps.length === 0) return null;
  return (
    <Card title="Steps" about="A later attempt does not run these again">
      <Table label="Steps" rows={steps} keyOf={({ name }) => name} columns={STEP_COLUMNS} />
    </Card>
  );
}

export function Logs({ logs }: Job) {
  if (logs.length === 0) return null;
  return (
    <Card title="Log">
      <pre>{logs.join("\n")}</pre>
    </Card>
  );
}
