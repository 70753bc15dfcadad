import type { Field, FormatName } from "../options.js";

/** The text of each field in one row. A field without text is left alone. */
export type Texts = Partial<Record<Field, string>>;

/** One row of a shop's export, which the platform's reader rewrites as a plain price list would have it. */
export interface ShopRow<Other extends string> {
  product: Texts;
  /** The cells of `consults`, trimmed. Undefined where the file has no such column. */
  other: Record<Other, string | undefined>;
  /** Set it when the row says that there is stock, but not how much. */
  isAvailable: boolean;
  /** Whether the row was put off with `later`. By now every other row has been seen. */
  isLate: boolean;
  warn(message: string): void;
}

/** Nothing for a product. `later` asks to see the row again at the end of the file. */
export type Verdict = { skip: string } | "later" | undefined;

/** What a platform's export means. Headers are written as `simplify` gives them, the preferred first. */
export interface Format<Other extends string = string> {
  name: FormatName;
  /** `has` tells whether the file has any of the headers, and `first` is its first. */
  recognises(has: (...headers: string[]) => boolean, first: string): boolean;
  /** Tried before the usual headers, though a column such as a plain Price or SKU still comes first. */
  headers: Partial<Record<Field, string[]>>;
  /** Tried last. Such a column only says something about its field, so the reader gives the field's text. */
  standIns?: Partial<Record<Field, string[]>>;
  /** Usual headers that mean something else here. */
  misleading?: string[];
  /** The other columns that the reader looks at. */
  consults: Record<Other, string[]>;
  /** Makes the reader of one file, which may remember its rows. */
  newReader(): (row: ShopRow<Other>) => Verdict;
}

export const NOT_COUNTED = "";
export const SOLD_OUT = "0";

export const SALE_PRICE_IGNORED = "The product is on sale in the shop. Its regular price was taken.";
export const ONE_CATEGORY = "The product has several categories, and only one was taken.";

/** Shops write 1 and 0, and a spreadsheet may save them as TRUE and FALSE. A blank cell is neither. */
export const isYes = (cell: string | undefined): boolean => /^(1(\.0+)?|true|yes)$/i.test(cell ?? "");
export const isNo = (cell: string | undefined): boolean => /^(0(\.0+)?|false|no)$/i.test(cell ?? "");

/** `Tee - Red / Large`. */
export function variantName(name: string, options: string[]): string {
  return name && options.length > 0 ? `${name} - ${options.join(" / ")}` : name;
}

/** Fills the blanks of a variant that its parent has for it. */
export function inherit(variant: Texts, parent: Texts): void {
  for (const field of ["name", "category", "tags", "description"] as const) {
    if (variant[field] === "") variant[field] = parent[field];
  }
}
