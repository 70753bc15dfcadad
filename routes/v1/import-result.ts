import { z } from "zod";
import { FIELDS, FORMAT_NAMES } from "../../src/shop/files/options.js";
import { Product } from "./products.js";

const Headers = z.array(z.string());

const Columns = z.object({
  used: z
    .object(Object.fromEntries(FIELDS.map((field) => [field, z.string().optional()])))
    .meta({ description: "The header of the column that feeds each field. Other fields are left alone" }),
  consulted: Headers.meta({ description: "Columns that decide how a row is read, such as a status" }),
  ignored: Headers.meta({ description: "Columns that were not read" }),
});

const SampleRow = z.object({
  line: z.int(),
  outcome: z.enum(["created", "updated", "unchanged"]),
  before: Product.nullable().meta({ description: "The product as it is now. Null if it is new" }),
  after: Product,
});

export const ImportResult = z
  .object({
    created: z.int(),
    updated: z.int(),
    unchanged: z.int(),
    skipped: z.int().meta({ description: "Bad rows, notes, totals, drafts, parents, and repeated SKUs" }),
    errors: z
      .array(z.object({ line: z.int(), column: z.string().optional(), message: z.string() }))
      .meta({ description: "Why rows were skipped, for up to 1,000 of them. The file's first line is 1" }),
    format: z
      .string()
      .meta({ description: `Whose file it is: ${FORMAT_NAMES.join(", ")}. More may be added` }),
    sheet: z.string().optional().meta({ description: "For a workbook: the sheet that was read" }),
    columns: Columns,
    warnings: z.array(z.object({ line: z.int(), count: z.int(), message: z.string() })).meta({
      description: "What was imported, but perhaps not as meant: its first line, and how many rows",
    }),
    sample: z.array(SampleRow).optional().meta({ description: "Of a dry run: the first 20 products" }),
    previewToken: z.string().optional().meta({ description: "Of a dry run. Send it with the import" }),
  })
  .meta({
    id: "ImportResult",
    example: {
      created: 40,
      updated: 2,
      unchanged: 0,
      skipped: 1,
      errors: [{ line: 7, column: "Price", message: 'The price "call us" is not a number.' }],
      format: "plain",
      columns: { used: { sku: "SKU", name: "Name", price: "Price" }, consulted: [], ignored: ["Cost"] },
      warnings: [],
    },
  });
