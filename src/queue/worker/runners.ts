// From what `work` is given to one function that runs a job.
import { invalidInput } from "../../support/errors.js";
import type { ActiveJob } from "./active-job.js";
import type { Delivery } from "./delivery.js";
import { type Ending, endingOfError, endingOfResult } from "./ending.js";

export type JobHandler<Data, Result> = (job: ActiveJob<Data>) => Result | Promise<Result>;

/** A handler for each `name` of a job. */
export type NamedHandlers<Data, Result> = Record<string, JobHandler<Data, Result>>;

export interface Runner {
  /** Never rejects. */
  run(delivery: Delivery): Promise<Ending>;
  close?(): Promise<void>;
}

export function toHandler(given: unknown, field = "handler"): JobHandler<unknown, unknown> {
  if (typeof given === "function") return given as JobHandler<unknown, unknown>;
  const handlers = new Map(
    typeof given === "object" && !Array.isArray(given) ? Object.entries(given ?? {}) : [],
  );
  if (handlers.size === 0) {
    throw invalidInput(field, "must be a function, an object with a function for each name, or a file");
  }
  for (const [name, handler] of handlers) {
    if (typeof handler !== "function") throw invalidInput(`${field}.${name}`, "must be a function");
  }
  return (job) => {
    const handler = job.name !== null && handlers.get(job.name);
    if (handler) return handler(job);
    const names = [...handlers.keys()].join(", ");
    throw new Error(`This worker has no handler for the name ${JSON.stringify(job.name)}. It has ${names}.`);
  };
}

export async function runHandler(handler: JobHandler<unknown, unknown>, job: ActiveJob): Promise<Ending> {
  try {
    return endingOfResult(await handler(job));
  } catch (error) {
    return endingOfError(error);
  }
}

export function inProcess(given: unknown): Runner {
  const handler = toHandler(given);
  return { run: ({ job }) => runHandler(handler, job) };
}
