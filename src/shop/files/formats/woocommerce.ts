import {
  type Format,
  inherit,
  isNo,
  isYes,
  NOT_COUNTED,
  ONE_CATEGORY,
  SALE_PRICE_IGNORED,
  type ShopRow,
  SOLD_OUT,
  type Texts,
  variantName,
} from "./format.js";

const consults = {
  id: ["id"],
  type: ["type"],
  parent: ["parent"],
  published: ["published"],
  inStock: ["instock"],
  backorders: ["backordersallowed"],
  salePrice: ["saleprice"],
  summary: ["shortdescription"],
  option1: ["attribute1values"],
  option2: ["attribute2values"],
  option3: ["attribute3values"],
};
type Other = keyof typeof consults;

/** WooCommerce's product exporter. A variation names its parent, which has the categories and no price. */
export const wooCommerce: Format<Other> = {
  name: "woocommerce",
  recognises: (has) =>
    has("instock?", "isfeatured", "visibilityincatalog", "backordersallowed", "attribute1values") ||
    (has("regularprice") && has("published", "parent", "categories")) ||
    (has("regularprice") && has("type") && has("sku") && !has("category")),
  headers: {},
  standIns: { sku: consults.id, stock: consults.inStock },
  consults,
  newReader() {
    const parents = new Map<string, { texts: Texts; isHidden: boolean }>();

    return (row) => {
      const { product, other, warn } = row;
      const parent = parents.get(other.parent ?? "");
      if (other.parent && !parent && !row.isLate) return "later";
      readTexts(row);
      const isHidden = isUnpublished(other.published) || !!parent?.isHidden;

      if (/\b(variable|grouped)\b/i.test(other.type ?? "") || product.price === "") {
        for (const name of [product.sku, other.id && `id:${Number(other.id)}`]) {
          if (name) parents.set(name, { texts: product, isHidden });
        }
        if (!product.price) return { skip: "Skipped: a parent or another product without a price." };
      }
      if (isHidden) return { skip: "Skipped: the product is not published." };

      if (parent) inherit(product, parent.texts);
      if (other.parent && product.name) product.name = variationName(product.name, other, parent?.texts);
      if (!product.sku && other.id) {
        product.sku = `id-${Number(other.id) || other.id}`;
        warn("The product has no SKU, so it got one from its ID, as in id-42.");
      }
      if (other.salePrice) warn(SALE_PRICE_IGNORED);
      readStock(row, parent?.texts);
    };
  },
};

/** The shop leaves the attributes out of a variation's name where they are many. Its parent may be in another file. */
function variationName(name: string, other: ShopRow<Other>["other"], parent: Texts | undefined): string {
  const options = [other.option1, other.option2, other.option3].filter(Boolean) as string[];
  const hasOptions =
    name !== parent?.name && (name.includes(" - ") || options.some((each) => name.endsWith(each)));
  return hasOptions ? name : variantName(name, options);
}

/** 1 is published, and 0, -1 and 2 are private, a draft and in review. A list of books has a year here. */
function isUnpublished(cell: string | undefined): boolean {
  return !!cell && !isYes(cell) && !/[1-9]\d/.test(cell);
}

/** The exporter writes a line break as `\n`, a true `\n` as `\\n`, and a comma in a category as `\,`. */
function readTexts({ product, other, warn }: ShopRow<Other>): void {
  if (product.description === "") product.description = other.summary ?? "";
  product.description &&= product.description.replace(/\\\\n|\r?\\n/g, (found) =>
    found === "\\\\n" ? "\\n" : "\n",
  );
  if (!product.category) return;
  const [first = "", ...others] = product.category.split(/(?<!\\),/);
  product.category = first.replaceAll("\\,", ",");
  if (others.length > 0) warn(ONE_CATEGORY);
}

function readStock(row: ShopRow<Other>, parent: Texts | undefined): void {
  const { product, other } = row;
  const sellsAhead =
    other.inStock === "backorder" || other.backorders === "notify" || isYes(other.backorders);
  const isShared = product.stock === "parent";
  if (isNo(other.inStock)) product.stock = SOLD_OUT;
  else if (sellsAhead) product.stock = NOT_COUNTED;
  else if (isShared && /^(0$|'?-)/.test(parent?.stock ?? "")) product.stock = SOLD_OUT;
  else if (isShared) {
    // The parent's count, given to each variation, would be sold several times over.
    product.stock = NOT_COUNTED;
    row.warn(
      "The variation shares its parent's stock, which the catalog cannot do. Its stock is not counted.",
    );
  } else row.isAvailable = product.stock === undefined && isYes(other.inStock);
}
