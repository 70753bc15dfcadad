import { setImmediate as nextTurn } from "node:timers/promises";
import { type CsvError, type Options, parse } from "csv-parse";
import { parse as parseNow } from "csv-parse/sync";
import { CorralError } from "../../support/errors.js";
import { findHeader, type Header } from "./header.js";
import { DELIMITERS, type ImportOptions } from "./options.js";
import { unreadable } from "./skipped.js";
import type { Table, TableRow } from "./table.js";
import { countLineBreaks, decode, doubtAbout } from "./text.js";

/** About 64 kB, in which the header row must end. */
const HEAD_PIECES = 8;
/** As many as a spreadsheet holds. Without a bound, 100 MB of tiny rows would fill the heap. */
const MAX_ROWS = 1_048_576;
const MAX_ROW_LENGTH = 2_000_000;

const SYNTAX: Options = {
  record_delimiter: ["\r\n", "\n", "\r"],
  relax_column_count: true,
  // A quote inside a bare cell is text: 12" pizza.
  relax_quotes: true,
  // Also makes text after a closing quote an error, so an unclosed quote cannot swallow the next rows.
  trim: true,
};

/** Finds the delimiter and the header row of a text file. */
export async function readCsv(bytes: Buffer, options: ImportOptions): Promise<Table> {
  const pieces = await decode(bytes, options.charset);
  const head = pieces.splice(0, HEAD_PIECES).join("");
  const offsets = [0, ...Array.from(head.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const stated = options.delimiter ?? /^"?sep=([^\r\n"])/i.exec(head)?.[1];
  const top = {
    lines: head.trim() === "" ? 0 : offsets.length,
    delimiters: stated ? [stated] : DELIMITERS,
    cellsOf: (line: number, delimiter?: string) => firstRow(head.slice(offsets[line - 1]), delimiter),
  };
  const header = await findHeader(top, options);
  pieces.unshift(head.slice(offsets[header.line - 1]));
  return { header, batches: readRows(pieces, header), warning: doubtAbout(bytes, options.charset) };
}

/** Each line is parsed apart from those above it, since a title need not be sound CSV. */
function firstRow(text: string, delimiter: string | undefined): string[] {
  try {
    const [cells = []] = parseNow(text, { ...SYNTAX, delimiter, to: 1 });
    return cells.map((cell) => cell.trim());
  } catch {
    return [];
  }
}

/**
 * A tab-separated feed has no quoting, so a title may begin with a quote. One that a spreadsheet saved
 * does have it, which shows in a cell of several lines: those lines are short of tabs.
 */
function isUnquotedFeed(pieces: string[], { format, delimiter, cells }: Header): boolean {
  if (format?.name !== "google" || delimiter !== "\t") return false;
  const lines = pieces.join("").split(/[\r\n]+/);
  return lines.every((line) => !line.includes('"') || line.split("\t").length >= cells.length);
}

function unquote(cell: string): string {
  const inner = cell.slice(1, -1);
  const isQuoted = /^".*"$/s.test(cell) && !inner.replaceAll('""', "").includes('"');
  return isQuoted ? inner.replaceAll('""', '"') : cell;
}

/** Gives the rows of each piece of text, and lets other work run between pieces. */
async function* readRows(pieces: string[], header: Header): Table["batches"] {
  const isUnquoted = isUnquotedFeed(pieces, header);
  const rows: TableRow[] = [];
  let linesOfRecords = 0;
  const line = (): number => header.line + linesOfRecords + parser.info.empty_lines;
  let rowLength = 0;
  const parser = parse({
    ...SYNTAX,
    delimiter: header.delimiter,
    quote: isUnquoted ? false : '"',
    skip_empty_lines: true,
    on_record(cells: string[]) {
      rows.push({ line: line(), cells: isUnquoted ? cells.map(unquote) : cells });
      // The parser's own line count takes a CRLF inside quotes for two.
      linesOfRecords += 1 + countLineBreaks(cells.join());
      rowLength = 0;
      return null;
    },
  });
  parser.on("error", () => {}); // Read from `errored` below.

  for (const [index, piece] of [...pieces, null].entries()) {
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
    yield { rows: rows.splice(0), fraction: index / pieces.length };
  }
}

function quoteFault({ code }: CsvError): string {
  const fault = code === "CSV_QUOTE_NOT_CLOSED" ? "is never closed" : "does not close at the cell's end";
  return `A cell opens with a quote that ${fault}. Put the whole cell in quotes and double those inside it, as in "12"" pizza".`;
}
