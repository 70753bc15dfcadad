export { BulkWriter } from "./bulk-writer.js";
export type { ImportColumns } from "./columns.js";
export type { FormatName, ImportOptions, ImportProgress } from "./options.js";
export type { SampleRow } from "./preview.js";
export { type ImportResult, ProductFiles } from "./product-files.js";
export type { LineError } from "./skipped.js";
export type { ImportWarning } from "./warnings.js";
