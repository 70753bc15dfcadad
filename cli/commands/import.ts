import { readFile, stat } from "node:fs/promises";
import type { ImportResult, LineError } from "../../src/shop/files/index.js";
import { type FlatOptions, fromFlatOptions } from "../../src/shop/files/options.js";
import { checkFileSize } from "../../src/shop/files/text.js";
import { CorralError, type ErrorCode, hasCode } from "../../src/support/errors.js";
import { type CleanUp, withCleanUp } from "../clean-up.js";
import { type Outcome, showProgress } from "../output.js";
import { loadSecrets } from "../secrets.js";
import type { Settings } from "../settings.js";
import { Stores } from "../stores.js";
import { byLine, describeImport } from "./import-report.js";

const SERVICE_TIMEOUT_MS = 600_000;

export function importFile(settings: Settings, path: string, flags: FlatOptions): Promise<Outcome> {
  return withCleanUp(async (cleanUp) => {
    const bytes = await readWithinLimit(path);
    try {
      const result = await importBytes(settings, cleanUp, bytes, flags);
      return { result, text: describeImport(path, result) };
    } catch (error) {
      if (!hasCode(error, "IMPORT_REJECTED")) throw error;
      const errors = error.facts.errors as LineError[];
      const advice = "Nothing was written. Mend the file, or leave out bad rows with --skip-invalid.";
      const result = { code: error.code, detail: error.detail, ...error.facts };
      return { result, text: [...byLine(path, errors), advice].join("\n"), failed: true };
    } finally {
      showProgress("");
    }
  });
}

async function readWithinLimit(path: string): Promise<Buffer> {
  const unreadable = ({ code }: NodeJS.ErrnoException): never => {
    throw new CorralError("INVALID_INPUT", `${path} cannot be read as a file (${code}).`);
  };
  checkFileSize((await stat(path).catch(unreadable)).size);
  return readFile(path).catch(unreadable);
}

async function importBytes(
  settings: Settings,
  cleanUp: CleanUp,
  bytes: Buffer,
  flags: FlatOptions,
): Promise<ImportResult> {
  showProgress("Opening the stores…");
  const stores = new Stores(settings, cleanUp, () => undefined);
  // Only one process may open the embedded database, so a service that has it open does the import.
  const service = settings.databaseUrl ? undefined : (await stores.claimFolder()).holder?.url;
  if (service) return postToService(service, settings, bytes, flags);

  const { shop } = await stores.openShop();
  return shop.files.import(bytes, {
    ...fromFlatOptions(flags),
    onProgress: ({ phase, fraction }) => showProgress(`${phase} ${Math.floor(100 * fraction)}%`),
  });
}

async function postToService(
  url: string,
  settings: Settings,
  bytes: Buffer,
  flags: FlatOptions,
): Promise<ImportResult> {
  const { charset = "utf-8", ...query } = flags;
  const keys = loadSecrets(settings).apiKeys.split(",");
  const key = keys.find((entry) => !entry.includes(":") || entry.includes("products:write"))?.split(":")[0];
  showProgress(`Importing through the service at ${url}…`);
  const reply = await fetch(
    `${url}/v1/products/import?${new URLSearchParams(query as Record<string, string>)}`,
    {
      method: "POST",
      headers: { Authorization: `Bearer ${key?.trim()}`, "Content-Type": `text/csv; charset=${charset}` },
      body: bytes,
      signal: AbortSignal.timeout(SERVICE_TIMEOUT_MS),
    },
  );
  const body = (await reply.json()) as ImportResult &
    Record<string, unknown> & { code: ErrorCode; detail: string };
  if (reply.ok) return body;
  const advice = reply.status === 401 ? " Set API_KEYS as the running service has it." : "";
  const { errors, field, headers, sheets, format, sheet, columns } = body;
  throw new CorralError(body.code, body.detail + advice, {
    errors,
    field,
    headers,
    sheets,
    format,
    sheet,
    columns,
  });
}
