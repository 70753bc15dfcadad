import { type Options, stringify } from "csv-stringify/sync";
import type { Queryable } from "../../postgres/database.js";
import { PRODUCT_COLUMNS, type Product, toProduct } from "../product.js";
import { writeTags, writeText } from "./cells.js";
import { FIELDS } from "./options.js";

const PAGE_ROWS = 500;

const FORMAT: Options = {
  columns: [...FIELDS],
  record_delimiter: "\r\n",
  // A spreadsheet may split on semicolons and tabs too, and an import trims a cell that is not quoted.
  quoted_match: /[\r\n;\t]|\s$/,
};

/** A query for each page and no transaction, so that a slow download holds no connection. */
export async function* exportCatalog(database: Queryable): AsyncGenerator<string> {
  for (let after = ""; ; ) {
    const page = await database.query<Product>(
      `SELECT ${PRODUCT_COLUMNS} FROM corral_products WHERE sku > $1 ORDER BY sku LIMIT ${PAGE_ROWS}`,
      [after],
    );
    // Without the byte-order mark, Excel does not read the file as UTF-8.
    yield stringify(page.map(toProduct).map(toCells), { ...FORMAT, header: after === "", bom: after === "" });
    if (page.length < PAGE_ROWS) return;
    after = (page.at(-1) as Product).sku;
  }
}

function toCells({ sku, name, price, category, stock, tags, description }: Product) {
  return {
    sku: writeText(sku),
    name: writeText(name),
    // 1.299 could be read back as 1299, and 1.2990 cannot.
    price: price.replace(/\.\d{3}$/, "$&0"),
    category: category === null ? null : writeText(category),
    stock,
    tags: tags.length === 0 ? null : writeText(writeTags(tags)),
    description: description === null ? null : writeText(description),
  };
}
