/** Something that was imported, but perhaps not as you meant it. */
export interface ImportWarning {
  /** The first line that it applies to. */
  line: number;
  /** How many rows it applies to. */
  count: number;
  /** What was done, and why it may be wrong. */
  message: string;
}

/** One entry for each message, however many rows have it. So a message must not quote a cell. */
export class Warnings {
  private readonly byMessage = new Map<string, ImportWarning>();

  add(line: number, message: string): void {
    const { line: first = line, count = 0 } = this.byMessage.get(message) ?? {};
    this.byMessage.set(message, { line: Math.min(line, first), count: count + 1, message });
  }

  list(): ImportWarning[] {
    return [...this.byMessage.values()].sort((a, b) => a.line - b.line);
  }
}
