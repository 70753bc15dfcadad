import { decodeCursor } from "../../support/page.js";
import { foldSql } from "./folding.js";
import type { ListedProduct } from "./queries.js";

/** Names sort by this many characters, so that an index entry and a cursor have a bounded size. */
const NAME_KEY_LENGTH = 100;
export const NAME_KEY = foldSql(`left(name, ${NAME_KEY_LENGTH})`);

/** An order of products: by a key, and among equals by SKU. */
export interface Sort {
  /** The key as SQL, just as its index has it. */
  key: string;
  /** The same of a parameter that holds a `valueOf`. */
  keyOf(parameter: string): string;
  isDescending?: true;
  valueOf(product: ListedProduct): string;
  /** What `valueOf` can give. */
  form: string;
}

const byPrice: Sort = {
  key: "price",
  keyOf: (price) => `${price}::numeric`,
  valueOf: ({ price }) => price,
  form: String.raw`\d{1,11}\.\d{2,4}`,
};

const byName: Sort = {
  key: NAME_KEY,
  keyOf: (name) => `corral_fold(${name}) COLLATE "C"`,
  valueOf: ({ name }) => [...name].slice(0, NAME_KEY_LENGTH).join(""),
  form: String.raw`[^\0]{0,400}`,
};

/** The SKU needs no key before it. */
export const SORTS = {
  sku: undefined,
  name: byName,
  price: byPrice,
  "-price": { ...byPrice, isDescending: true },
} as const;

/** `name` ignores case and accents, and `-price` is the dearest first. */
export type ProductSort = keyof typeof SORTS;
export const SORT_NAMES = Object.keys(SORTS) as ProductSort[];

/** Where a page ended. No product has the SKU "": it stands for the exact match that led a search. */
export interface Position {
  value: string;
  sku: string;
}

/** A cursor's text. It names the sort, under which alone it means anything. */
export function writePosition(sort: ProductSort, { value, sku }: Position): string {
  return sort === "sku" && sku !== "" ? sku : [sort, value, sku].join("\0");
}

export function readPosition(sort: ProductSort, cursor: string): Position {
  const sku = String.raw`[^\0]{1,1024}`;
  const atProduct = SORTS[sort] ? `${sort}\0${SORTS[sort].form}\0${sku}` : sku;
  const parts = decodeCursor(cursor, new RegExp(`^(${atProduct}|${sort}\0\0)$`)).split("\0");
  return { value: parts[1] ?? "", sku: parts.at(-1) as string };
}
