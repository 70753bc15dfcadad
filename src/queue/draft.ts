// A job that has been checked, and is not stored yet.
import { JsonText, keepDigits } from "../support/exact-numbers.js";
import { checkIdempotencyKey, fingerprint } from "../support/idempotency.js";
import { currentTraceparent } from "../support/tracing.js";
import type { AddedJob, AddJobOptions } from "./job.js";
import { checkOptions, checkTiming, dataToJson } from "./options.js";
import type { AddOutcome, Once, Timing } from "./store/add.js";
import { createdMs, freshJob, iso } from "./store/describe.js";
import { DEFAULT_OPTIONS, dataJsonOf, encodeRecord, type StoredOptions } from "./store/record.js";

export interface Draft {
  data: unknown;
  /** The options that were given, if any. A repeat is known by these, even after `defaults` have changed. */
  given: AddJobOptions | undefined;
  defaults: StoredOptions;
  options: StoredOptions;
  traceparent: string | undefined;
  timing: Timing;
  record: string;
  idempotencyKey: string | undefined;
  /** Whether `addPlain` can add it. */
  isPlain: boolean;
}

export function toDraft(data: unknown, given: AddJobOptions, defaults: StoredOptions, path = ""): Draft {
  const options = checkOptions(given, defaults, path);
  const timing = checkTiming(given, path);
  const idempotencyKey = checkIdempotencyKey(given.idempotencyKey, `${path}idempotencyKey`);
  const traceparent = currentTraceparent();
  return {
    data,
    given: options === defaults ? undefined : { ...given },
    defaults,
    options,
    traceparent,
    timing,
    record: encodeRecord(traceparent ? { ...options, traceparent } : options, dataToJson(data, path)),
    idempotencyKey,
    isPlain: timing.delayMs !== undefined && !(options.key || options.group || idempotencyKey),
  };
}

/** What an idempotency record knows a request by. Earlier releases read the same records. */
export function identify(drafts: Draft[]): Omit<Once, "keyIndex"> {
  const digest = (optionsOf: (draft: Draft) => StoredOptions) =>
    fingerprint(
      drafts.map((draft) => [
        JSON.parse(dataJsonOf(draft.record)),
        optionsOf(draft),
        draft.timing.delayMs ?? draft.timing,
      ]),
    );
  const { defaults } = drafts[0] as Draft;
  const filledIn = digest(({ options }) => options);
  const asked =
    defaults === DEFAULT_OPTIONS
      ? filledIn
      : digest(({ given = {} }) => checkOptions(given, DEFAULT_OPTIONS));
  return {
    fingerprint: filledIn,
    asked,
    defaults: asked === filledIn ? undefined : JSON.stringify(defaults),
  };
}

/** The job as it was when it was added. */
export function toAddedJob(draft: Draft, id: string, outcome?: AddOutcome): AddedJob {
  const { data, timing, given = {} } = draft;
  const firstDefaults = outcome?.defaults && { ...DEFAULT_OPTIONS, ...JSON.parse(outcome.defaults) };
  const job: AddedJob = freshJob(
    id,
    data ?? null,
    firstDefaults ? checkOptions(given, firstDefaults) : draft.options,
  );
  if (data instanceof JsonText) keepDigits(job, "data", data.text).data = data.toJSON();
  if (draft.traceparent) job.traceparent = draft.traceparent;
  if (job.key !== null) job.duplicate = outcome?.isDuplicate === true;
  if (timing.delayMs === 0) return job;

  const { delayMs, debounceMs = 0, maxDebounceMs = Infinity } = timing;
  const dueAt = timing.runAt ?? createdMs(id) + (delayMs ?? Math.min(debounceMs, maxDebounceMs));
  if (dueAt <= createdMs(id)) return job;
  return Object.assign(job, { state: "delayed", runAt: outcome?.isFollower ? null : iso(dueAt) });
}
