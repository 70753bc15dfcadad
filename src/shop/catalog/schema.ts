import type { IndexStep, SchemaStep } from "../../postgres/schema-steps.js";
import { type FoldStatements, foldAscii, foldFunction, foldUnicode } from "./folding.js";
import { NAME_KEY } from "./sorts.js";
import { PRODUCT_WORDS, wordsFunction } from "./words.js";

/** Neither calls the other: a restore runs them without a search path. */
function createFunctions(fold: FoldStatements): string {
  return [wordsFunction, foldFunction].map((sql) => `EXECUTE $create$ ${sql(fold)} $create$;`).join("\n");
}

function index(name: string, definition: string): IndexStep {
  return { name: `corral_products_by_${name}`, table: "corral_products", index: definition };
}

/**
 * What the catalog adds to `corral_products`. Add to the end. The indexes are on expressions, and not on
 * columns of their own, so no row is rewritten and whoever writes a product keeps them right.
 */
export const CATALOG_STEPS: SchemaStep[] = [
  {
    name: "catalog_search_functions",
    statements: [
      `DO $do$ BEGIN
        IF getdatabaseencoding() = 'UTF8' THEN ${createFunctions(foldUnicode)}
        ELSE ${createFunctions(foldAscii)}
        END IF;
      END $do$`,
    ],
  },
  // Every search reads all of the pending list, which by default grows to 4 MB.
  index("word", `USING gin (${PRODUCT_WORDS}) WITH (gin_pending_list_limit = 512)`),
  index("price", "(price, sku)"),
  index("name", `(${NAME_KEY}, sku)`),
  index("category_price", "(category_key, price, sku)"),
  index("category_name", `(category_key, ${NAME_KEY}, sku)`),
];
