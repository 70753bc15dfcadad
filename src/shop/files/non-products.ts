import { TOTAL_LABEL } from "./cells.js";
import type { Texts } from "./formats/format.js";

const NOTE = "Skipped as a note: the row holds no product.";
/** Words, a label or a ruled line. */
const PROSE = /\p{L}{2}\S{0,20}\s|:$|^[^\p{L}\p{N}]+$/u;
/** A product that was written with another delimiter. */
const UNSPLIT_ROW = /[;,|]\s*\S?\d|\t/;

/** Why a row is plainly no product, if it is not. One that might be a damaged product is left to fail. */
export function whyNoProduct(texts: Texts, cells: string[]): string | undefined {
  const [sku, name] = [texts.sku?.trim() ?? "", texts.name?.trim() ?? ""];

  if (sku ? TOTAL_LABEL.test(sku) && !/^\p{L}/u.test(name) : cells.some((each) => TOTAL_LABEL.test(each))) {
    return "Skipped as a row of totals.";
  }
  if (/\d/.test(`${texts.price}${texts.stock}`)) return undefined;
  const filled = Object.values(texts).filter((text) => text?.trim()).length;
  // A heading, or a row of units.
  if (!sku) return !name || filled === 1 ? NOTE : undefined;
  // In a file without prices, a SKU alone may mean to clear the other fields.
  if (texts.price === undefined) return undefined;
  const isNote = /^#\s/.test(sku) || (filled === 1 && PROSE.test(sku) && !UNSPLIT_ROW.test(sku));
  return isNote ? NOTE : undefined;
}
