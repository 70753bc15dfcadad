import { setTimeout as delay } from "node:timers/promises";
import { MAX_BATCH_COST, STEP_COST } from "../../redis/batch.js";
import { NameIndex } from "../../redis/name-index.js";
import type { Script } from "../../redis/script.js";
import { CorralError } from "../../support/errors.js";
import type { QueueContext } from "../context.js";
import type { DueWork } from "../due-timers.js";
import { RETRY_MS } from "../limits.js";
import type { Dues } from "../store/commit.js";
import type { HandoverHead } from "../store/family.js";
import * as scripts from "../store/flows.js";
import { flowNamesKey, QueueKeys } from "../store/keys.js";
import type { JobAddress } from "./children.js";
import { MAX_PART_BYTES, type Part, type Plan } from "./plan.js";

/** Keeps one pass short. The rest follows at once. */
const MAX_ROUNDS = 50;
/** With `RETRY_MS` between them, long enough for the claim of a dead process to run out. */
const MAX_WAITS = 12;

/** A script that goes through its words as far as its budget allows. */
type Covering = Script<never, [dues: Dues, covered: number]>;

/** Delivers what one queue of a flow has to tell another. A delivery can be repeated, and is deleted only after it. */
export class Handovers implements DueWork {
  readonly names: NameIndex;

  constructor(private readonly context: QueueContext) {
    this.names = new NameIndex(context.redis, flowNamesKey(context));
  }

  async runDue(keys: QueueKeys): Promise<number | null> {
    let delivered: string[] = [];
    for (let round = 1; ; round++) {
      const count = round < MAX_ROUNDS ? scripts.MAX_PER_CALL : 0;
      const [now, nextInMs, claimed] = await this.claim(keys, count, delivered);
      if (claimed.length === 0) return nextInMs;
      delivered = await this.deliver(keys, claimed, now);
    }
  }

  /** Resolves once a queue that is being deleted has nothing left to tell. */
  async deliverAll(keys: QueueKeys): Promise<void> {
    for (let waits = 0; waits < MAX_WAITS; ) {
      const nextInMs = await this.runDue(keys);
      if (nextInMs === null) return;
      if (nextInMs <= 0) continue;
      waits++;
      await delay(RETRY_MS);
    }
    throw new CorralError(
      "BUSY",
      "another queue of its flows cannot be reached, so this one is paused and not yet deleted. Try again.",
    );
  }

  /** Adds the rest of a flow, whose plan was claimed at `claimedAt`. */
  async carryOut(rootKeys: QueueKeys, handoverId: string, plan: Plan, claimedAt: number): Promise<void> {
    for (const wave of plan.waves) {
      await Promise.all(wave.map((part) => this.addPart(part, claimedAt + scripts.PLAN_VALID_MS)));
    }
    await Promise.all(
      byQueue(plan.parents).map(([queue, ids]) => this.cover(scripts.cancelAgain, queue, [], ids)),
    );
    await this.claim(rootKeys, 0, [handoverId]);
    await Promise.all(
      plan.waves
        .flat()
        .map((part) => this.context.redis.runBatched(scripts.forgetPart, [this.markerOf(part)], [])),
    );
  }

  private claim(keys: QueueKeys, count: number, deliveredIds: string[]) {
    const cost = count > 0 ? MAX_BATCH_COST / 8 : 0;
    return this.context.redis.runBatched(scripts.claimHandovers, keys.working, [count, ...deliveredIds], {
      cost,
    });
  }

  /** Gives the ids to delete. One queue that is away does not hold up the others, and its turn comes again. */
  private async deliver(
    keys: QueueKeys,
    claimed: [id: string, handover: string][],
    now: number,
  ): Promise<string[]> {
    const news: [queue: string, claimed: [id: string, handover: string]][] = [];
    const deliveries: Promise<string[]>[] = [];
    for (const [id, handover] of claimed) {
      const headEnd = handover.indexOf("\n");
      const head: HandoverHead = JSON.parse(handover.slice(0, headEnd));
      const body = () => JSON.parse(handover.slice(headEnd));
      if (head.kind === "news") news.push([head.parent.queue, [id, handover]]);
      else if (head.kind === "cancel") deliveries.push(this.cancel(body()).then(() => [id]));
      else deliveries.push(this.carryOut(keys, id, body(), now).then(() => []));
    }
    for (const [queue, items] of byQueue(news)) {
      const handovers = items.map(([, handover]) => handover);
      const told = this.cover(scripts.deliverNews, queue, [keys.name], handovers);
      deliveries.push(told.then(() => items.map(([id]) => id)));
    }

    const outcomes = await Promise.allSettled(deliveries);
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (failure) this.context.onError(failure.reason);
    return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  }

  private async cancel(children: JobAddress[]): Promise<void> {
    await Promise.all(
      byQueue(children).map(([queue, ids]) => this.cover(scripts.deliverCancels, queue, [], ids)),
    );
  }

  private async addPart(part: Part, validUntil: number): Promise<void> {
    const keys = new QueueKeys(this.context, part.queue);
    const [dues, isAdded] = await this.context.redis.runBatched(
      scripts.addPart,
      [...keys.working, this.markerOf(part)],
      [keys.channelRoot, validUntil, ...part.words],
      { cost: part.words.length * STEP_COST },
    );
    this.context.noteDues(keys, dues);
    if (!isAdded)
      throw new CorralError("WAIT_TIMEOUT", "adding a flow took too long. It will be taken up again.");
  }

  private markerOf({ queue, words }: Part): string {
    return new QueueKeys(this.context, queue).addedMarker(words[0] as string);
  }

  private async cover(script: Covering, queue: string, leading: string[], words: string[]): Promise<void> {
    const keys = new QueueKeys(this.context, queue);
    for (let from = 0; from < words.length; ) {
      let bytes = 0;
      const some = words.slice(from, from + scripts.MAX_PER_CALL).filter((word) => {
        const hasRoom = bytes < MAX_PART_BYTES;
        bytes += word.length;
        return hasRoom;
      });
      const [dues, covered] = await this.context.redis.run(script, keys.working, [
        keys.channelRoot,
        ...leading,
        ...some,
      ] as never);
      this.context.noteDues(keys, dues);
      from += covered;
    }
  }
}

export function byQueue<Item>(pairs: [queue: string, item: Item][]): [queue: string, items: Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const [queue, item] of pairs) {
    const items = groups.get(queue);
    if (items) items.push(item);
    else groups.set(queue, [item]);
  }
  return [...groups];
}
