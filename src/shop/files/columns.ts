import type { Format } from "./formats/format.js";
import { FIELDS, type Field, type ImportOptions } from "./options.js";
import { quoted, unreadable } from "./skipped.js";

/** The position of each field's column. */
export type Columns = Partial<Record<Field, number>>;

/** What became of a file's columns. Each is named by its header. */
export interface ImportColumns {
  /** The column that feeds each field. A field that is not here is left alone. */
  used: Partial<Record<Field, string>>;
  /** Columns of a shop's export that decide how a row is read, such as its status. */
  consulted: string[];
  /** Columns that were not read. */
  ignored: string[];
}

/** By field, groups of headers: a later group is tried only if no column has a header of an earlier one. */
export const USUAL_HEADERS: Record<Field, string[][]> = {
  sku: [
    ["sku"],
    ["variantsku", "productsku", "itemsku", "skucode", "skuno", "skunumber"],
    ["productcode", "itemcode", "itemno", "itemnumber", "articleno", "articlenumber", "partno", "partnumber"],
    ["productno", "productnumber"],
    ["productid", "itemid", "code"],
  ],
  name: [["name"], ["productname", "itemname"], ["title", "producttitle"], ["product", "item"]],
  price: [
    ["price"],
    ["regularprice", "variantprice"],
    ["unitprice", "productprice", "listprice", "retailprice"],
  ],
  category: [
    ["category", "categories"],
    ["categoryname", "productcategory"],
  ],
  stock: [
    ["stock"],
    ["unitsinstock", "variantinventoryqty", "inventoryquantity", "stockquantity", "stockqty", "inventory"],
    ["stocklevel", "stockonhand", "quantityonhand", "qtyonhand", "quantityinstock", "qtyinstock"],
  ],
  tags: [["tags"], ["tag", "producttags"]],
  description: [["description"], ["bodyhtml", "productdescription"], ["shortdescription"]],
};

const PRICE_WORD = /price|preis|prix|precio|prezzo|prijs|preço|pris\b/i;

/** Simplified. Each may be the stock, but also a pack size, a date, or the count of one warehouse. */
const STOCK_LIKE =
  /^(qty|quantity|availability|instock|stockstatus|onhand|(lager)?bestand)$|^available(qty|quantity|stock)?$|(qty|quantity)available|inventoryq/;

