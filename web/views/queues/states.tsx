import type { JobState } from "../../api/types.js";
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

export function isFinished(state: JobState): boolean {
  return state === "completed" || state === "dead";
}

/** A null state is that of a job in a flow which is no longer kept. */
export function JobStatus({ state, cancelled }: { state: JobState | null; cancelled?: boolean }) {
  if (cancelled) return <Status tone="warn">{state === "dead" ? "Cancelled" : "Cancelling"}</Status>;
  return state ? <Status tone={TONES[state]}>{capitalised(state)}</Status> : <Status>Gone</Status>;
}

/** Whether a queue or a group starts jobs. */
export function RunStatus({ paused, heldUntil }: { paused: boolean; heldUntil: string | null }) {
  if (paused) return <Status tone="warn">Paused</Status>;
  return heldUntil ? <Status tone="warn">Held</Status> : <Status tone="good">Running</Status>;
}
