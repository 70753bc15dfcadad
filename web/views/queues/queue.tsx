import type { FunctionComponent } from "preact";
import { call, path } from "../../api/client.js";
import type { Queue } from "../../api/types.js";
import { ActionButton } from "../../components/buttons.js";
import { type Tab, Tabs, View } from "../../components/layout.js";
import { Empty, ErrorNote, Loaded } from "../../components/states.js";
import { announce } from "../../components/toast.js";
import { Badge } from "../../components/values.js";
import { capitalised, formatInstant, formatNumber } from "../../format.js";
import { useAction } from "../../hooks/use-action.js";
import { useLoad } from "../../hooks/use-load.js";
import { linkTo, type Place } from "../../place.js";
import { recordActivity } from "../../queue-activity.js";
import { ActivityCharts } from "./charts.js";
import { Groups } from "./groups.js";
import { Jobs } from "./jobs.js";
import type { PanelProps } from "./props.js";
import { Schedules } from "./schedules.js";
import { Settings } from "./settings.js";
import { JOB_STATES } from "./states.js";

const PANELS = new Map<string | undefined, FunctionComponent<PanelProps>>([
  ["groups", Groups],
  ["schedules", Schedules],
  ["charts", ({ queue }) => <ActivityCharts name={queue.name} />],
  ["settings", Settings],
]);

export function QueueView({ name, params }: { name: string; params: Place["params"] }) {
  const target = path`v1/queues/${name}`;
  const status = useLoad<Queue>(target, { onData: (queue) => recordActivity([queue], name) });
  const action = useAction();

  async function setPaused(paused: boolean) {
    await call("PATCH", target, { body: { paused } }).finally(status.reload);
    announce(paused ? "The queue is paused." : "The queue is running.");
  }

  const { exists, paused } = status.data ?? {};
  const pause = exists && (
    <ActionButton
      label={paused ? "Resume queue" : "Pause queue"}
      needs={["queues:write", name]}
      action={action}
      onAct={() => setPaused(!paused)}
    />
  );

  return (
    <View title={name} back={["Queues", linkTo("queues")]} actions={pause}>
      <ErrorNote error={action.error} />
      <Loaded load={status}>
        {(queue) =>
          queue.exists ? (
            <Panels queue={queue} params={params} onChange={status.reload} />
          ) : (
            <Empty title="No such queue">
              Check the name. A queue appears with its first job, schedule or setting.
            </Empty>
          )
        }
      </Loaded>
    </View>
  );
}

function Panels(props: PanelProps) {
  const { name, counts, paused, heldUntil } = props.queue;
  const { params, onChange } = props;
  const state = JOB_STATES.find((state) => state === params.state) ?? "waiting";
  const Panel = PANELS.get(params.tab);
  const tabs: Tab[] = [
    ...JOB_STATES.map((tab) => ({
      label: (
        <>
          {capitalised(tab)} <Badge>{formatNumber(counts[tab])}</Badge>
        </>
      ),
      href: linkTo("queues", { name, state: tab, jobName: params.jobName, group: params.group }),
      isCurrent: !Panel && tab === state,
    })),
    ...[...PANELS.keys()].map((tab = "") => ({
      label: capitalised(tab),
      href: linkTo("queues", { name, tab }),
      isCurrent: tab === params.tab,
    })),
  ];
  return (
    <>
      {paused && <p class="note warn">Paused: this queue takes jobs, and hands none out.</p>}
      {heldUntil && (
        <p class="note warn">Held until {formatInstant(heldUntil)}, as a job that was put off has asked.</p>
      )}
      <Tabs label="Parts of the queue" tabs={tabs} />
      {Panel ? <Panel {...props} /> : <Jobs queue={name} state={state} params={params} onChange={onChange} />}
    </>
  );
}
