import { type Format, isNo, NOT_COUNTED, ONE_CATEGORY, SALE_PRICE_IGNORED, SOLD_OUT } from "./format.js";

const consults = {
  id: ["productid", "id"],
  active: ["active", "status"],
  orderable: ["availablefororder"],
  whenSoldOut: ["outofstockaction", "actionwhenoutofstock", "outofstock"],
  discountAmount: ["discountamount"],
  discountPercent: ["discountpercent"],
};
const PRICES = ["pricetaxexcluded", "pricetaxexcl", "baseprice", "pricetaxincluded", "pricetaxincl"];
const ALLOW_ORDERS = 1;

/** PrestaShop's import file, and the shorter export of its product list. The SKU is called Reference. */
export const prestaShop: Format<keyof typeof consults> = {
  name: "prestashop",
  recognises: (has) =>
    has("active01") ||
    (has(...consults.id) && has(...PRICES.filter((header) => header !== "baseprice"))) ||
    (has("reference") && has("baseprice") && has("finalprice")),
  headers: { sku: ["referenceno", "reference"], price: PRICES, stock: ["quantity"] },
  standIns: { sku: consults.id },
  // The price of a kilo or a litre.
  misleading: ["unitprice"],
  consults,
  newReader:
    () =>
    ({ product, other, warn }) => {
      if (isNo(other.active)) return { skip: "Skipped: the product is not active." };
      if (product.sku === "" && other.id) warn("The product has no reference, so its ID is its SKU.");
      product.sku ||= other.id ?? "";
      if (/[1-9]/.test(`${other.discountAmount}${other.discountPercent}`)) warn(SALE_PRICE_IGNORED);

      if (product.category) {
        // Nearly every product is also in Home, the root.
        const named = product.category.split(/,(?! )/).filter((name) => name !== "Home");
        product.category = named[0] ?? "Home";
        if (named.length > 1) warn(ONE_CATEGORY);
      }

      if (isNo(other.orderable)) product.stock = SOLD_OUT;
      else if (Number(other.whenSoldOut) === ALLOW_ORDERS) product.stock = NOT_COUNTED;
    },
};
