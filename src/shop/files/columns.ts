import { FIELDS, type Field, type ImportOptions } from "./options.js";
import { quoted, unreadable } from "./skipped.js";

/** The position of each field's column. */
export type Columns = Partial<Record<Field, number>>;

/** By field, groups of headers: a later group is tried only if no column has a header of an earlier one. */
const USUAL_HEADERS: Record<Field, string[][]> = {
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

/** `Unit_Price`, `unit price` and `unitPrice` are one header. `Item #` is `Item no`, and not `Item`. */
export function simplify(header: string): string {
  return header
    .normalize("NFC")
    .toLowerCase()
    .replace(/#$/, "no")
    .replace(/[^\p{L}\p{N}]/gu, "");
}

/** Shopify's column that ties the rows of one product's variants together. */
export function handleColumn(headers: string[]): number | undefined {
  const at = headers.findIndex((header) => /^(url)?handle$/.test(simplify(header)));
  return at < 0 ? undefined : at;
}

/** For each field that has any, the columns that fit it equally well. */
export function candidates(headers: string[], named: ImportOptions["columns"] = {}): Map<Field, number[]> {
  const simple = headers.map(simplify);
  const withoutUnit = headers.map((header) => simplify(header.replace(/[([][^()[\]]*[)\]]\s*$/, "")));
  const found = new Map<Field, number[]>();
  const look = (field: Field, spellings: string[], wanted: string[]) => {
    if (found.has(field)) return;
    const taken = named[field] ? [] : [...found.values()].flat();
    const fits = spellings.flatMap((text, at) =>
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
    // Shopify's Type is the merchant's own category. WooCommerce's is "simple" or "variable".
    const isShopifyCategory =
      field === "category" && (simple.includes("variantsku") || handleColumn(headers) !== undefined);
    for (const group of [...(isShopifyCategory ? [["type"]] : []), ...USUAL_HEADERS[field]]) {
      look(field, simple, group);
      look(field, withoutUnit, group);
    }
  }
  return found;
}

/** One column for each field that the file has. Where that would take a guess, it asks. */
export function chooseColumns(
  headers: string[],
  line: number,
  named: ImportOptions["columns"] = {},
): Columns {
  const found = candidates(headers, named);
  const columns: Columns = {};
  for (const field of FIELDS) {
    const [at, rival] = found.get(field) ?? [];
    const header = named[field];
    if (header && at === undefined) {
      throw unreadable(line, `No column is headed ${quoted(header)}, as ${field}= says. ${listOf(headers)}`);
    }
    if (at === undefined) continue;
    if (rival !== undefined) {
      const both = [at, rival]
        .map((each) => `${each + 1} (${quoted(headers[each] as string)})`)
        .join(" and ");
      throw unreadable(
        line,
        `Columns ${both} could both be the ${field}. Rename one, or name one with ${field}=.`,
      );
    }
    columns[field] = at;
  }

  // Otherwise a list of new prices would seem to import, and change none.
  const used = Object.values(columns);
  const likelyPrice = headers.find((header, at) => PRICE_WORD.test(header) && !used.includes(at));
  if (likelyPrice && columns.price === undefined && named.price === undefined) {
    throw unreadable(
      line,
      `No column has a usual header for the price. If it is ${quoted(likelyPrice)}, name that with price=. ` +
        "To leave prices alone, give an empty price=.",
    );
  }
  return columns;
}

export function listOf(headers: string[]): string {
  const shown = headers.filter(Boolean).map(quoted);
  return `The line has ${shown.slice(0, 30).join(", ")}${shown.length > 30 ? " and more" : ""}.`;
}
