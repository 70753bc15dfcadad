import { setImmediate as nextTurn } from "node:timers/promises";
import { type CsvError, type Options, parse } from "csv-parse";
import { CorralError } from "../../support/errors.js";
import { unreadable } from "./skipped.js";
import { countLineBreaks } from "./text.js";

/** As many as a spreadsheet holds. Without a bound, 100 MB of tiny rows would fill the heap. */
const MAX_ROWS = 1_048_576;
const MAX_ROW_LENGTH = 2_000_000;

export const SYNTAX: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  // A quote inside a bare cell is text: 12" pizza.
  relax_quotes: true,
  // Also makes text after a closing quote an error, so an unclosed quote cannot swallow the next rows.
  trim: true,
};

export interface CsvRecord {
  line: number;
  cells: string[];
}

/** Gives the records of each piece of text, and lets other work run between pieces. */
export async function* readRecords(
  pieces: string[],
  delimiter: string,
  firstLine: number,
): AsyncGenerator<CsvRecord[]> {
  const records: CsvRecord[] = [];
  let linesOfRecords = 0;
  const line = (): number => firstLine + linesOfRecords + parser.info.empty_lines;
  let rowLength = 0;
  const parser = parse({
    ...SYNTAX,
    delimiter,
    skip_empty_lines: true,
    on_record(cells: string[]) {
      records.push({ line: line(), cells });
      // The parser's own line count takes a CRLF inside quotes for two.
      linesOfRecords += 1 + countLineBreaks(cells.join());
      rowLength = 0;
      return null;
    },
  });
  parser.on("error", () => {}); // Read from `errored` below.

  for (const piece of [...pieces, null]) {
    await nextTurn();
    rowLength += piece?.length ?? 0;
    await new Promise((done) => (piece === null ? parser.end(done) : parser.write(piece, done)));
    if (parser.errored) throw unreadable(line(), quoteFault(parser.errored as CsvError));
    if (rowLength > MAX_ROW_LENGTH) {
      throw unreadable(
        line(),
        "The row is over 2,000,000 characters long. Look for a quote that is not closed.",
      );
    }
    if (parser.info.records > MAX_ROWS) {
      throw new CorralError("TOO_LARGE", "a CSV file may have 1,048,576 rows at most. Split it.");
    }
    yield records.splice(0);
  }
}

function quoteFault({ code }: CsvError): string {
  const fault = code === "CSV_QUOTE_NOT_CLOSED" ? "is never closed" : "does not close at the cell's end";
  return `A cell opens with a quote that ${fault}. Put the whole cell in quotes and double those inside it, as in "12"" pizza".`;
}
