/** What a command found. */
export interface Outcome {
  /** Printed with --json. */
  result: unknown;
  /** Printed otherwise. */
  text: string;
  /** Makes the exit status 1. */
  failed?: boolean;
}

/** Rows as aligned columns: the first to the left, and the rest, which hold figures, to the right. */
export function table(rows: (string | number)[][]): string {
  const cells = rows.map((row) => row.map((cell) => cell.toLocaleString("en-US")));
  const width = (column: number) => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column));
  return cells.map((row) => row.map(pad).join("   ")).join("\n");
}

/** Rewrites one line on a terminal, and says nothing into a pipe. An empty text clears it. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

/** A file's own text can hold control characters, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => (character === "\n" ? character : "�"));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}
