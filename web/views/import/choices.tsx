import { isWorkbook, type Reading } from "../../api/import.js";
import type { ImportResult, Product } from "../../api/types.js";
import { type Choice, SelectField } from "../../components/forms.js";
import { Card } from "../../components/layout.js";
import type { Outline } from "./use-dry-run.js";

export const FIELDS = Object.entries({
  sku: "SKU",
  name: "Name",
  price: "Price",
  category: "Category",
  stock: "Stock",
  tags: "Tags",
  description: "Description",
} satisfies Record<keyof Product, string>) as [field: keyof Product, label: string][];

/** The value of a choice that is left to the service. No header or sheet is named with a space alone. */
const AUTOMATIC = " ";
const FROM_THE_FILE: Choice = [AUTOMATIC, "From the file"];
const LEAVE_ALONE: Choice = ["", "Leave alone"];

const CHARSETS = Object.entries({
  "utf-8": "UTF-8",
  "windows-1252": "Windows-1252 (Excel CSV)",
  "windows-1250": "Windows-1250",
  "windows-1251": "Windows-1251",
  "windows-1254": "Windows-1254",
  "utf-16": "UTF-16",
});
const DELIMITERS = Object.entries({ comma: "Comma", semicolon: "Semicolon", tab: "Tab", pipe: "Pipe" });
const DECIMAL_MARKS = Object.entries({ point: "Point: 4.75", comma: "Comma: 4,75" });

const asChoices = (names: string[]) => names.map((name): Choice => [name, name]);

interface ChoicesProps {
  file: File;
  outline: Outline;
  reading: Reading;
  result?: ImportResult;
  onChange(reading: Reading): void;
}

/** How the file is read, and which column feeds which field. */
export function Choices({ file, outline, reading, result, onChange }: ChoicesProps) {
  function select(label: string, name: string, choices: Choice[]) {
    // Another sheet has other columns.
    const kept = name === "sheet" ? {} : reading;
    const onChoose = (value: string) =>
      onChange({ ...kept, [name]: value === AUTOMATIC ? undefined : value });
    const initial = reading[name] ?? AUTOMATIC;
    return <SelectField key={name} {...{ label, name, choices, initial, onChoose }} />;
  }

  function column([field, label]: (typeof FIELDS)[number]) {
    const chosen = reading[field];
    const found =
      result && chosen === undefined ? `${result.columns.used[field] ?? "None"} (automatic)` : "Automatic";
    const headers = asChoices([...new Set([...outline.headers, ...(chosen ? [chosen] : [])])]);
    return select(`${label} column`, field, [
      [AUTOMATIC, found],
      ...(field === "sku" ? [] : [LEAVE_ALONE]),
      ...headers,
    ]);
  }

  return (
    <Card title="Format and columns" about="A field without a column keeps the value that it has.">
      <div class="row roomy">
        {outline.sheets.length > 0 && select("Sheet", "sheet", [FROM_THE_FILE, ...asChoices(outline.sheets)])}
        {!isWorkbook(file) && select("Encoding", "charset", CHARSETS)}
        {!isWorkbook(file) && select("Delimiter", "delimiter", [FROM_THE_FILE, ...DELIMITERS])}
        {select("Decimal mark", "decimal", [FROM_THE_FILE, ...DECIMAL_MARKS])}
      </div>
      <div class="row roomy">{FIELDS.map(column)}</div>
    </Card>
  );
}
