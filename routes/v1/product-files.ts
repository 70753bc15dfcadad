import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { parse as parseContentType } from "content-type";
import { z } from "zod";
import {
  DECIMAL_MARKS,
  DELIMITERS,
  type Field,
  FORMAT_NAMES,
  fromFlatOptions,
} from "../../src/shop/files/options.js";
import { checkFileSize } from "../../src/shop/files/text.js";
import { MAX_NAME_LENGTH } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import { Media, route } from "../http/route.js";
import { Name, QueryFlag } from "../http/schemas.js";
import { ImportResult } from "./import-result.js";

/** Browsers on Windows send a .csv file as Excel's type. */
const CSV_TYPES = ["text/csv", "text/tab-separated-values", "application/csv", "application/vnd.ms-excel"];
const XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const CsvFile = new Media(
  "text/csv",
  "sku,name,price,category,stock,tags,description\nFL-001,Bread flour 25 kg,30.99,flour,120,organic,\n",
);

/** In a URL, `tab` is easier to write than `%09`. */
const MARK_NAMES = new Map(
  Object.entries({ comma: ",", semicolon: ";", tab: "\t", "\\t": "\t", pipe: "|", point: ".", dot: "." }),
);
const markFrom = (name: unknown) => MARK_NAMES.get(name as string) ?? name;

const column = (field: Field) =>
  z
    .string()
    .max(MAX_NAME_LENGTH)
    .optional()
    .meta({
      description: `The header of the ${field} column, if it is not a usual one. Empty leaves it alone`,
    });

const ImportQuery = z.strictObject({
  sku: column("sku"),
  name: column("name"),
  price: column("price"),
  category: column("category"),
  stock: column("stock"),
  tags: column("tags"),
  description: column("description"),
  format: z.enum(FORMAT_NAMES).optional().meta({
    description: "Whose file it is, where its headers mislead. `plain` reads any file as a price list",
  }),
  sheet: Name.optional().meta({
    description: "The sheet to read, in a workbook where several hold products",
  }),
  delimiter: z
    .preprocess(markFrom, z.enum(DELIMITERS))
    .optional()
    .meta({ description: "By default, the one that splits the header row. `tab` also works" }),
  decimal: z
    .preprocess(markFrom, z.enum(DECIMAL_MARKS))
    .optional()
    .meta({ description: "The decimal mark. Needed only if the file does not show how to read `2,400`" }),
  skipInvalid: QueryFlag.optional().meta({ description: "Import the sound rows, and report the others" }),
  dryRun: QueryFlag.optional().meta({
    description: "Write nothing, and also give `sample` and `previewToken`",
  }),
  previewToken: Name.optional().meta({
    description: "From a dry run. If the import would now make other changes, it is a 412 and writes nothing",
  }),
});

export const productFileRoutes = [
  route({
    id: "importProducts",
    method: "post",
    path: "/products/import",
    summary: "Create and update products from a CSV or .xlsx file",
    description:
      "All or nothing, unless `skipInvalid`. Up to 100 MB, in UTF-8 unless `Content-Type` names a charset. " +
      "Exports of Shopify, WooCommerce, Magento and PrestaShop, and Google's feed, are read as they are. " +
      "A blank cell clears its field, and a column that the file lacks leaves its field alone.",
    query: ImportQuery,
    body: new Media(CsvFile.type, CsvFile.example, [XLSX_TYPE]),
    replies: { 200: ImportResult },
    errors: ["IMPORT_REJECTED", "PRECONDITION_FAILED", "BUSY"],
    audit: true,
    handle: async ({ shop, query, req, untilGone }) => {
      const charset = charsetOf(req);
      checkFileSize(Number(req.headers["content-length"] ?? 0));
      const signal = untilGone();
      // Destroying the request would cut the connection before the client had read its 413.
      const body = req.iterator({ destroyOnReturn: false });
      try {
        return await shop.files.import(body, { ...fromFlatOptions(query), charset, signal });
      } catch (error) {
        if (error !== signal.reason && error !== req.errored) throw error;
        throw new CorralError(
          "CLOSED",
          "the import was stopped, and nothing was written. Send the file again.",
        );
      } finally {
        req.resume();
      }
    },
  }),
  route({
    id: "exportProducts",
    method: "get",
    path: "/products/export",
    summary: "Download every product as CSV",
    description: "The file imports back unchanged, and a spreadsheet runs none of it as a formula.",
    replies: { 200: CsvFile },
    handle: async ({ shop, res, untilGone }) => {
      const file = shop.files.export();
      // While no header has been sent, a database that is away can still be a 503.
      await once(file, "readable");
      res.setHeader("Content-Type", "text/csv; charset=utf-8");
      res.setHeader("Content-Disposition", 'attachment; filename="products.csv"');
      await pipeline(file, res, { signal: untilGone() }).catch((error) => {
        if (error.name !== "AbortError" && error.code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
      });
    },
  }),
];

function charsetOf(req: IncomingMessage): string | undefined {
  const { type, parameters } = parseContentType(req.headers["content-type"] ?? "");
  if (
    ![...CSV_TYPES, XLSX_TYPE].includes(type) ||
    (req.headers["content-encoding"] ?? "identity") !== "identity"
  ) {
    throw new CorralError(
      "UNSUPPORTED_MEDIA_TYPE",
      `send the file itself as the body, uncompressed, with Content-Type: text/csv or ${XLSX_TYPE}.`,
    );
  }
  return parameters.charset;
}
