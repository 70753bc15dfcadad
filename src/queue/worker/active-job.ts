import { checkName } from "../../support/checks.js";
import { hasCode, invalidInput } from "../../support/errors.js";
import { PermanentJobError } from "../errors.js";
import { type ChildOutcome, failuresOf, resultsOf } from "../flows/children.js";
import type { AsJson, ChildFailure } from "../job.js";
import { createdAt, decodeSteps, iso } from "../store/describe.js";
import { dataJsonOf, type StoredOptions } from "../store/record.js";
import { decodeRun } from "../store/run.js";
import type { EarlierRun } from "../store/select.js";
import type { Ending } from "./ending.js";
import { logLineJson, progressJson, sleepReport, stepReport } from "./lease-calls.js";

/** What a handler is given. Its methods also work when taken off it. */
export interface ActiveJob<Data = unknown> {
  /** 16 digits, given by the queue. */
  readonly id: string;
  /** The kind of job, if the add gave one. */
  readonly name: string | null;
  readonly data: Data;
  /** While this job is unfinished, an add with this key adds nothing. */
  readonly key: string | null;
  /** The tenant that it takes turns for. */
  readonly group: string | null;
  /** Deliveries so far, this one included. */
  readonly attempts: number;
  /** Deliveries before it is dead. */
  readonly maxAttempts: number;
  /** When it was added, as ISO 8601 text in UTC. */
  readonly createdAt: string;
  /** The schedule that added it. */
  readonly scheduleId: string | null;
  /** The run of that schedule which it stands for, however late it starts. */
  readonly scheduledAt: string | null;
  /** The latest that was reported, by an earlier attempt too. */
  readonly progress: unknown;
  /** Aborts at `timeoutMs`, a cancel, a sleep or a lost lease, and when a closing worker stops waiting. */
  readonly signal: AbortSignal;
  /** Stores any JSON value as the job's progress, in the background. */
  reportProgress(progress: unknown): void;
  /** Adds a line to the job's `logs`, in the background. */
  log(line: string): void;
  /** Runs `work` and stores its result as JSON. A later attempt gets that result, and does not run it again. */
  step<Result>(name: string, work: () => Result | Promise<Result>): Promise<AsJson<Result>>;
  /**
   * Ends this run at no cost of an attempt, and never settles in it. After `ms` the handler starts again on any
   * worker, and this call returns at once. Put what comes before it in steps.
   */
  sleep(name: string, ms: number): Promise<void>;
  /** The results of the job's children in a flow, in the order given. Null for one that failed. */
  childResults<Result = unknown>(): Promise<Result[]>;
  /** The children that died, were cancelled or were removed. */
  childFailures(): Promise<ChildFailure[]>;
}

/** What a job needs from its worker, which may be in another thread. Texts are JSON. */
export interface JobHost {
  readonly signal: AbortSignal;
  setProgress(json: string): void;
  log(json: string): void;
  /** Settles only if the job may go on. Without a step it stores nothing. */
  saveStep(step?: Ending): Promise<void>;
  sleep(sleep: Ending): void;
  readChildren(): Promise<ChildOutcome[]>;
}

/** A job as a reserve gives it. */
export interface JobParts {
  id: string;
  record: string;
  options: StoredOptions;
  earlierRun: EarlierRun | null | undefined;
}

export const never = (): Promise<never> => new Promise(() => undefined);

export class HandledJob<Data> implements ActiveJob<Data> {
  readonly id: string;
  readonly name: string | null;
  readonly data: Data;
  readonly key: string | null;
  readonly group: string | null;
  readonly attempts: number;
  readonly maxAttempts: number;
  readonly scheduleId: string | null;
  readonly scheduledAt: string | null;
  progress: unknown;
  readonly #host: JobHost;
  readonly #storedSteps: string | null | undefined;
  #steps: { results: Map<string, unknown>; used: Set<string> } | undefined;

  constructor({ id, record, options, earlierRun }: JobParts, host: JobHost) {
    const run = earlierRun && decodeRun(earlierRun[0]);
    this.id = id;
    this.name = options.name ?? null;
    this.data = JSON.parse(dataJsonOf(record));
    this.key = options.key ?? null;
    this.group = options.group ?? null;
    this.attempts = run?.attempts ?? 1;
    this.maxAttempts = options.maxAttempts;
    this.scheduleId = options.scheduleId ?? null;
    this.scheduledAt = options.scheduledAt ? iso(options.scheduledAt) : null;
    this.progress = run?.progressJson ? JSON.parse(run.progressJson) : null;
    this.#host = host;
    this.#storedSteps = earlierRun?.[1]?.[2];
  }

  get createdAt(): string {
    return createdAt(this.id);
  }

  get signal(): AbortSignal {
    return this.#host.signal;
  }

  // Getters, so that a job which uses none of them allocates none.

  get reportProgress(): ActiveJob["reportProgress"] {
    return (progress) => {
      this.#host.setProgress(progressJson(progress));
      this.progress = progress;
    };
  }

  get log(): ActiveJob["log"] {
    return (line) => this.#host.log(logLineJson(line));
  }

  get step(): ActiveJob["step"] {
    return async (name, work) => {
      if (typeof work !== "function") throw invalidInput("work", "must be a function");
      const results = this.#useStepName(name);
      if (results.has(name)) return results.get(name);
      await this.#host.saveStep();
      return this.#storeStep(name, await work());
    };
  }

  get sleep(): ActiveJob["sleep"] {
    return async (name, ms) => {
      const sleep = sleepReport(name, ms);
      if (this.#useStepName(name).has(name)) return;
      this.#host.sleep(sleep);
      return never();
    };
  }

  get childResults(): ActiveJob["childResults"] {
    return async () => resultsOf(await this.#host.readChildren());
  }

  get childFailures(): ActiveJob["childFailures"] {
    return async () => failuresOf(await this.#host.readChildren());
  }

  /** Gives the result as a later attempt will get it. */
  async #storeStep(name: string, result: unknown) {
    try {
      const step = stepReport(name, result);
      await this.#host.saveStep(step);
      return JSON.parse(step.value);
    } catch (cause) {
      if (!hasCode(cause, "INVALID_INPUT", "TOO_LARGE")) throw cause;
      // Another attempt would repeat work that was done, and fail in the same way.
      throw new PermanentJobError(`The result of the step "${name}" cannot be stored`, { cause });
    }
  }

  /** Gives the results that earlier attempts stored. */
  #useStepName(name: string): Map<string, unknown> {
    this.#steps ??= {
      results: new Map(decodeSteps(this.#storedSteps).map((step) => [step.name, step.result])),
      used: new Set(),
    };
    if (this.#steps.used.has(checkName("name", name))) {
      throw invalidInput(
        "name",
        `"${name}" was already used in this attempt. Give each step and sleep its own`,
      );
    }
    this.#steps.used.add(name);
    return this.#steps.results;
  }
}
