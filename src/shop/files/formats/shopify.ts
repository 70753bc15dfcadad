import { type Format, inherit, isNo, NOT_COUNTED, SOLD_OUT, type Texts, variantName } from "./format.js";

const consults = {
  handle: ["handle", "urlhandle"],
  status: ["status"],
  published: ["published", "publishedononlinestore"],
  taxonomy: ["productcategory", "standardizedproducttype", "standardproducttype"],
  option1: ["option1value"],
  option2: ["option2value"],
  option3: ["option3value"],
  tracker: ["variantinventorytracker", "inventorytracker"],
  policy: ["variantinventorypolicy", "continuesellingwhenoutofstock"],
};

/**
 * Shopify's product CSV, with its older headers (Handle, Variant SKU) or its newer (URL handle, SKU).
 * A product's rows share a handle. The first has its text and status; each other is a variant or an image.
 */
export const shopify: Format<keyof typeof consults> = {
  name: "shopify",
  recognises: (has, first) =>
    first === "handle" ||
    has("urlhandle", "variantsku", "variantprice") ||
    (has("handle") && has("title", "type", "option1value")),
  // Type is the merchant's own category, and Product Category is from Shopify's taxonomy.
  headers: { category: ["type", "customproducttype"] },
  standIns: { sku: consults.handle },
  consults,
  newReader() {
    const firstRows = new Map<string, { texts: Texts; hiddenAs: string | undefined }>();

    return ({ product, other, isLate, warn }) => {
      const { handle = "", status, published, tracker, policy } = other;
      if (product.category === "") product.category = other.taxonomy ?? "";
      const isFirst = product.name !== "";
      // Exports from before the Status column have only Published.
      const hiddenAs = /^(draft|archived)$/i.exec(status ?? (isNo(published) ? "draft" : ""))?.[0];
      if (handle && isFirst && !firstRows.has(handle))
        firstRows.set(handle, { texts: { ...product }, hiddenAs });
      const first = firstRows.get(handle);
      // Sorting the sheet may have moved a variant above its product.
      if (handle && !first && !isLate) return "later";

      const hidden = hiddenAs ?? first?.hiddenAs;
      if (hidden) return { skip: `Skipped: the product's status is ${hidden.toLowerCase()}.` };
      if (!product.sku && !product.price && !product.stock && !other.option1) {
        return { skip: "Skipped: the row has only an image, or the text that its variants share." };
      }

      const options = [other.option1, other.option2, other.option3].filter(
        (value): value is string => !!value && value !== "Default Title",
      );
      if (first) inherit(product, first.texts);
      if (product.name) product.name = variantName(product.name, options);
      if (!product.sku && handle) {
        product.sku = [handle, ...options.map((value) => value.toLowerCase().replace(/\s+/g, "-"))].join("-");
        warn("The variant has no SKU, so it got one from its handle and options.");
      }

      if (/^not stocked$/i.test(product.stock ?? "")) product.stock = SOLD_OUT;
      // Shopify writes a quantity of 0 for a variant that it does not count, and sells it.
      if (tracker === "" || /^(continue|true)$/i.test(policy ?? "")) product.stock = NOT_COUNTED;
      else if (tracker && product.stock === undefined) {
        warn("Shopify counts this stock, but no quantity was read from the file. The stock was left alone.");
      }
    };
  },
};
