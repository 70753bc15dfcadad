import { useState } from "preact/hooks";
import { toApiError } from "../../api/client.js";
import { isWorkbook, type Reading, sendFile } from "../../api/import.js";
import type { ImportResult } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { Card } from "../../components/layout.js";
import { ErrorNote, Loading } from "../../components/states.js";
import { announce } from "../../components/toast.js";
import { countOf, formatBytes, formatNumber } from "../../format.js";
import { linkTo } from "../../place.js";
import { Choices } from "./choices.js";
import { ErrorsByLine, Findings } from "./findings.js";
import { FirstLines } from "./first-lines.js";
import { useDryRun } from "./use-dry-run.js";

/** A dry run of one file, and then its import. */
export function ImportPreview({ file }: { file: File }) {
  const [reading, setReading] = useState<Reading>({});
  const { result, error, outline, repeat } = useDryRun(file, reading);
  const [imported, setImported] = useState<ImportResult>();
  const [wasOutdated, setOutdated] = useState(false);
  const about = `${file.name}, ${formatBytes(file.size)}`;

  async function write({ skipped, previewToken }: ImportResult) {
    try {
      // Rows are skipped only if the user has seen that some would be.
      setImported(await sendFile(file, reading, { skipInvalid: skipped > 0, previewToken }));
      announce("The file was imported.");
    } catch (thrown) {
      if (toApiError(thrown).problem.code !== "PRECONDITION_FAILED") throw thrown;
      setOutdated(true);
      repeat();
    }
  }

  if (imported) {
    return (
      <Card title="Imported" about={about} actions={<a href={linkTo("catalog")}>Open the catalog</a>}>
        <Findings result={imported} />
        <ErrorsByLine errors={imported.errors} />
      </Card>
    );
  }

  const changes = result ? result.created + result.updated : 0;
  const rejections = error?.status === 422 ? (error.problem.errors as ImportResult["errors"]) : undefined;
  const confirm = result && changes > 0 && (
    <ConfirmButton
      look="primary"
      needs={["products:write"]}
      label={`Import ${countOf(changes, "product")}`}
      question={`Import ${file.name}?`}
      onConfirm={() => write(result)}
    >
      This creates {countOf(result.created, "product")}, overwrites {formatNumber(result.updated)} and skips{" "}
      {countOf(result.skipped, "row")}. It cannot be undone.
    </ConfirmButton>
  );

  return (
    <>
      <Choices file={file} outline={outline} reading={reading} result={result} onChange={setReading} />
      <Card title="Preview" about={about} actions={confirm}>
        {wasOutdated && (
          <p class="note warn" role="alert">
            Nothing was imported: some of these products changed after the preview, as when an order takes
            stock. This is a fresh preview. Check it, and confirm again.
          </p>
        )}
        <ErrorNote error={error} onRetry={repeat} />
        {!result && !error && <Loading>Checking the file…</Loading>}
        {rejections && !isWorkbook(file) && <FirstLines file={file} charset={reading.charset} />}
        {result && changes === 0 && <p class="note">This file changes no product.</p>}
        {result && <Findings result={result} />}
        <ErrorsByLine errors={result?.errors ?? rejections ?? []} />
      </Card>
    </>
  );
}
