import { TOTAL_LABEL } from "./cells.js";
import type { Columns } from "./columns.js";

const NOTE = "Skipped as a note: the row holds no product.";
/** Words, a label or a ruled line. */
const PROSE = /\p{L}{2}\S{0,20}\s|:$|^[^\p{L}\p{N}]+$/u;
/** A product that was written with another delimiter. */
const UNSPLIT_ROW = /[;,|]\s*\S?\d|\t/;

/** Why a row is plainly no product, if it is not. One that might be a damaged product is left to fail. */
export function describeAside(cells: string[], columns: Columns): string | undefined {
  const cell = (at: number | undefined) => (at === undefined ? "" : (cells[at] ?? "").trim());
  const [sku, name] = [cell(columns.sku), cell(columns.name)];

  if (sku ? TOTAL_LABEL.test(sku) && !/^\p{L}/u.test(name) : cells.some((each) => TOTAL_LABEL.test(each))) {
    return "Skipped as a row of totals.";
  }
  if (/\d/.test(cell(columns.price) + cell(columns.stock))) return undefined;
  const filled = Object.values(columns).map(cell).filter(Boolean).length;
  // A heading, a row of units, or a row that Shopify adds for an image.
  if (!sku) return !name || filled === 1 ? NOTE : undefined;
  // In a file without prices, a SKU alone may mean to clear the other fields.
  if (columns.price === undefined) return undefined;
  const isNote = /^#\s/.test(sku) || (filled === 1 && PROSE.test(sku) && !UNSPLIT_ROW.test(sku));
  return isNote ? NOTE : undefined;
}
