export { BulkWriter } from "./bulk-writer.js";
export type { ImportOptions, ImportProgress } from "./options.js";
export { type ImportResult, ProductFiles } from "./product-files.js";
export type { LineError } from "./skipped.js";
