import type { Connection } from "../redis/connection.js";
import type { Argument, Script } from "../redis/script.js";
import { checkInteger, checkList, checkName, MAX_ITEMS, warnOfUnknownOptions } from "../support/checks.js";
import { checkIdempotencyKey } from "../support/idempotency.js";
import { type Page, toPage } from "../support/page.js";
import { BoardAccess, type WaitingLines } from "./board-access.js";
import { checkMoment, type Moment } from "./calendar.js";
import { placeOf } from "./cursor.js";
import type { LeaderboardOptions } from "./definition.js";
import { type LeaderboardEntry, type PeriodBounds, toEntry } from "./entry.js";
import * as scripts from "./entry-scripts.js";
import type { PeriodArgs } from "./lua.js";
import { type LeaderboardPageOptions, PAGE_OPTIONS, type PeriodOptions, toPageQuery } from "./page-query.js";
import type { Period } from "./plan.js";
import type { Registry } from "./registry.js";
import { type CheckedSubmission, checkSubmission, refusalOf, type ScoreSubmission } from "./submission.js";
import type { SubmittedEntry, Submitter } from "./submitter.js";

export const DEFAULT_RADIUS = 5;

const BATCH_OPTIONS = ["idempotencyKey", "at"];
const SUBMIT_OPTIONS = ["mode", "data", ...BATCH_OPTIONS];
const ITEM_FIELDS = ["member", "score", "mode", "data"];

/** The options of a whole batch of scores. */
export interface SubmitManyOptions {
  /** A repeat with this key in the next 24 hours changes nothing, and gets the first reply. */
  idempotencyKey?: string;
  /** When it was scored, which picks the period. Default: now. A period that has closed is `PERIOD_CLOSED`. */
  at?: Moment;
}

/** The options of one score. */
export type SubmitOptions<Data = unknown> = Pick<ScoreSubmission<Data>, "mode" | "data"> & SubmitManyOptions;

/** Entries, best first. On a board with periods it also names its period. */
export interface LeaderboardPage<Data = unknown> extends Page<LeaderboardEntry<Data>>, Partial<PeriodBounds> {
  /** How many members the board has in this period, whatever the filters. */
  total: number;
}

/** One member's entry, with its place in the whole. */
export interface LeaderboardEntryDetail<Data = unknown> extends LeaderboardEntry<Data> {
  /** The share of members that it beats or ties, itself included: 100 for the best. */
  percentile: number;
}

export interface BoardParts {
  redis: Connection;
  registry: Registry;
  submitter: Submitter;
  lines: WaitingLines;
}

/** One board. It holds no connection, so it is cheap to make and needs no closing. */
export class Leaderboard<Data = unknown> {
  private readonly access: BoardAccess;

  /** @internal */
  constructor(
    private readonly parts: BoardParts,
    /** The name that the board was asked for by. */
    readonly name: string,
    private readonly options: LeaderboardOptions | null,
  ) {
    this.access = new BoardAccess(parts.registry, parts.lines, name, options);
  }

  /** Applies a score by the board's mode, and gives the member's entry. */
  async submit(
    member: string,
    score: number,
    options: SubmitOptions<Data> = {},
  ): Promise<SubmittedEntry<Data>> {
    warnOfUnknownOptions("leaderboard.submit", options, SUBMIT_OPTIONS);
    const { mode = this.options?.mode, data, idempotencyKey, at } = options;
    const submission = checkSubmission({ member, score, mode, data });
    if (idempotencyKey !== undefined) {
      return (await this.submitWhole([submission], options))[0] as SubmittedEntry<Data>;
    }
    if (at !== undefined) checkMoment(at);
    return (await this.access.write(
      (plan) => this.parts.submitter.one(plan, submission, at),
      (plan) => refusalOf(plan, [submission], at),
    )) as SubmittedEntry<Data>;
  }

  /** Applies up to 1,000 scores in order: all of them, or none. */
  async submitMany(
    items: readonly ScoreSubmission<Data>[],
    options: SubmitManyOptions = {},
  ): Promise<SubmittedEntry<Data>[]> {
    warnOfUnknownOptions("leaderboard.submitMany", options, BATCH_OPTIONS);
    return (await this.submitWhole(this.checkBatch(items), options)) as SubmittedEntry<Data>[];
  }

  /**
   * As `submitMany`, for the outbox, which reads no reply. The key's record then holds none.
   * @internal
   */
  async submitWithoutReply(
    items: readonly ScoreSubmission<Data>[],
    options: SubmitManyOptions,
  ): Promise<void> {
    await this.submitWhole(this.checkBatch(items), options, true);
  }

