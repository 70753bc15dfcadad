import { findColumn, spellingsOf } from "../columns.js";
import type { Header } from "../header.js";
import type { Field } from "../options.js";
import type { Warnings } from "../warnings.js";
import type { Format, ShopRow, Texts, Verdict } from "./format.js";

/** Hands the rows of one file to its platform's reader. */
export class Translator {
  private readonly read: (row: ShopRow<string>) => Verdict;
  private readonly others: [name: string, at: number | undefined][];
  private readonly standInFields: Field[];

  constructor(
    format: Format,
    private readonly header: Header,
    private readonly warnings: Warnings,
  ) {
    const spellings = spellingsOf(header.cells);
    this.read = format.newReader();
    this.others = Object.entries(format.consults).map(([name, any]) => [name, findColumn(spellings, any)]);
    this.standInFields = (Object.keys(header.columns) as Field[]).filter((field) =>
      spellings[header.columns[field] as number]?.some((text) => format.standIns?.[field]?.includes(text)),
    );
  }

  /** The columns that the reader looks at. */
  get consulted(): number[] {
    return this.others.flatMap(([, at]) => at ?? []);
  }

  translate(texts: Texts, cells: string[], line: number, isLate: boolean): [Verdict, ShopRow<string>] {
    const product = { ...texts };
    for (const field of this.standInFields) product[field] = undefined;
    const other: Record<string, string | undefined> = {};
    for (const [name, at] of this.others) other[name] = at === undefined ? at : (cells[at] ?? "").trim();

    const warnings: string[] = [];
    const row = { product, other, isAvailable: false, isLate, warn: (text: string) => warnings.push(text) };
    let verdict = this.read(row);
    if (!verdict && product.price === "") verdict = { skip: "Skipped: the product has no price." };
    if (!verdict) for (const message of warnings) this.warnings.add(line, message);
    product.sku ??= "";
    row.isAvailable &&= this.header.columns.stock !== undefined;
    return [verdict, row];
  }
}
