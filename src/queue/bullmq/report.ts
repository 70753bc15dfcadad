/** What an import did or, in a dry run, would do. */
export interface BullMQImportResult {
  /** What came in this run. Prioritised jobs count as waiting, and failed ones as dead. */
  moved: { waiting: number; delayed: number; dead: number; schedules: number };
  /** The jobs and schedules that had come before. */
  movedBefore: number;
  /** What was not moved, by reason, with BullMQ's ids. */
  left: { reason: string; ids: string[] }[];
  /** How what was moved differs from the original, and how many jobs or schedules that concerns. */
  changes: { change: string; count: number }[];
  /** What to know of the queue as a whole, such as a limit that must be configured again. */
  notes: string[];
}

export class Report {
  movedBefore = 0;
  readonly notes: string[] = [];
  private readonly moved = { waiting: 0, delayed: 0, dead: 0, schedules: 0 };
  private readonly left = new Map<string, string[]>();
  private readonly changes = new Map<string, number>();

  move(kind: keyof BullMQImportResult["moved"], changes: string[]): void {
    this.moved[kind]++;
    for (const change of changes) this.changes.set(change, (this.changes.get(change) ?? 0) + 1);
  }

  leave(id: string, reason: string): void {
    const ids = this.left.get(reason) ?? [];
    ids.push(id);
    this.left.set(reason, ids);
  }

  /** Gives what `translate` does. If it throws, `id` is left for that reason. */
  unlessRefused<Value>(id: string, translate: () => Value): Value | undefined {
    try {
      return translate();
    } catch (error) {
      this.leave(id, (error as Error).message);
      return undefined;
    }
  }

  result(): BullMQImportResult {
    return {
      moved: this.moved,
      movedBefore: this.movedBefore,
      left: Array.from(this.left, ([reason, ids]) => ({ reason, ids })),
      changes: Array.from(this.changes, ([change, count]) => ({ change, count })),
      notes: this.notes,
    };
  }
}