/** `Unit_Price`, `unit price` and `unitPrice` are one header. `Item #` is `Item no`, and not `Item`. */
export function simplify(header: string): string {
  return header
    .normalize("NFC")
    .toLowerCase()
    .replace(/^g:/, "")
    .replace(/#$/, "no")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** For each header: simplified, the same without a unit in brackets, and with its question mark if it has one. */
export function spellingsOf(headers: string[]): string[][] {
  return headers.map((header) => [
    simplify(header),
    simplify(header.normalize("NFKC").replace(/[([][^()[\]]*[)\]]\s*$/, "")),
    ...(header.endsWith("?") ? [`${simplify(header)}?`] : []),
  ]);
}

/** The position of the first of `wanted` that the file has. */
export function findColumn(spellings: string[][], wanted: string[]): number | undefined {
  return wanted.map((header) => spellings.findIndex((each) => each.includes(header))).find((at) => at >= 0);
}

/** For each field that has any, the columns that fit it equally well. */
export function candidates(
  headers: string[],
  format: Format | undefined,
  named: ImportOptions["columns"] = {},
): Map<Field, number[]> {
  const spellings = spellingsOf(headers);
  const [simple, withoutUnit] = [0, 1].map((kind) => spellings.map((each) => each[kind])) as [
    string[],
    string[],
  ];
  const found = new Map<Field, number[]>();
  const look = (field: Field, texts: string[], wanted: string[]) => {
    if (found.has(field)) return;
    const taken = named[field] ? [] : [...found.values()].flat();
    const fits = texts.flatMap((text, at) =>
      text && wanted.includes(text) && !taken.includes(at) ? at : [],
    );
    if (fits.length > 0) found.set(field, fits);
  };

  for (const field of FIELDS) {
    const header = named[field];
    if (!header) continue;
    look(field, headers, [header]);
    look(field, simple, [simplify(header)]);
  }
  for (const field of FIELDS.filter((each) => named[each] === undefined)) {
    // Whoever's file it seems to be, a plain Price is the price. Not so Category: Shopify's Type comes first.
    if (field !== "category") look(field, simple, [field]);
    for (const group of headersOf(field, format)) {
      look(field, simple, group);
      look(field, withoutUnit, group);
    }
  }
  return found;
}

function headersOf(field: Field, format: Format | undefined): string[][] {
  if (!format) return USUAL_HEADERS[field];
  const inTurn = (headers: string[] = []) => headers.map((header) => [header]);
  const usual = USUAL_HEADERS[field].map((group) =>
    group.filter((each) => !format.misleading?.includes(each)),
  );
  return [...inTurn(format.headers[field]), ...usual, ...inTurn(format.standIns?.[field])];
}

/** One column for each field that the file has. Where that would take a guess, it asks. */
export function chooseColumns(
  headers: string[],
  line: number,
  format: Format | undefined,
  named: ImportOptions["columns"] = {},
): Columns {
  const found = candidates(headers, format, named);
  // With the field and the headers, a form can offer the choice that the message asks for.
  const ask = (field: Field, message: string) =>
    unreadable(line, message, { field, headers: headers.filter(Boolean) });
  const columns: Columns = {};
  for (const field of FIELDS) {
    const [at, rival] = found.get(field) ?? [];
    const header = named[field];
    if (header && at === undefined) {
      throw ask(field, `No column is headed ${quoted(header)}, as ${field}= says. ${listOf(headers)}`);
    }
    if (at === undefined) continue;
    if (rival !== undefined) {
      const both = [at, rival]
        .map((each) => `${each + 1} (${quoted(headers[each] as string)})`)
        .join(" and ");
      throw ask(field, `Columns ${both} could both be the ${field}. Rename one, or name one with ${field}=.`);
    }
    columns[field] = at;
  }

  // Otherwise a list of new prices would seem to import, and change none.
  const used = Object.values(columns);
  const likelyPrice = headers.find((header, at) => PRICE_WORD.test(header) && !used.includes(at));
  if (likelyPrice && columns.price === undefined && named.price === undefined) {
    throw ask(
      "price",
      `No column has a usual header for the price. If it is ${quoted(likelyPrice)}, name that with price=. ` +
        "To leave prices alone, give an empty price=.",
    );
  }
  return columns;
}

export function describeColumns(
  headers: string[],
  columns: Columns,
  consulted: number[] = [],
): ImportColumns {
  const used = Object.values(columns);
  const unused = (isConsulted: boolean) =>
    headers.filter((header, at) => header && !used.includes(at) && consulted.includes(at) === isConsulted);
  return {
    used: Object.fromEntries(Object.entries(columns).map(([field, at]) => [field, headers[at]])),
    consulted: unused(true),
    ignored: unused(false),
  };
}

/** Without a stock column a new product can be ordered without limit, which should surprise nobody. */
export function doubtAboutStock(
  { used, ignored }: ImportColumns,
  named: ImportOptions["columns"] = {},
): string | undefined {
  if (used.stock !== undefined || named.stock !== undefined) return undefined;
  const likely = ignored.find((header) =>
    spellingsOf([header])
      .flat()
      .some((each) => STOCK_LIKE.test(each)),
  );
  return (
    likely &&
    `No stock was read, so new products can be ordered without limit. If ${quoted(likely)} counts the stock, name it with stock=.`
  );
}

export function listOf(headers: string[]): string {
  const shown = headers.filter(Boolean).map(quoted);
  return `The line has ${shown.slice(0, 30).join(", ")}${shown.length > 30 ? " and more" : ""}.`;
}
