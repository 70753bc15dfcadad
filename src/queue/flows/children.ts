// What a parent has heard from its children. It is kept with the parent, so it outlasts them.
import type { ModuleContext } from "../../redis/context.js";
import { keepDigits } from "../../support/exact-numbers.js";
import { noSuchJob } from "../errors.js";
import type { ChildFailure } from "../job.js";
import { type ChildState, decodeChildNote } from "../store/family.js";
import { readChildNotes, readFamilies } from "../store/flows.js";
import type { QueueKeys } from "../store/keys.js";

const NOTES_PER_CALL = 2_000;

export type JobAddress = [queue: string, id: string];

export interface ChildOutcome {
  queue: string;
  id: string;
  state: ChildState;
  /** Its result or its error. */
  outcomeJson: string;
}

export async function readChildren(
  { redis }: ModuleContext,
  keys: QueueKeys,
  id: string,
): Promise<ChildOutcome[]> {
  const [family] = await redis.runBatched(readFamilies, keys.working, [id]);
  if (!family) throw noSuchJob();
  const children: JobAddress[] = JSON.parse(family[2] ?? "[]");
  const notes: (string | null)[] = [];
  while (notes.length < children.length) {
    const count = Math.min(children.length - notes.length, NOTES_PER_CALL);
    notes.push(...(await redis.run(readChildNotes, keys.working, [id, notes.length, count])));
  }
  return children.map(([queue, id], index) => {
    const note = notes[index];
    return { queue, id, ...(note ? decodeChildNote(note) : { state: "pending", outcomeJson: "null" }) };
  });
}

export function resultsOf<Result>(children: ChildOutcome[]): Result[] {
  return children.map(({ state, outcomeJson }) => (state === "completed" ? JSON.parse(outcomeJson) : null));
}

export function failuresOf(children: ChildOutcome[]): ChildFailure[] {
  return children.flatMap(({ queue, id, state, outcomeJson }, index) =>
    state === "dead" ? [{ index, queue, id, error: JSON.parse(outcomeJson) }] : [],
  );
}

/** A child, as its parent knows it. */
export interface FlowChild {
  queue: string;
  id: string;
  /** `dead` also stands for cancelled and removed. */
  state: ChildState;
  result: unknown;
  error: string | null;
}

export function toFlowChild({ queue, id, state, outcomeJson }: ChildOutcome): FlowChild {
  const outcome = JSON.parse(outcomeJson);
  if (state !== "completed") return { queue, id, state, result: null, error: outcome };
  return keepDigits({ queue, id, state, result: outcome, error: null }, "result", outcomeJson);
}
