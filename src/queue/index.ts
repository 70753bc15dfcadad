export type { BullMQImportOptions } from "./bullmq/import.js";
export type { BullMQImportResult } from "./bullmq/report.js";
export { PermanentJobError, RetryLaterError, type RetryLaterOptions } from "./errors.js";
export type { QueueEvent, QueueEvents } from "./events.js";
export type { FlowChild } from "./flows/children.js";
export type { AddFlowOptions, Flow, Flows } from "./flows/flows.js";
export type { AddedFlow, FlowNode } from "./flows/tree.js";
export type { GroupSettings, GroupStatus, JobGroups } from "./groups.js";
export type {
  AddedJob,
  AddJobOptions,
  AsJson,
  ChildFailure,
  Job,
  JobBackoff,
  JobFailure,
  JobOptions,
  JobRateLimit,
  JobStart,
  JobState,
  JobStep,
  NewJob,
  ReservedJob,
} from "./job.js";
export type { JobKinds, NamedJob, NamedQueue } from "./named.js";
export type { JobChanges, RemoveJobsOptions } from "./operator.js";
export type { Queue } from "./queue.js";
export { Queues } from "./queues.js";
export type { GetJobOptions, JobFilter, ListJobsOptions } from "./reader.js";
export type { WaitForResultOptions } from "./results.js";
export type {
  IntervalDefinition,
  JobSchedule,
  JobSchedules,
  ScheduleDefinition,
} from "./schedules/schedules.js";
export type { QueueSettings, QueueStatus } from "./settings.js";
export type { ActiveJob } from "./worker/active-job.js";
export type { ExtendOptions, FailOptions } from "./worker/lease-calls.js";
export type { ReserveOptions } from "./worker/reservations.js";
export type { JobHandler, NamedHandlers } from "./worker/runners.js";
export type { QueueWorker, WorkerEvents, WorkOptions } from "./worker/worker.js";
