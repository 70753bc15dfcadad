import { checkFlag, checkName, checkOptionNames } from "../support/checks.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import type { QueueContext } from "./context.js";
import type { JobRateLimit } from "./job.js";
import { checkRange, checkRateLimit } from "./options.js";
import { configureGroup, readGroups } from "./store/admin.js";
import { iso } from "./store/describe.js";
import type { StoredGroup } from "./store/group-record.js";
import type { QueueKeys } from "./store/keys.js";

/** One group's own limits. Null leaves it to the queue's `groupConcurrency` or `groupRateLimit`. */
export interface GroupSettings {
  /** How many of its jobs may be active at once. */
  concurrency: number | null;
  /** How many of its jobs may start in any span of time. */
  rateLimit: JobRateLimit | null;
  /** A paused group takes jobs and starts none. */
  paused: boolean;
}

export interface GroupStatus extends GroupSettings {
  name: string;
  /** Its unfinished jobs. */
  counts: { waiting: number; delayed: number; active: number };
  /** Until when a `RetryLaterError` holds the group back. */
  heldUntil: string | null;
}

const EMPTY_GROUP = '{"waiting":0,"delayed":0,"active":0}';

/** One queue's groups. */
export class JobGroups {
  /** @internal */
  constructor(
    private readonly context: QueueContext,
    private readonly keys: QueueKeys,
    private readonly tidy: () => Promise<void>,
  ) {}

  /** Changes the settings that are given. */
  async configure(group: string, settings: Partial<GroupSettings>): Promise<GroupStatus> {
    const { context, keys } = this;
    checkName("group", group);
    checkOptionNames(settings, ["concurrency", "rateLimit", "paused"]);
    const { concurrency, rateLimit, paused } = settings;
    const changes = JSON.stringify({
      concurrency:
        concurrency === undefined
          ? undefined
          : concurrency !== null && checkRange("concurrency", concurrency),
      rateLimit:
        rateLimit === undefined ? undefined : rateLimit !== null && checkRateLimit("rateLimit", rateLimit),
      paused: paused === undefined ? undefined : checkFlag("paused", paused),
    });
    const [dues, json, now] = await context.redis.run(configureGroup, keys.working, [
      keys.channelRoot,
      group,
      changes,
    ]);
    context.noteDues(keys, dues);
    await context.names.add(keys.name).catch(context.onError);
    return decodeGroup(group, json, now);
  }

  /** Any name is a group, empty until used. */
  async get(group: string): Promise<GroupStatus> {
    const [found] = await this.read(`[${checkName("group", group)}`, `[${group}`, 1);
    return found ?? decodeGroup(group, EMPTY_GROUP, 0);
  }

  /** The groups that have unfinished jobs or settings, by name. */
  async list(options: PageOptions = {}): Promise<Page<GroupStatus>> {
    checkOptionNames(options, ["limit", "cursor"]);
    const limit = pageSize(options);
    const from = options.cursor === undefined ? "-" : `(${decodeCursor(options.cursor)}`;
    return toPage(await this.read(from, "+", limit + 1), limit, ({ name }) => name);
  }

  private async read(from: string, to: string, limit: number): Promise<GroupStatus[]> {
    await this.tidy();
    const [names, groups, now] = await this.context.redis.run(readGroups, this.keys.working, [
      from,
      to,
      limit,
    ]);
    return names.map((name, index) => decodeGroup(name, groups[index] as string, now));
  }
}

function decodeGroup(name: string, json: string, now: number): GroupStatus {
  const {
    waiting,
    delayed,
    active,
    concurrency,
    rateLimit,
    paused,
    heldUntil = 0,
  }: StoredGroup = JSON.parse(json);
  return {
    name,
    counts: { waiting, delayed, active },
    concurrency: concurrency ?? null,
    rateLimit: rateLimit ? { limit: rateLimit.limit, windowMs: rateLimit.windowMs } : null,
    paused: paused ?? false,
    heldUntil: heldUntil > now ? iso(heldUntil) : null,
  };
}
