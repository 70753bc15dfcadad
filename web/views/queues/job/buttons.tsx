import { call, path, remove } from "../../../api/client.js";
import type { Job, JobChanges } from "../../../api/types.js";
import { ActionButton, ConfirmButton } from "../../../components/buttons.js";
import { NumberField, readJson, TextArea, type Values } from "../../../components/forms.js";
import { announce } from "../../../components/toast.js";
import type { Action } from "../../../hooks/use-action.js";
import type { Need } from "../../../service.js";
import { isFinished } from "../states.js";

interface JobButtonsProps {
  queue: string;
  job: Job;
  action: Action;
  /** For a row of a table, which has no room for Edit and Cancel. */
  isBrief?: boolean;
  onChange(): void;
}

/** What can be done to a job in its present state. */
export function JobButtons({ queue, job, action, isBrief, onChange }: JobButtonsProps) {
  const { id, state } = job;
  const target = path`v1/queues/${queue}/jobs/${id}`;
  const needs: Need = ["queues:write", queue];
  const data = JSON.stringify(job.data, null, 2);

  async function retry() {
    await call("POST", `${target}/retry`).finally(onChange);
    announce(`Job ${id} starts afresh.`);
  }

  async function runNow() {
    await call("PATCH", target, { body: { delayMs: 0 } }).finally(onChange);
    announce(`Job ${id} is due now.`);
  }

  /** Only what the user changed is sent, as a debounced add may have changed the rest meanwhile. */
  async function edit(values: Values) {
    const body: JobChanges = {};
    if (values.data !== data) body.data = readJson("The data", values.data);
    if (Number(values.priority) !== job.priority) body.priority = Number(values.priority);
    if (values.delay) body.delayMs = Math.round(Number(values.delay) * 1_000);
    if (Object.keys(body).length === 0) return;
    await call("PATCH", target, { body }).finally(onChange);
    announce(`Job ${id} was changed.`);
  }

  async function cancel() {
    const { state } = await call<Job>("POST", `${target}/cancel`).finally(onChange);
    announce(state === "dead" ? `Job ${id} was cancelled.` : `The worker of job ${id} is told to stop.`);
  }

  async function discard() {
    const wasThere = await remove(target).finally(onChange);
    announce(wasThere ? `Job ${id} was removed.` : `Job ${id} was already gone.`);
  }

  return (
    <>
      {state === "dead" && <ActionButton label="Retry" needs={needs} action={action} onAct={retry} />}
      {state === "delayed" && job.runAt && (
        <ActionButton label="Run now" needs={needs} action={action} onAct={runNow} />
      )}
      {!isBrief && state !== "active" && state !== "completed" && (
        <ConfirmButton
          look="plain"
          label="Edit"
          confirmLabel="Save"
          needs={needs}
          question={`Edit job ${id}`}
          onConfirm={edit}
        >
          <TextArea label="Data, as JSON" name="data" initial={data} required />
          <NumberField label="Priority, higher first" name="priority" initial={job.priority} required />
          {state !== "dead" && (
            <NumberField
              label="Due in seconds from now"
              name="delay"
              min={0}
              step="any"
              placeholder="Unchanged"
            />
          )}
        </ConfirmButton>
      )}
      {!isBrief && !isFinished(state) && !job.cancelled && (
        <ConfirmButton label="Cancel job" needs={needs} question={`Cancel job ${id}?`} onConfirm={cancel}>
          It is kept among the dead jobs, where it can be retried. If it is running, its worker is told to
          stop. In a flow, the unfinished jobs below it are cancelled too.
        </ConfirmButton>
      )}
      <ConfirmButton label="Remove" needs={needs} question={`Remove job ${id}?`} onConfirm={discard}>
        The job and its data are deleted for good. What a worker has already done is not undone.
      </ConfirmButton>
    </>
  );
}
