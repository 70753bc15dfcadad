import { type Batcher, MAX_BATCH_COST, STEP_COST } from "../redis/batch.js";
import { MISMATCH } from "../redis/idempotency.js";
import { checkList, checkOptionNames } from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { checkIdempotencyKey, idempotencyMismatch } from "../support/idempotency.js";
import type { QueueContext } from "./context.js";
import { type Draft, identify, toAddedJob, toDraft } from "./draft.js";
import { queueFull } from "./errors.js";
import type { AddedJob, AddJobOptions, NewJob } from "./job.js";
import { MAX_CALL_BYTES } from "./limits.js";
import { ADD_OPTIONS } from "./options.js";
import {
  type AddCall,
  type AddOutcome,
  addAny,
  addPlain,
  FULL,
  type Once,
  REPLACES_TOO_MUCH,
} from "./store/add.js";
import { readJobs } from "./store/admin.js";
import { decodeJob, type StoredJob } from "./store/describe.js";
import type { QueueKeys } from "./store/keys.js";
import type { StoredOptions } from "./store/record.js";

const ITEM_FIELDS = [...ADD_OPTIONS, "data"];
const JOB_COST = 4 * STEP_COST;
/** It reads the job that it replaces, which may hold 1 MB. */
const DEBOUNCED_COST = MAX_BATCH_COST / 16;

const REFUSALS = {
  [FULL]: queueFull,
  [MISMATCH]: idempotencyMismatch,
  [REPLACES_TOO_MUCH]: () =>
    new CorralError("TOO_LARGE", "a batch may replace 16 MB of debounced jobs. Split it."),
};

/** Jobs that are added together or not at all. */
interface Addition {
  keys: QueueKeys;
  drafts: Draft[];
  idempotencyKey?: string;
}

/** For jobs that use nothing but the plain script, the first of their consecutive ids. */
type Added = number | { outcomes: AddOutcome[]; duplicates: Map<string, StoredJob> };

/** Adds jobs. The adds of one tick reach each queue in one script call. */
export class Producer {
  private readonly batcher: Batcher<Addition, Added>;

  constructor(private readonly context: QueueContext) {
    this.batcher = context.redis.batcher((additions) => this.send(additions));
  }

  async add(
    keys: QueueKeys,
    data: unknown,
    given: AddJobOptions,
    defaults: StoredOptions,
  ): Promise<AddedJob> {
    checkOptionNames(given, ADD_OPTIONS);
    const draft = toDraft(data, given, defaults);
    const addition = { keys, drafts: [draft] };
    const added = await this.batcher.add(addition, keys.name, draft.record.length + costOf(draft), keys.meta);
    if (typeof added === "number") return toAddedJob(draft, String(added));
    return (await this.toJobs(addition, added))[0] as AddedJob;
  }

  async addMany(
    keys: QueueKeys,
    items: readonly NewJob[],
    idempotencyKey: string | undefined,
    defaults: StoredOptions,
  ): Promise<AddedJob[]> {
    let bytes = 0;
    const drafts = Array.from(checkList("items", items), (item, index) => {
      if (typeof item !== "object" || item === null || !("data" in item)) {
        throw invalidInput(`items.${index}`, "must be an object with data");
      }
      const path = `items.${index}.`;
      checkOptionNames(item, ITEM_FIELDS, path);
      const draft = toDraft(item.data, item, defaults, path);
      bytes += Buffer.byteLength(draft.record);
      if (bytes > MAX_CALL_BYTES) throw new CorralError("TOO_LARGE", "a batch may hold 16 MB. Split it.");
      return draft;
    });
    if (drafts.length === 0) return [];
    checkSharedKeys(drafts);
    const addition = { keys, drafts, idempotencyKey: checkIdempotencyKey(idempotencyKey) };
    const cost = drafts.reduce((sum, draft) => sum + costOf(draft), bytes);
    const added = await this.batcher.add(addition, keys.name, cost, keys.meta);
    if (typeof added !== "number") return this.toJobs(addition, added);
    return drafts.map((draft, index) => toAddedJob(draft, String(added + index)));
  }