  /** The best `count` entries. To keep ties together, use `list({maxRank})`. */
  async top(count = 10, options: PeriodOptions = {}): Promise<LeaderboardEntry<Data>[]> {
    const query = JSON.stringify({ count: checkInteger("count", count, 1, MAX_ITEMS), offset: 0 });
    return entriesOf(await this.inPeriod(scripts.readPage, [query], momentOf("top", options)));
  }

  /** A page of entries, best first. */
  async list(options: LeaderboardPageOptions = {}): Promise<LeaderboardPage<Data>> {
    warnOfUnknownOptions("leaderboard.list", options, PAGE_OPTIONS);
    const query = toPageQuery(options);
    const found = await this.inPeriod(
      scripts.readPage,
      [JSON.stringify(query)],
      options.at,
      query.after?.period,
    );
    if (!found) return { items: [], next: null, total: 0 };
    const [total, rows] = found.reply;
    const { items, next } = toPage(rows, query.count - 1, (row) => placeOf(found.period.name, row));
    return { items: items.map(toEntry<Data>), next, total, ...found.period.bounds };
  }

  /** The member's entry, or null if it has no score. */
  async get(member: string, options: PeriodOptions = {}): Promise<LeaderboardEntryDetail<Data> | null> {
    const found = await this.inPeriod(
      scripts.readAround,
      [checkName("member", member), 0],
      momentOf("get", options),
    );
    const [entry] = entriesOf<Data>(found);
    if (!found || !entry) return null;
    const [total] = found.reply;
    return { ...entry, percentile: (100 * (total - entry.rank + 1)) / total };
  }

  /** The member's entry with up to `radius` on each side, best first. Empty if it has no score. */
  async around(
    member: string,
    radius = DEFAULT_RADIUS,
    options: PeriodOptions = {},
  ): Promise<LeaderboardEntry<Data>[]> {
    checkName("member", member);
    checkInteger("radius", radius, 0, MAX_ITEMS);
    return entriesOf(await this.inPeriod(scripts.readAround, [member, radius], momentOf("around", options)));
  }

  /** How many members have a score. */
  async count(options: PeriodOptions = {}): Promise<number> {
    const query = JSON.stringify({ count: 0, offset: 0 });
    return (await this.inPeriod(scripts.readPage, [query], momentOf("count", options)))?.reply[0] ?? 0;
  }

  /** Takes the member and its data out of one period, even a closed one. Tells whether it was there. */
  async remove(member: string, options: PeriodOptions = {}): Promise<boolean> {
    const at = momentOf("remove", options);
    return (await this.inPeriod(scripts.removeMember, [checkName("member", member)], at))?.reply === 1;
  }

  private checkBatch(items: readonly ScoreSubmission<Data>[]): CheckedSubmission[] {
    return Array.from(checkList("items", items), (item, index) => {
      warnOfUnknownOptions("An item of leaderboard.submitMany", item, ITEM_FIELDS);
      return checkSubmission({ ...item, mode: item?.mode ?? this.options?.mode }, `items.${index}.`);
    });
  }

  private submitWhole(
    submissions: CheckedSubmission[],
    options: SubmitManyOptions,
    withoutReply?: boolean,
  ): Promise<SubmittedEntry[]> {
    const { at } = options;
    const idempotencyKey = checkIdempotencyKey(options.idempotencyKey);
    if (at !== undefined) checkMoment(at);
    return this.access.write(
      (plan) => this.parts.submitter.whole(plan, submissions, at, { idempotencyKey, withoutReply }),
      (plan) => refusalOf(plan, submissions, at),
    );
  }

  /** Runs a script on one period. Gives undefined if the board is not defined. */
  private inPeriod<Args extends Argument[], Reply>(
    script: Script<PeriodArgs<Args>, Reply | null>,
    args: NoInfer<Args>,
    at: Moment | undefined,
    pinnedPeriod?: string,
  ): Promise<Found<Reply> | undefined> {
    if (at !== undefined) checkMoment(at);
    return this.access.read(async (plan) => {
      const period = pinnedPeriod === undefined ? plan.periodAt(at) : plan.periodNamed(pinnedPeriod);
      const reply = await this.parts.redis.run(script, period.keys, [
        plan.text,
        plan.definition.order,
        ...args,
      ]);
      return reply === null ? null : { period, reply };
    });
  }
}

interface Found<Reply> {
  period: Period;
  reply: Reply;
}

function momentOf(call: string, options: PeriodOptions): Moment | undefined {
  warnOfUnknownOptions(`leaderboard.${call}`, options, ["at"]);
  return options.at;
}

function entriesOf<Data>(found: Found<scripts.Rows> | undefined): LeaderboardEntry<Data>[] {
  return found?.reply[1].map((row) => Object.assign(toEntry<Data>(row), found.period.bounds)) ?? [];
}
