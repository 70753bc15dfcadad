import { call, path } from "../../api/client.js";
import type { JobCount, JobFilter, JobState } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { NumberField, type Values } from "../../components/forms.js";
import { announce } from "../../components/toast.js";
import { countOf } from "../../format.js";
import type { Need } from "../../service.js";

/** Time enough for millions of jobs. */
const TIMEOUT_MS = 600_000;
const HOUR_MS = 3_600_000;

/** Such as `dead jobs named "email" in the group "acme"`. */
export function describeJobs(state: JobState, { name, group }: JobFilter): string {
  return [`${state} jobs`, name && `named "${name}"`, group && `in the group "${group}"`]
    .filter(Boolean)
    .join(" ");
}

interface BulkProps {
  queue: string;
  state: JobState;
  filter: JobFilter;
  onChange(): void;
}

/** Retries or removes every job that matches, on all pages. */
export function BulkButtons({ queue, state, filter, onChange }: BulkProps) {
  const needs: Need = ["queues:write", queue];
  const which = describeJobs(state, filter);

  async function send(route: string, body: object, outcome: string) {
    const target = path`v1/queues/${queue}/${route}`;
    const { count } = await call<JobCount>("POST", target, { body, timeoutMs: TIMEOUT_MS }).finally(onChange);
    announce(`${outcome} ${countOf(count, "job")}.`);
  }

  function removeAll({ hours }: Values) {
    const olderThanMs = hours ? Math.round(Number(hours) * HOUR_MS) : undefined;
    return send("remove-jobs", { state, ...filter, olderThanMs }, "Removed");
  }

  return (
    <div class="actions">
      {state === "dead" && (
        <ConfirmButton
          look="plain"
          label="Retry all"
          needs={needs}
          question={`Retry all ${which}?`}
          onConfirm={() => send("retry-jobs", filter, "Retried")}
        >
          Those on every page start afresh. Cancelled jobs are left as they are.
        </ConfirmButton>
      )}
      <ConfirmButton label="Remove all" needs={needs} question={`Remove all ${which}?`} onConfirm={removeAll}>
        <p>Those on every page are deleted for good, with their data.</p>
        <NumberField
          label="Only if older than, in hours"
          name="hours"
          min={0}
          step="any"
          placeholder="Any age"
        />
      </ConfirmButton>
    </div>
  );
}
