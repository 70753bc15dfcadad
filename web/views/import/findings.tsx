import type { ImportResult, Product } from "../../api/types.js";
import { type Column, Table } from "../../components/table.js";
import { Badge, Facts } from "../../components/values.js";
import { capitalised, countOf, formatNumber } from "../../format.js";
import { describeStock } from "../catalog/product.js";
import { FIELDS } from "./choices.js";

type SampleRow = NonNullable<ImportResult["sample"]>[number];

/** The API lists no more. */
const MAX_ERRORS = 1_000;
const SHOWN_CHARACTERS = 80;
const OUTCOMES = { created: "New", updated: "Changed", unchanged: "Unchanged" };

function textOf(product: Product, field: keyof Product): string {
  if (field === "stock") return describeStock(product.stock);
  return (field === "tags" ? product.tags.join(", ") : product[field]) || "–";
}

const startOf = (text: string) =>
  text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;

function Change({ row: { before, after }, field }: { row: SampleRow; field: keyof Product }) {
  const next = textOf(after, field);
  if (!before || textOf(before, field) === next) return <>{startOf(next)}</>;
  return (
    <>
      <del>{startOf(textOf(before, field))}</del> <ins>{startOf(next)}</ins>
    </>
  );
}

/** The first products as they would be stored, each old value beside its new one. */
function Sample({ rows, used }: { rows: SampleRow[]; used: ImportResult["columns"]["used"] }) {
  const changes = (field: keyof Product) =>
    rows.some(({ before, after }) => before && textOf(before, field) !== textOf(after, field));
  const fields = FIELDS.filter(([field]) => field === "sku" || field in used || changes(field));
  const columns: Column<SampleRow>[] = [
    { title: "Line", cell: ({ line }) => line },
    {
      title: "Outcome",
      cell: ({ outcome }) => (
        <Badge tone={outcome === "unchanged" ? undefined : "good"}>{OUTCOMES[outcome]}</Badge>
      ),
    },
    ...fields.map(([field, title]) => ({
      title,
      cell: (row: SampleRow) => <Change row={row} field={field} />,
    })),
  ];
  return <Table label="First products" rows={rows} keyOf={({ line }) => line} columns={columns} />;
}

/** What an import did, or would do. */
export function Findings({ result }: { result: ImportResult }) {
  const { format, sheet, columns, warnings, sample = [] } = result;
  return (
    <>
      <Facts
        as="tiles"
        of={{
          New: formatNumber(result.created),
          Changed: formatNumber(result.updated),
          Unchanged: formatNumber(result.unchanged),
          Skipped: formatNumber(result.skipped),
        }}
      />
      <Facts
        of={{
          Format: format === "plain" ? "A plain list" : capitalised(format),
          Sheet: sheet,
          "Also read": columns.consulted.join(", ") || null,
          Ignored: columns.ignored.join(", ") || null,
        }}
      />
      {warnings.map(({ line, count, message }) => (
        <p key={message} class="note warn">
          {count > 1 ? `${countOf(count, "row")}, from line` : "Line"} {line}: {message}
        </p>
      ))}
      {sample.length > 0 && <Sample rows={sample} used={columns.used} />}
    </>
  );
}

export function ErrorsByLine({ errors }: Pick<ImportResult, "errors">) {
  if (errors.length === 0) return null;
  return (
    <>
      {errors.length >= MAX_ERRORS && (
        <p class="note warn">Only {formatNumber(MAX_ERRORS)} problems are listed. The file may have more.</p>
      )}
      <Table
        label="Errors by line"
        rows={errors}
        keyOf={(_, index) => index}
        columns={[
          { title: "Line", cell: ({ line }) => line },
          { title: "Column", cell: ({ column }) => column ?? "–" },
          { title: "Problem", kind: "text", cell: ({ message }) => message },
        ]}
      />
    </>
  );
}
