// A flow's root is added in one step with a plan for the rest, which any process can carry out.
import { MAX_PER_CALL, type PlannedJob } from "../store/flows.js";
import type { FlowJob } from "./tree.js";

export const MAX_PART_BYTES = 2 * 1024 * 1024;

/** Jobs that one script adds, as the words of each `PlannedJob`. */
export interface Part {
  queue: string;
  words: string[];
}

export interface Plan {
  /** One for each level, so that a parent exists before a child can report to it. */
  waves: Part[][];
  /** The jobs that have children, as [queue, id]. */
  parents: [queue: string, id: string][];
}

/** `jobs` come level by level. */
export function toPlan(
  jobs: FlowJob[],
  toPlanned: (job: FlowJob) => PlannedJob,
): { rootWords: string[]; plan: Plan } {
  const plan: Plan = { waves: [], parents: [] };
  const rootPart = newPart((jobs[0] as FlowJob).queue);
  const withRoot = new Set<FlowJob | undefined>([undefined]);
  const openParts = new Map<string, OpenPart>();
  let level = 0;
  for (const job of jobs) {
    const planned = toPlanned(job);
    if (job.children.length > 0) plan.parents.push([job.queue, planned[0]]);
    if (job.queue === rootPart.part.queue && withRoot.has(job.parent) && hasRoom(rootPart)) {
      withRoot.add(job);
      addTo(rootPart, planned);
      continue;
    }

    if (job.level > level) {
      level = job.level;
      plan.waves.push([]);
      openParts.clear();
    }
    let open = openParts.get(job.queue);
    if (!open || !hasRoom(open)) {
      open = newPart(job.queue);
      openParts.set(job.queue, open);
      plan.waves.at(-1)?.push(open.part);
    }
    addTo(open, planned);
  }
  return { rootWords: rootPart.part.words, plan };
}

interface OpenPart {
  part: Part;
  count: number;
  bytes: number;
}

function newPart(queue: string): OpenPart {
  return { part: { queue, words: [] }, count: 0, bytes: 0 };
}

function hasRoom({ count, bytes }: OpenPart): boolean {
  return count < MAX_PER_CALL && bytes < MAX_PART_BYTES;
}

function addTo(open: OpenPart, job: PlannedJob): void {
  open.part.words.push(...job);
  open.count++;
  open.bytes += job[1].length + job[2].length;
}
