import { path } from "../../api/client.js";
import type { Job } from "../../api/types.js";
import { Card, View } from "../../components/layout.js";
import { ErrorNote, Loaded } from "../../components/states.js";
import { Facts, Json, Time } from "../../components/values.js";
import { useAction } from "../../hooks/use-action.js";
import { useLoad } from "../../hooks/use-load.js";
import { linkHere } from "../../place.js";
import { JobButtons } from "./job-buttons.js";
import { JobStatus } from "./states.js";

export function JobView({ queue, id }: { queue: string; id: string }) {
  const load = useLoad<Job>(path`v1/queues/${queue}/jobs/${id}`);
  const action = useAction();
  return (
    <View
      title={`Job ${id}`}
      back={[queue, linkHere({ id: undefined })]}
      actions={
        load.data && <JobButtons queue={queue} job={load.data} action={action} onChange={load.reload} />
      }
    >
      <ErrorNote error={action.error} />
      <Loaded load={load}>{(job) => <Details {...job} />}</Loaded>
    </View>
  );
}

function Details(job: Job) {
  return (
    <Card title="Details">
      <Facts
        of={{
          State: <JobStatus {...job} />,
          Attempts: `${job.attempts} of ${job.maxAttempts}`,
          Priority: job.priority,
          Added: <Time at={job.createdAt} />,
          Due: job.runAt && <Time at={job.runAt} />,
          "Lease ends": job.leaseExpiresAt && <Time at={job.leaseExpiresAt} />,
          Finished: job.finishedAt && <Time at={job.finishedAt} />,
          Data: <Json value={job.data} />,
          Progress: job.progress !== null && <Json value={job.progress} />,
          Result: job.result !== null && <Json value={job.result} />,
          Error: job.error && <pre class="failure">{job.error}</pre>,
        }}
      />
    </Card>
  );
}
