/**
 * Runs a few tasks at a time. The rest wait in a line for each owner, and the lines take turns, so one
 * owner's flood delays another by a single round.
 */
export class FairQueue {
  /** In order of turn. */
  private readonly lines = new Map<string, (() => void)[]>();

  constructor(private freeSlots: number) {}

  async run<Result>(owner: string, task: () => Promise<Result>): Promise<Result> {
    if (this.freeSlots > 0) this.freeSlots--;
    else await new Promise<void>((start) => this.lineOf(owner).push(start));
    try {
      return await task();
    } finally {
      this.passSlotOn();
    }
  }

  private lineOf(owner: string): (() => void)[] {
    const line = this.lines.get(owner) ?? [];
    this.lines.set(owner, line);
    return line;
  }

  private passSlotOn(): void {
    const [next] = this.lines;
    if (!next) {
      this.freeSlots++;
      return;
    }
    const [owner, line] = next;
    this.lines.delete(owner);
    line.shift()?.();
    if (line.length > 0) this.lines.set(owner, line);
  }
}
