import {
  type Format,
  isNo,
  isYes,
  NOT_COUNTED,
  ONE_CATEGORY,
  SALE_PRICE_IGNORED,
  SOLD_OUT,
} from "./format.js";

const consults = {
  storeView: ["storeviewcode"],
  type: ["producttype"],
  online: ["productonline"],
  inStock: ["isinstock"],
  managed: ["managestock"],
  managedByDefault: ["useconfigmanagestock"],
  backorders: ["allowbackorders"],
  backordersByDefault: ["useconfigbackorders"],
  salePrice: ["specialprice"],
  bundlePricing: ["bundlepricetype"],
};

const DISABLED = 2;

/** Magento 2's product export. A row with a store view holds only what differs there, such as a translation. */
export const magento: Format<keyof typeof consults> = {
  name: "magento",
  recognises: (has) => has("sku") && has("storeviewcode", "attributesetcode", "productonline", "isinstock"),
  headers: { stock: ["qty"] },
  standIns: { stock: consults.inStock },
  consults,
  newReader() {
    const seen = new Set<string | undefined>();

    return (row) => {
      const { product, other, warn } = row;
      // A file that was written by hand may have nothing but rows of one store view.
      if (other.storeView && !row.isLate) return "later";
      if (other.storeView && seen.has(product.sku)) {
        return { skip: "Skipped: the row is for one store view, and another row has the product." };
      }
      seen.add(product.sku);

      if (Number(other.online) === DISABLED || isNo(other.online))
        return { skip: "Skipped: the product is disabled." };
      if (/^(configurable|grouped)$/i.test(other.type ?? "") || other.bundlePricing === "dynamic") {
        return { skip: "Skipped: a parent, whose price and stock are those of its parts." };
      }
      if (other.salePrice) warn(SALE_PRICE_IGNORED);

      if (product.category) {
        const paths = product.category.split(/,(?! )/).map((path) => path.replace(/^Default Category\//, ""));
        const deepest = paths.reduce((best, path) => (depth(path) > depth(best) ? path : best));
        product.category = deepest;
        if (paths.some((path) => depth(path) > 0 && !deepest.startsWith(path))) warn(ONE_CATEGORY);
      }

      // Beside use_config_… = 1 the product's own setting is void, and Magento's default is to count.
      const isUnmanaged = isNo(other.managed) && !isYes(other.managedByDefault);
      const sellsAhead = /^[12]/.test(other.backorders ?? "") && !isYes(other.backordersByDefault);
      if (isUnmanaged) product.stock = NOT_COUNTED;
      else if (isNo(other.inStock)) product.stock = SOLD_OUT;
      else if (sellsAhead || other.type === "bundle") product.stock = NOT_COUNTED;
      else row.isAvailable = product.stock === undefined && isYes(other.inStock);
    };
  },
};

function depth(path: string): number {
  return path === "Default Category" ? 0 : path.split("/").length;
}
