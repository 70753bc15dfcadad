import { isMainThread } from "node:worker_threads";
import { PermanentJobError, RetryLaterError } from "../../../dist/src/index.js";

export default {
  spin: ({ data }) => {
    for (const end = Date.now() + data; Date.now() < end; );
    return { isMainThread };
  },
  steps: async (job) => {
    const drawn = await job.step("draw", () => Math.random());
    job.log(`drew ${drawn}`);
    await job.sleep("nap", 1);
    job.reportProgress(100);
    job.log("done");
    return drawn;
  },
  permanent: () => {
    throw new PermanentJobError("no", { cause: () => "cannot leave a thread" });
  },
  later: () => {
    throw new RetryLaterError(3_600_000);
  },
  exit: () => process.exit(1),
};
