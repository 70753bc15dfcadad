import { call, path } from "../../api/client.js";
import type { QueueSettings } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import type { Values } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import { announce } from "../../components/toast.js";
import { Facts } from "../../components/values.js";
import { go } from "../../place.js";
import type { Need } from "../../service.js";
import { changedLimits, describeLimit, type Limit, LimitFields } from "./limits.js";
import type { PanelProps } from "./props.js";

interface Section {
  title: string;
  about: string;
  limits: Limit<Exclude<keyof QueueSettings, "paused">>[];
}

const SECTIONS: Section[] = [
  {
    title: "Limits",
    about: "They hold across all workers, and take effect at once.",
    limits: [
      { name: "concurrency", label: "Concurrency", kind: "count", unset: "No limit" },
      { name: "rateLimit", label: "Rate", kind: "rate", unset: "No limit" },
      { name: "groupConcurrency", label: "Concurrency of each group", kind: "count", unset: "No limit" },
      { name: "groupRateLimit", label: "Rate of each group", kind: "rate", unset: "No limit" },
      { name: "maxLength", label: "Most jobs waiting or delayed", kind: "count", unset: "No limit" },
    ],
  },
  {
    title: "Retention",
    about: "Finished jobs past these limits are deleted for good.",
    limits: [
      { name: "keepCompleted", label: "Completed jobs kept", kind: "count" },
      { name: "keepCompletedMs", label: "Oldest completed job", kind: "duration", unset: "Any age" },
      { name: "keepDead", label: "Dead jobs kept", kind: "count" },
      { name: "keepDeadMs", label: "Oldest dead job", kind: "duration", unset: "Any age" },
      { name: "keepEvents", label: "Events kept", kind: "count" },
    ],
  },
];

export function Settings({ queue, onChange }: PanelProps) {
  const target = path`v1/queues/${queue.name}`;
  const needs: Need = ["queues:write", queue.name];

  async function save({ limits }: Section, values: Values) {
    await call("PATCH", target, { body: changedLimits({ limits, of: queue }, values) }).finally(onChange);
    announce("The settings were saved.");
  }

  async function deleteQueue() {
    await call("DELETE", target, { timeoutMs: null });
    announce(`${queue.name} was deleted.`);
    go("queues");
  }

  return (
    <>
      <div class="pair wide-labels">
        {SECTIONS.map((section) => {
          const { title, about, limits } = section;
          const label = `Change ${title.toLowerCase()}`;
          const change = (
            <ConfirmButton
              look="plain"
              label={label}
              confirmLabel="Save"
              needs={needs}
              question={label}
              onConfirm={(values) => save(section, values)}
            >
              <p>{about}</p>
              <LimitFields limits={limits} of={queue} />
            </ConfirmButton>
          );
          return (
            <Card key={title} title={title} actions={change}>
              <Facts
                of={Object.fromEntries(
                  limits.map((limit) => [limit.label, describeLimit(limit, queue[limit.name])]),
                )}
              />
            </Card>
          );
        })}
      </div>
      <div class="actions">
        <ConfirmButton
          label="Delete queue"
          needs={needs}
          question={`Delete ${queue.name}?`}
          onConfirm={deleteQueue}
        >
          All its jobs, schedules and settings are deleted for good.
        </ConfirmButton>
      </div>
    </>
  );
}
