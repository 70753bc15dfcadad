import { call, path, remove } from "../../api/client.js";
import type { Job } from "../../api/types.js";
import { ActionButton, ConfirmButton } from "../../components/buttons.js";
import { announce } from "../../components/toast.js";
import type { Action } from "../../hooks/use-action.js";
import type { Need } from "../../service.js";

export interface JobButtonProps {
  queue: string;
  job: Job;
  action: Action;
  onChange(): void;
}

/** What can be done to a job in its present state. */
export function JobButtons({ queue, job: { id, state }, action, onChange }: JobButtonProps) {
  const target = path`v1/queues/${queue}/jobs/${id}`;
  const needs: Need = ["queues:write", queue];

  async function retry() {
    await call("POST", `${target}/retry`).finally(onChange);
    announce(`Job ${id} starts afresh.`);
  }

  async function discard() {
    announce(
      (await remove(target).finally(onChange)) ? `Job ${id} was removed.` : `Job ${id} was already gone.`,
    );
  }

  return (
    <>
      {state === "dead" && <ActionButton label="Retry" needs={needs} action={action} onAct={retry} />}
      <ConfirmButton label="Remove" needs={needs} question={`Remove job ${id}?`} onConfirm={discard}>
        The job and its data are deleted for good. What a worker has already done is not undone.
      </ConfirmButton>
    </>
  );
}
