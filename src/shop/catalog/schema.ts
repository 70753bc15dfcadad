import type { SchemaStep } from "../../postgres/schema-steps.js";

/** What the catalog adds to `corral_products`. Add to the end. */
export const CATALOG_STEPS: SchemaStep[] = [];
