import { useState } from "preact/hooks";
import { path } from "../../../api/client.js";
import type { Flow, Job } from "../../../api/types.js";
import { Card } from "../../../components/layout.js";
import { Loaded } from "../../../components/states.js";
import { formatNumber } from "../../../format.js";
import { useLoad } from "../../../hooks/use-load.js";
import { linkTo } from "../../../place.js";
import { JobStatus } from "../states.js";

/** A larger tree costs Redis too much to be read every few seconds. */
const MAX_LIVE_JOBS = 200;
const SHOWN_CHILDREN = 50;
/** Among many children, these come first. */
const URGENCY = ["dead", null, "active", "delayed", "waiting", "completed"];

const sizeOf = ({ children }: Flow): number => children.reduce((sum, child) => sum + sizeOf(child), 1);

/** The job's parent and the tree below it. Nothing, for a job that is in no flow. */
export function FlowTree({ queue, job: { id, parent, pendingChildren } }: { queue: string; job: Job }) {
  const [size, setSize] = useState(2);
  const isLarge = size > MAX_LIVE_JOBS;
  const flow = useLoad<Flow>(path`v1/flows/${queue}/${id}`, {
    isLive: !isLarge && (size > 1 || parent !== null),
    onData: (tree) => setSize(sizeOf(tree)),
  });
  if (!parent && pendingChildren === 0 && !flow.data?.children.length) return null;
  return (
    <Card
      title="Flow"
      about={
        parent && (
          <>
            Its parent is <JobLink {...parent} />
          </>
        )
      }
      actions={
        isLarge && (
          <button type="button" onClick={flow.reload}>
            Read again
          </button>
        )
      }
    >
      <Loaded load={flow}>
        {(tree) => (
          <ul class="tree">
            <Branch {...tree} />
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

function JobLink({ queue, id }: { queue: string; id: string }) {
  return (
    <a href={linkTo("queues", { name: queue, id })}>
      {queue} {id}
    </a>
  );
}

function Branch({ queue, id, name, state, children }: Flow) {
  const [count, setCount] = useState(SHOWN_CHILDREN);
  const ordered =
    children.length > SHOWN_CHILDREN
      ? children.toSorted((a, b) => URGENCY.indexOf(a.state) - URGENCY.indexOf(b.state))
      : children;
  return (
    <li>
      <p>
        <JobStatus state={state} /> <JobLink queue={queue} id={id} /> {name}
      </p>
      {children.length > 0 && (
        <ul>
          {ordered.slice(0, count).map((child) => (
            <Branch key={`${child.id} ${child.queue}`} {...child} />
          ))}
          {children.length > count && (
            <li>
              <button type="button" class="link" onClick={() => setCount(children.length)}>
                Show {formatNumber(children.length - count)} more
              </button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}
