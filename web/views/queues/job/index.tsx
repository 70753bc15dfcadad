import { path } from "../../../api/client.js";
import type { Job } from "../../../api/types.js";
import { Card, View } from "../../../components/layout.js";
import { ErrorNote, Loaded } from "../../../components/states.js";
import { Facts, Json, Time } from "../../../components/values.js";
import { countOf, formatDuration } from "../../../format.js";
import { useAction } from "../../../hooks/use-action.js";
import { useLoad } from "../../../hooks/use-load.js";
import { linkHere, linkTo } from "../../../place.js";
import { JobStatus } from "../states.js";
import { JobButtons } from "./buttons.js";
import { FlowTree } from "./flow.js";
import { Failures, Logs, Steps } from "./runs.js";

/** The job with an id, or else the newest one with a key. */
export function JobView({ queue, id, jobKey = "" }: { queue: string; id?: string; jobKey?: string }) {
  const load = useLoad<Job>(
    id ? path`v1/queues/${queue}/jobs/${id}` : path`v1/queues/${queue}/keys/${jobKey}`,
  );
  const action = useAction();
  return (
    <View
      title={`Job ${load.data?.id ?? id ?? `with the key ${jobKey}`}`}
      back={[queue, linkHere({ id: undefined, key: undefined })]}
      actions={
        load.data && <JobButtons queue={queue} job={load.data} action={action} onChange={load.reload} />
      }
    >
      <ErrorNote error={action.error} />
      <Loaded load={load}>
        {(job) => (
          <>
            <div class="pair">
              <Details queue={queue} job={job} />
              <Contents {...job} />
            </div>
            <FlowTree key={job.id} queue={queue} job={job} />
            <Failures {...job} />
            <Steps {...job} />
            <Logs {...job} />
          </>
        )}
      </Loaded>
    </View>
  );
}

const timeIfAny = (at: string | null) => at && <Time at={at} />;

function Details({ queue, job }: { queue: string; job: Job }) {
  const { state, startedAt, finishedAt, group, scheduleId } = job;
  return (
    <Card title="Details">
      <Facts
        of={{
          State: <JobStatus {...job} />,
          Name: job.name,
          Key: job.key,
          Group: group && <a href={linkTo("queues", { name: queue, state, group })}>{group}</a>,
          Attempts: `${job.attempts} of ${job.maxAttempts}`,
          Priority: job.priority,
          "Waits for": job.pendingChildren > 0 && countOf(job.pendingChildren, "job"),
          Schedule: scheduleId && (
            <a href={linkTo("queues", { name: queue, tab: "schedules" })}>{scheduleId}</a>
          ),
          "Scheduled for": timeIfAny(job.scheduledAt),
          Added: timeIfAny(job.createdAt),
          Due: timeIfAny(job.runAt),
          Started: timeIfAny(startedAt),
          "Lease ends": timeIfAny(job.leaseExpiresAt),
          Finished: timeIfAny(finishedAt),
          Took:
            state === "completed" &&
            startedAt &&
            finishedAt &&
            formatDuration(Date.parse(finishedAt) - Date.parse(startedAt)),
          "Trace id": job.traceparent?.split("-")[1],
        }}
      />
    </Card>
  );
}

function Contents({ data, progress, result, error }: Job) {
  return (
    <Card title="Contents">
      <Facts
        of={{
          Data: <Json value={data} />,
          Progress: progress !== null && <Json value={progress} />,
          Result: result !== null && <Json value={result} />,
          Error: error && <pre class="failure">{error}</pre>,
        }}
      />
    </Card>
  );
}
