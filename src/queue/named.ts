// Types alone: they tie each name of a job to its data and its result.
import type { AddedJob, AddJobOptions } from "./job.js";
import type { Queue } from "./queue.js";
import type { JobHandler } from "./worker/runners.js";
import type { QueueWorker, WorkOptions } from "./worker/worker.js";

/** By name, such as `{ email: { data: { to: string }; result: string } }`. */
export type JobKinds<Kinds> = { [Name in keyof Kinds]: { data: unknown; result?: unknown } };

type NameOf<Kinds> = keyof Kinds & string;
type DataOf<Kinds extends JobKinds<Kinds>, Name extends keyof Kinds = keyof Kinds> = Kinds[Name]["data"];
type ResultOf<Kinds extends JobKinds<Kinds>, Name extends keyof Kinds = keyof Kinds> = Kinds[Name]["result"];
type AnyQueue<Kinds extends JobKinds<Kinds>> = Queue<DataOf<Kinds>, ResultOf<Kinds>>;

export type NamedJob<Kinds extends JobKinds<Kinds>> = {
  [Name in NameOf<Kinds>]: AddJobOptions & { name: Name; data: DataOf<Kinds, Name> };
}[NameOf<Kinds>];

/** A queue whose jobs each have one of some names. */
export interface NamedQueue<Kinds extends JobKinds<Kinds>>
  extends Omit<AnyQueue<Kinds>, "add" | "addMany" | "work" | "waitForResult"> {
  /** As `Queue.add`, with the data that the name calls for. */
  add<Name extends NameOf<Kinds>>(
    data: NoInfer<DataOf<Kinds, Name>>,
    options: AddJobOptions & { name: Name },
  ): Promise<AddedJob<DataOf<Kinds, Name>, ResultOf<Kinds, Name>>>;
  /** As `Queue.addMany`. */
  addMany(
    items: readonly NamedJob<Kinds>[],
    options?: Pick<AddJobOptions, "idempotencyKey">,
  ): Promise<AddedJob<DataOf<Kinds>, ResultOf<Kinds>>[]>;
  /** As `Queue.work`, with a handler for every name. */
  work(
    handlers:
      | { [Name in NameOf<Kinds>]: JobHandler<DataOf<Kinds, Name>, ResultOf<Kinds, Name>> }
      | URL
      | string,
    options?: WorkOptions,
  ): QueueWorker<DataOf<Kinds>, ResultOf<Kinds>>;
  /** As `Queue.waitForResult`. Give the job's name as the type argument to get its kind of result. */
  waitForResult<Name extends NameOf<Kinds> = NameOf<Kinds>>(
    ...args: Parameters<Queue["waitForResult"]>
  ): Promise<ResultOf<Kinds, Name>>;
}