  private async send(additions: Addition[]): Promise<(Added | Error)[]> {
    const { keys } = additions[0] as Addition;
    const records: string[] = [];
    let isPlain = true;
    for (const { drafts, idempotencyKey } of additions) {
      for (const draft of drafts) {
        records.push(draft.record);
        isPlain &&= draft.isPlain && idempotencyKey === undefined;
      }
    }
    const [dues, relist, added] = await (isPlain
      ? this.sendPlain(keys, additions, records)
      : this.sendAny(keys, additions, records));
    this.context.noteDues(keys, dues);
    // The jobs are in, so a failure here must not fail the add.
    if (relist) await this.context.names.add(keys.name).catch(this.context.onError);
    return added.map((each) => (typeof each === "string" ? REFUSALS[each]() : each));
  }

  private async sendPlain(keys: QueueKeys, additions: Addition[], records: string[]) {
    const delays = additions.map(({ drafts }) => drafts.map(({ timing }) => timing.delayMs));
    const isOneLine = additions.every(({ drafts }) =>
      drafts.every(({ timing, options }) => timing.delayMs === 0 && options.priority === 0),
    );
    const [dues, relist, outcomes] = await this.context.redis.run(addPlain, keys.adding, [
      keys.channelRoot,
      JSON.stringify(delays),
      isOneLine ? 1 : 0,
      ...records,
    ]);
    return [dues, relist, typeof outcomes === "number" ? firstIdsOf(additions, outcomes) : outcomes] as const;
  }

  private async sendAny(keys: QueueKeys, additions: Addition[], records: string[]) {
    const declared = [...keys.working];
    const once = (key: string | undefined, drafts: Draft[]): Once | undefined =>
      key === undefined
        ? undefined
        : { keyIndex: declared.push(...keys.idempotency(key)) - 1, ...identify(drafts) };
    const calls: AddCall[] = additions.map(({ drafts, idempotencyKey }) => ({
      once: once(idempotencyKey, drafts),
      items: drafts.map((draft) => ({ ...draft.timing, once: once(draft.idempotencyKey, [draft]) })),
    }));
    const [dues, relist, json, stored] = await this.context.redis.run(addAny, declared, [
      keys.channelRoot,
      JSON.stringify(calls),
      ...records,
    ]);
    const duplicates = new Map(stored.filter((job) => job !== null).map((job) => [job[0], job]));
    const replies: (AddOutcome[] | keyof typeof REFUSALS)[] = JSON.parse(json);
    const added = replies.map((outcomes) =>
      typeof outcomes === "string" ? outcomes : { outcomes, duplicates },
    );
    return [dues, relist, added] as const;
  }

  private async toJobs({ keys, drafts }: Addition, { outcomes, duplicates }: Exclude<Added, number>) {
    const unread = outcomes
      .filter(({ id, isDuplicate }) => isDuplicate && !duplicates.has(id))
      .map(({ id }) => id);
    while (unread.length > 0) {
      const jobs = await this.context.redis.run(readJobs, keys.working, unread);
      for (const job of jobs) if (job) duplicates.set(job[0], job);
      unread.splice(0, jobs.length);
    }
    return outcomes.map((outcome, index): AddedJob => {
      const stored = outcome.isDuplicate && duplicates.get(outcome.id);
      return stored
        ? { ...decodeJob(stored), duplicate: true }
        : toAddedJob(drafts[index] as Draft, outcome.id, outcome);
    });
  }
}

/** Beside its bytes. */
function costOf({ timing }: Draft): number {
  return timing.debounceMs ? DEBOUNCED_COST : JOB_COST;
}

function firstIdsOf(additions: Addition[], firstOfAll: number): number[] {
  let next = firstOfAll;
  return additions.map(({ drafts }) => {
    next += drafts.length;
    return next - drafts.length;
  });
}

/** The script checks each item against Redis before it adds any, and so cannot see a clash between two of them. */
function checkSharedKeys(drafts: Draft[]): void {
  const firsts = new Map<string, Draft>();
  for (const draft of drafts) {
    if (draft.idempotencyKey === undefined) continue;
    const first = firsts.get(draft.idempotencyKey);
    if (!first) firsts.set(draft.idempotencyKey, draft);
    else if (identify([first]).fingerprint !== identify([draft]).fingerprint) throw idempotencyMismatch();
  }
}
