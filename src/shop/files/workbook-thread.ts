import { on } from "node:events";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { CorralError } from "../../support/errors.js";
import { Semaphore } from "../../support/semaphore.js";
import { unreadable } from "./skipped.js";
import type { TableRow } from "./table.js";
import { toTableRow, type WorkbookCell } from "./workbook-cells.js";

const MAX_UNPACKED_MB = 100;
const MAX_HEAP_MB = 1_024;
/** Over all sheets, empty cells between the filled ones included. */
const MAX_CELLS = 10_000_000;
const MAX_READING_MS = 60_000;
/** More than deflate needs for a part of no bytes. */
const EMPTY_PART_BYTES = 16;

export interface Worksheet {
  name: string;
  isHidden: boolean;
  rows: TableRow[];
}

/**
 * The library holds a whole workbook, and its thread, for seconds. This is text, and no file of its own,
 * so that it runs the same from the sources and from a build. It waits to be asked for each next batch.
 */
const THREAD = `
  const { parentPort, workerData: { library, bytes } } = require("node:worker_threads");
  const send = (message) => new Promise((asked) => parentPort.once("message", asked).postMessage(message));

  import(library).then(async ({ readXlsx }) => {
    for (const { name, hidden, veryHidden, rows, cells } of (await readXlsx(bytes, { readStyles: true })).sheets) {
      await send({ sheet: { name, isHidden: Boolean(hidden || veryHidden), rows: [] } });
      const describe = (row, y) => row.map((value, x) => {
        const { formula, style } = cells?.get(y + "," + x) ?? {};
        if (value === null && formula) return "#VALUE!";
        return typeof value === "number" && style?.numFmt ? [value, style.numFmt] : value;
      });
      const step = Math.ceil(5000 / (rows[0]?.length || 1));
      for (let y = 0; y < rows.length; y += step) {
        await send({ rows: rows.slice(y, y + step).map((row, index) => describe(row, y + index)) });
      }
    }
    parentPort.postMessage({});
  });`;

/** One at a time in a process, since each may take `MAX_HEAP_MB`. */
const turns = new Semaphore(1);

/** Reads every sheet, in a thread whose memory and time are bounded. */
export async function unpackWorkbook(bytes: Buffer, signal?: AbortSignal): Promise<Worksheet[]> {
  await checkUnpackedSize(bytes);
  const library = pathToFileURL(createRequire(import.meta.url).resolve("hucre/xlsx")).href;
  return turns.run(async () => {
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
    const thread = new Worker(THREAD, {
      eval: true,
      execArgv: [],
      workerData: { library, bytes },
      resourceLimits,
    });
    const late = AbortSignal.timeout(MAX_READING_MS);
    try {
      return await collectSheets(thread, signal ? AbortSignal.any([signal, late]) : late);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof CorralError) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      if (late.aborted || code === "ERR_WORKER_OUT_OF_MEMORY") throw tooLarge("is too large to read");
      throw damaged(message);
    } finally {
      await thread.on("error", () => undefined).terminate();
    }
  }, signal);
}

async function collectSheets(thread: Worker, signal: AbortSignal): Promise<Worksheet[]> {
  const sheets: Worksheet[] = [];
  let cells = 0;
  for await (const [message] of on(thread, "message", { signal })) {
    const { sheet, rows = [] } = message as { sheet?: Worksheet; rows?: WorkbookCell[][] };
    if (sheet) sheets.push(sheet);
    else if (rows.length === 0) break;
    thread.postMessage("next");
    const read = (sheets.at(-1) as Worksheet).rows;
    for (const row of rows) {
      cells += row.length;
      read.push(toTableRow(row, read.length + 1));
    }
    if (cells > MAX_CELLS) throw tooLarge(`spans more than ${MAX_CELLS.toLocaleString("en")} cells`);
  }
  return sheets;
}

/** Adds up the archive's directory, and unpacks nothing. The library stops a part at the size stated there. */
async function checkUnpackedSize(bytes: Buffer): Promise<void> {
  const { unzipSync } = await import("fflate");
  let total = 0;
  try {
    unzipSync(bytes, {
      filter({ size, originalSize, compression }) {
        // A size of 0 is one that the library takes for unknown.
        if (compression !== 0 && (size === 0 || (originalSize === 0 && size > EMPTY_PART_BYTES))) {
          throw new Error("a part does not state its size");
        }
        total += originalSize;
        return false;
      },
    });
  } catch (error) {
    throw damaged((error as Error).message);
  }
  if (total > MAX_UNPACKED_MB * 2 ** 20) throw tooLarge(`unpacks to more than ${MAX_UNPACKED_MB} MB`);
}

function tooLarge(fault: string): CorralError {
  return new CorralError("TOO_LARGE", `the workbook ${fault}. Save the sheet of products as CSV.`);
}

function damaged(reason: string): CorralError {
  return unreadable(1, `The file cannot be read as an .xlsx workbook (${reason}). Save it again, or as CSV.`);
}
