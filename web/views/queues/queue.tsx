import { call, path } from "../../api/client.js";
import type { Queue } from "../../api/types.js";
import { ActionButton } from "../../components/buttons.js";
import { type Tab, Tabs, View } from "../../components/layout.js";
import { ErrorNote } from "../../components/states.js";
import { announce } from "../../components/toast.js";
import { Badge } from "../../components/values.js";
import { capitalised, formatNumber } from "../../format.js";
import { useAction } from "../../hooks/use-action.js";
import { useLoad } from "../../hooks/use-load.js";
import { linkTo, type Place } from "../../place.js";
import { Jobs } from "./jobs.js";
import { Schedules } from "./schedules.js";
import { JOB_STATES } from "./states.js";

const PANELS = { schedules: Schedules };

export function QueueView({ name, params }: { name: string; params: Place["params"] }) {
  const target = path`v1/queues/${name}`;
  const status = useLoad<Queue>(target);
  const action = useAction();
  const queue = status.error ? undefined : status.data;
  const state = JOB_STATES.find((state) => state === params.state) ?? "waiting";
  const [panel, Panel] = Object.entries(PANELS).find(([panel]) => panel === params.tab) ?? [];

  async function setPaused(paused: boolean) {
    await call("PATCH", target, { body: { paused } }).finally(status.reload);
    announce(paused ? "The queue is paused." : "The queue is running.");
  }

  const tabs: Tab[] = [
    ...JOB_STATES.map((tab) => ({
      label: (
        <>
          {capitalised(tab)} {queue && <Badge>{formatNumber(queue.counts[tab])}</Badge>}
        </>
      ),
      href: linkTo("queues", { name, state: tab }),
      isCurrent: !panel && tab === state,
    })),
    ...Object.keys(PANELS).map((tab) => ({
      label: capitalised(tab),
      href: linkTo("queues", { name, tab }),
      isCurrent: tab === panel,
    })),
  ];
  const pause = status.data && (
    <ActionButton
      label={status.data.paused ? "Resume queue" : "Pause queue"}
      needs={["queues:write", name]}
      action={action}
      onAct={() => setPaused(!status.data?.paused)}
    />
  );

  return (
    <View title={name} back={["Queues", linkTo("queues")]} actions={pause}>
      <ErrorNote error={action.error} />
      {queue?.paused && <p class="note warn">Paused: this queue takes jobs, and hands none out.</p>}
      <Tabs label="Parts of the queue" tabs={tabs} />
      {Panel ? <Panel queue={name} /> : <Jobs queue={name} state={state} onChange={status.reload} />}
    </View>
  );
}
