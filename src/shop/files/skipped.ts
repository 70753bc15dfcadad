import { CorralError } from "../../support/errors.js";

const MAX_ERRORS = 1_000;
const MAX_QUOTED_LENGTH = 60;

/** Why a row was refused or skipped. */
export interface LineError {
  /** The line on which the row begins. The file's first line is 1. In a workbook, the row's number. */
  line: number;
  /** The header of the cell at fault, if it is one cell. */
  column?: string;
  /** What is wrong, and how to mend it. */
  message: string;
}

/** A fault of the whole file, which `skipInvalid` cannot get past. */
export function unreadable(line: number, message: string, facts: object = {}): CorralError {
  return new CorralError("IMPORT_REJECTED", `nothing was written. Line ${line}: ${message}`, {
    errors: [{ line, message }],
    ...facts,
  });
}

/** A cell's text, as a message shows it. */
export function quoted(text: string): string {
  const short = text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
  return JSON.stringify(short.toWellFormed());
}

/** The rows that will not be written: all are counted, and the first are described. */
export class SkippedRows {
  private readonly bad = new FirstErrors();
  private readonly harmless = new FirstErrors();

  /** A row that rejects the file, unless `skipInvalid` is set. */
  refuse(error: LineError): void {
    this.bad.add(error);
  }

  /** A row whose absence loses nothing: a note, a total, or one that a later row replaces. */
  passOver(line: number, message: string): void {
    this.harmless.add({ line, message });
  }

  rejectIfAnyBad(facts: object = {}): void {
    const errors = this.bad.list();
    const [first] = errors;
    if (!first) return;
    const rows = this.bad.count === 1 ? "1 row has an error" : `${this.bad.count} rows have errors`;
    throw new CorralError(
      "IMPORT_REJECTED",
      `${rows}, so nothing was written. Mend the file, or set skipInvalid to import the other rows. ` +
        `Line ${first.line}: ${first.message}`,
      { errors, ...facts },
    );
  }

  /** Bad rows get the room in the list first. */
  summary(): { skipped: number; errors: LineError[] } {
    const errors = [...this.bad.list(), ...this.harmless.list()].slice(0, MAX_ERRORS).sort(byLine);
    return { skipped: this.bad.count + this.harmless.count, errors };
  }
}

/** Errors are not found in line order, so it sorts now and then to keep the earliest. */
class FirstErrors {
  count = 0;
  private kept: LineError[] = [];

  add(error: LineError): void {
    this.count++;
    if (this.kept.push(error) >= 2 * MAX_ERRORS) this.kept = this.list();
  }

  list(): LineError[] {
    return this.kept.sort(byLine).slice(0, MAX_ERRORS);
  }
}

function byLine(a: LineError, b: LineError): number {
  return a.line - b.line;
}
