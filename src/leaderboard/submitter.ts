import type { Batcher } from "../redis/batch.js";
import type { Connection } from "../redis/connection.js";
import { MISMATCH } from "../redis/idempotency.js";
import { CorralError } from "../support/errors.js";
import { keepDigits } from "../support/exact-numbers.js";
import { fingerprint, idempotencyMismatch } from "../support/idempotency.js";
import type { Moment } from "./calendar.js";
import type { LeaderboardEntry } from "./entry.js";
import type { Period, Plan } from "./plan.js";
import type { CheckedSubmission, ScoreSubmission } from "./submission.js";
import {
  CLOSED,
  FIRST_DATA_INDEX,
  type Standings,
  type SubmitTerms,
  submit,
  submitAlone,
} from "./submit-script.js";

/** A member's standing right after a submit. */
export interface SubmittedEntry<Data = unknown> extends LeaderboardEntry<Data> {
  /** Set if the score is not among the board's best `maxMembers`, and so was not kept. */
  dropped?: true;
}

/** Where scores go. */
interface Target {
  plan: Plan;
  period: Period;
  /** As the caller gave it. */
  at: Moment | undefined;
}

interface Waiting extends Target {
  submission: CheckedSubmission;
}

/** Sends scores to Redis. Each method gives null if nothing was written and a second try would differ. */
export class Submitter {
  private readonly batcher: Batcher<Waiting, SubmittedEntry | null>;

  constructor(private readonly redis: Connection) {
    this.batcher = redis.batcher((waiting) => this.sendTogether(waiting));
  }

  /** Shares a script call with this tick's other scores for the period. */
  one(plan: Plan, submission: CheckedSubmission, at: Moment | undefined): Promise<SubmittedEntry | null> {
    const period = plan.periodAt(at);
    return this.batcher.add(
      { plan, period, at, submission },
      period.id,
      submission.data.length,
      plan.keys.board,
    );
  }

  /** Applies all of them or none, and only once for one key. */
  async whole(
    plan: Plan,
    submissions: CheckedSubmission[],
    at: Moment | undefined,
    { idempotencyKey, withoutReply }: Pick<SubmitTerms, "idempotencyKey" | "withoutReply">,
  ): Promise<SubmittedEntry[] | null> {
    const target = { plan, period: plan.periodAt(at), at };
    const reply = await this.send(target, submissions, {
      allOrNone: true,
      withoutReply,
      idempotencyKey,
      fingerprint: idempotencyKey && fingerprint(submissions.map(withParsedData)),
    });
    if (reply === MISMATCH) throw idempotencyMismatch();
    if (typeof reply === "number") throw inexactSum(submissions.length > 1 ? `items.${reply}.` : "");
    if (reply === CLOSED && !hasJustEnded(target)) throw periodClosed(target.period);
    if (reply === CLOSED || reply === null) return null;
    if (withoutReply) return [];
    const firstPeriod = reply[4 * submissions.length];
    if (typeof firstPeriod === "string") target.period = plan.periodNamed(firstPeriod);
    return submissions.map((submission, index) => entryAt(reply, index, submission, target));
  }

  private async sendTogether(waiting: Waiting[]): Promise<(SubmittedEntry | Error | null)[]> {
    const first = waiting[0] as Waiting;
    const isAlone = waiting.length === 1 && first.plan.definition.maxMembers === undefined;
    const sent = isAlone ? this.sendAlone(first) : this.send(first, waiting.map(submissionOf), {});
    const reply = (await sent) as Standings | typeof CLOSED | null;
    return waiting.map((each, index) => {
      if (reply === null) return null;
      if (reply === CLOSED) return hasJustEnded(each) ? null : periodClosed(each.period);
      return reply[4 * index] === null ? inexactSum() : entryAt(reply, index, each.submission, each);
    });
  }

  private sendAlone({ plan, period, submission }: Waiting) {
    const { order, mode: usualMode } = plan.definition;
    const { member, score, mode = usualMode, data } = submission;
    const args = [plan.text, order, member, String(score), mode, data] as const;
    if (!period.bounds) return this.redis.run(submitAlone, period.keys, [...args]);
    const ttlMs = period.expiresAt - Date.now();
    return this.redis.run(submitAlone, [...period.keys, plan.keys.periods], [...args, period.name, ttlMs]);
  }

  private send({ plan, period }: Target, submissions: CheckedSubmission[], terms: SubmitTerms) {
    const { order, mode: usualMode, maxMembers } = plan.definition;
    let { keys } = period;
    terms.maxMembers = maxMembers;
    if (period.bounds) {
      terms.period = period.name;
      terms.ttlMs = period.expiresAt - Date.now();
    }
    if (terms.idempotencyKey) keys = [...keys, plan.keys.periods, ...plan.keys.markers()];
    else if (period.bounds) keys = [...keys, plan.keys.periods];

    const items: (string | number)[] = [];
    const payloads: string[] = [];
    // Scores travel as text, since Lua would write a number back with 14 digits.
    for (const { member, score, mode = usualMode, data } of submissions) {
      items.push(member, String(score), mode, data ? FIRST_DATA_INDEX + payloads.push(data) - 1 : 0);
    }
    return this.redis.run(submit, keys, [plan.text, order, JSON.stringify([terms, items]), ...payloads]);
  }
}

function submissionOf({ submission }: Waiting): CheckedSubmission {
  return submission;
}

/** A score for "now" that set out just before midnight belongs to the new period, if the old one has closed. */
function hasJustEnded({ plan, period, at }: Target): boolean {
  return at === undefined && plan.periodAt().name !== period.name;
}

function entryAt(
  reply: Standings,
  index: number,
  submission: CheckedSubmission,
  target: Target,
): SubmittedEntry {
  const data = submission.data || (reply[4 * index + 3] as string | null);
  const entry: SubmittedEntry = {
    member: submission.member,
    score: Number(reply[4 * index]),
    rank: reply[4 * index + 1] as number,
    position: reply[4 * index + 2] as number,
    data: data ? JSON.parse(data) : null,
  };
  if (entry.position > (target.plan.definition.maxMembers ?? Infinity)) entry.dropped = true;
  return Object.assign(keepDigits(entry, "data", data), target.period.bounds);
}

/** A retry is the same request even if the fields of its data come in another order. */
function withParsedData({ data, ...rest }: CheckedSubmission): ScoreSubmission {
  return { ...rest, data: data ? JSON.parse(data) : undefined };
}

function inexactSum(path = ""): CorralError {
  return new CorralError(
    "SCORE_NOT_EXACT",
    `adding ${path}score gives a total that cannot be stored exactly, so nothing was changed. ` +
      `Keep totals within ±${Number.MAX_SAFE_INTEGER}, and to 15 digits if they have decimals.`,
  );
}

function periodClosed({ name, bounds }: Period): CorralError {
  const detail = `the period ${name} has closed or expired, so nothing was changed.`;
  return new CorralError("PERIOD_CLOSED", detail, { ...bounds });
}
