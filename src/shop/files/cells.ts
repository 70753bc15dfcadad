// How text goes into a cell and comes back out. Each pair of functions must undo each other.

/** What programs make of a code that they take for a number: 1.2E+11, or 12.0. */
export const CODE_AS_NUMBER = /^(\d([.,]\d+)?E\+\d+|\d+\.0)$/i;
export const TOTAL_LABEL = /^((grand|sub)[ -]?)?(totals?|sum):?$/i;
/** What a spreadsheet saves for a formula that failed. */
export const FORMULA_ERROR = /^#(N\/A|NAME\?|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|ERROR)!)$/;
/** A list as Postgres, JSON or Python writes one. Split as tags, it would leave brackets and quotes in them. */
export const LIST_LITERAL = /^(\{.*\}|\[(["'].*)?\])$/;

const NOT_TAKEN_AS_IT_IS = [CODE_AS_NUMBER, TOTAL_LABEL, FORMULA_ERROR, LIST_LITERAL];
const FORMULA_OR_PADDING = /^'*[=+\-@＝＋－＠\s]|\s$/;

function needsGuard(text: string): boolean {
  if (FORMULA_OR_PADDING.test(text)) return true;
  const bare = text.replace(/^'+/, "");
  if (bare === "") return true;
  return NOT_TAKEN_AS_IT_IS.some((form) => form.test(bare)) || (bare !== text && /^\d+$/.test(bare));
}

/** Puts an apostrophe before text that a spreadsheet would run, or that an import would not take as it is. */
export function writeText(text: string): string {
  return needsGuard(text) ? `'${text}` : text;
}

/** Any other leading apostrophe is part of the text: 't Smisje. */
export function readText(cell: string): string {
  if (cell.startsWith("'") && needsGuard(cell.slice(1))) return cell.slice(1);
  // Some programs write every text as ="007", so that a spreadsheet leaves it alone.
  return /^="([^"]*)"$/.exec(cell)?.[1] ?? cell.trim();
}

/** `'007` is how files keep a spreadsheet from dropping the zeros. */
export function readSku(cell: string): string {
  return /^'\d+$/.test(cell) ? cell.slice(1) : readText(cell);
}

/** A backslash keeps a separator, or a space at either end, in its tag. WooCommerce writes `\,` too. */
export function writeTags(tags: readonly string[]): string {
  return tags.map((tag) => tag.replace(/[\\,;|]|^\s|\s$/g, "\\$&")).join(", ");
}

export function readTags(text: string): string[] {
  const tags = text.match(/(?:\\[\\,;|\s]|[^,;|\s])(?:\s*(?:\\[\\,;|\s]|[^,;|\s]))*/g) ?? [];
  return tags.map((tag) => tag.replace(/\\([\\,;|\s])/g, "$1"));
}
