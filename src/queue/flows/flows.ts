import { STEP_COST } from "../../redis/batch.js";
import { MISMATCH } from "../../redis/idempotency.js";
import { checkName, checkOptionNames } from "../../support/checks.js";
import { hasCode } from "../../support/errors.js";
import { checkIdempotencyKey, idempotencyMismatch } from "../../support/idempotency.js";
import { currentTraceparent } from "../../support/tracing.js";
import type { QueueContext } from "../context.js";
import { queueFull } from "../errors.js";
import type { JobState } from "../job.js";
import { FULL } from "../store/add.js";
import { MAX_PER_CALL, readFamilies, reserveIds, storeFlow } from "../store/flows.js";
import { QueueKeys } from "../store/keys.js";
import { type JobAddress, readChildren } from "./children.js";
import { byQueue, type Handovers } from "./handovers.js";
import { toPlan } from "./plan.js";
import {
  type AddedFlow,
  type FirstIds,
  type FlowNode,
  fingerprintOf,
  layOut,
  toAddedFlow,
  toPlannedJob,
} from "./tree.js";

export interface AddFlowOptions {
  /** For 24 hours, a repeat with this key adds nothing and gets the first answer. */
  idempotencyKey?: string;
}

/** A job and all that is below it. */
export interface Flow {
  id: string;
  queue: string;
  name: string | null;
  /** Null for a job that is gone and has told its parent nothing, or is still being added. */
  state: JobState | null;
  /** Empty for a job that is no longer kept. */
  children: Flow[];
}

/** Trees of jobs, across queues. A parent runs when its children have completed. */
export class Flows {
  /** @internal */
  constructor(
    private readonly context: QueueContext,
    private readonly handovers: Handovers,
  ) {}

  /** Adds a tree of up to 10,000 jobs and 100 levels, whole or not at all. */
  async add(flow: FlowNode, options: AddFlowOptions = {}): Promise<AddedFlow> {
    checkOptionNames(options, ["idempotencyKey"]);
    const idempotencyKey = checkIdempotencyKey(options.idempotencyKey);
    const traceparent = currentTraceparent();
    const { jobs, counts } = layOut(flow);
    const [root] = jobs as [(typeof jobs)[number]];
    const { firstIds, hasRoom } = await this.setIdsAside(counts);
    const { rootWords, plan } = toPlan(jobs, (job) => toPlannedJob(job, firstIds, traceparent));

    const keys = new QueueKeys(this.context, root.queue);
    const [dues, outcome, handoverId, now = 0] = await this.context.redis.runBatched(
      storeFlow,
      idempotencyKey ? [...keys.working, keys.flowIdempotency(idempotencyKey)] : keys.working,
      [
        keys.channelRoot,
        idempotencyKey ? fingerprintOf(jobs) : "",
        JSON.stringify([...firstIds]),
        hasRoom ? 1 : 0,
        // Joined here, since Lua would copy all of it.
        plan.waves.length > 0 ? `{"kind":"plan"}\n${JSON.stringify(plan)}` : "",
        ...rootWords,
      ],
      { cost: rootWords.length * STEP_COST },
    );
    this.context.noteDues(keys, dues);
    if (outcome === MISMATCH) throw idempotencyMismatch();
    if (outcome === FULL) throw queueFull();
    // The flow exists now. If this fails, any process that meets the root's queue adds the rest.
    if (handoverId) await this.handovers.carryOut(keys, handoverId, plan, now).catch(this.context.onError);
    return toAddedFlow(root, new Map(JSON.parse(outcome)));
  }

  /** The tree below any job, with states. Null if there is no such job. */
  async get(queue: string, id: string): Promise<Flow | null> {
    const root = unread([checkName("queue", queue), checkName("id", id)]);
    const parents: Flow[] = [];
    for (let level = [root]; level.length > 0; level = level.flatMap(({ children }) => children)) {
      await Promise.all(
        byQueue(level.map((job) => [job.queue, job])).map(([name, jobs]) => this.read(name, jobs)),
      );
      parents.push(...level.filter(({ children }) => children.length > 0));
    }
    for (const parent of parents) await this.recallDropped(parent);
    return root.state && root;
  }

  private async setIdsAside(counts: Map<string, number>): Promise<{ firstIds: FirstIds; hasRoom: boolean }> {
    const { context, handovers } = this;
    const firstIds: FirstIds = new Map();
    let hasRoom = true;
    const setAside = async ([queue, count]: [string, number]) => {
      const keys = new QueueKeys(context, queue);
      const [[, firstId, isRoomy]] = await Promise.all([
        context.redis.runBatched(reserveIds, keys.working, [keys.channelRoot, count]),
        context.names.add(queue),
        handovers.names.add(queue),
      ]);
      firstIds.set(queue, firstId);
      hasRoom &&= isRoomy === 1;
    };
    await Promise.all([...counts].map(setAside));
    return { firstIds, hasRoom };
  }

  private async read(queue: string, jobs: Flow[]): Promise<void> {
    const keys = new QueueKeys(this.context, queue);
    for (let from = 0; from < jobs.length; ) {
      const ids = jobs.slice(from, from + MAX_PER_CALL).map(({ id }) => id);
      for (const family of await this.context.redis.run(readFamilies, keys.working, ids)) {
        const job = jobs[from++] as Flow;
        if (!family) continue;
        const [state, name, children] = family;
        Object.assign(job, {
          state,
          name,
          children: (JSON.parse(children ?? "[]") as JobAddress[]).map(unread),
        });
      }
    }
  }

  /** Retention may have dropped a child, but its parent knows how it ended. */
  private async recallDropped({ queue, id, children }: Flow): Promise<void> {
    if (children.every(({ state }) => state !== null)) return;
    try {
      const heard = await readChildren(this.context, new QueueKeys(this.context, queue), id);
      for (const [index, child] of children.entries()) {
        const state = heard[index]?.state;
        if (state === "completed" || state === "dead") child.state ??= state;
      }
    } catch (error) {
      if (!hasCode(error, "NOT_FOUND")) throw error;
    }
  }
}

function unread([queue, id]: JobAddress): Flow {
  return { id, queue, name: null, state: null, children: [] };
}
