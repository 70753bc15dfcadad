import type { Job, JobState } from "../../api/types.js";
import { Status, type Tone } from "../../components/values.js";
import { capitalised } from "../../format.js";

const TONES: Record<JobState, Tone | undefined> = {
  waiting: undefined,
  delayed: "warn",
  active: undefined,
  completed: "good",
  dead: "bad",
};

export const JOB_STATES = Object.keys(TONES) as JobState[];

export function JobStatus({ state }: Pick<Job, "state">) {
  return <Status tone={TONES[state]}>{capitalised(state)}</Status>;
}
