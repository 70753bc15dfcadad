import { USUAL_HEADERS } from "../columns.js";
import { type Format, NOT_COUNTED, SALE_PRICE_IGNORED, SOLD_OUT } from "./format.js";

const consults = {
  availability: ["availability"],
  salePrice: ["saleprice"],
  taxonomy: ["googleproductcategory"],
};

/** A product feed for Google Merchant Center. It says whether there is stock, and seldom how much. */
export const google: Format<keyof typeof consults> = {
  name: "google",
  recognises: (has) =>
    has("id") &&
    ((has("availability") && has("link")) ||
      (has("title", "availability") && !has(...USUAL_HEADERS.sku.flat()))),
  headers: {
    sku: ["id"],
    category: ["producttype", "googleproductcategory"],
    stock: ["quantity", "sellongooglequantity", "quantitytosellonfacebook"],
  },
  standIns: { stock: consults.availability },
  consults,
  newReader:
    () =>
    (row): undefined => {
      const { product, other, warn } = row;
      if (product.category === "") product.category = other.taxonomy ?? "";
      if (other.salePrice) warn(SALE_PRICE_IGNORED);

      // Feeds write both in_stock and "in stock".
      const availability = (other.availability ?? "").toLowerCase().replace(/[\s_-]/g, "");
      if (/^(outofstock|discontinued)$/.test(availability)) product.stock = SOLD_OUT;
      else if (/^(preorder|backorder|buildtoorder|availablefororder)$/.test(availability)) {
        product.stock = NOT_COUNTED;
      } else if (/^(instock|limitedavailability)$/.test(availability)) {
        product.stock ||= undefined;
        row.isAvailable = product.stock === undefined;
      } else if (availability) warn("The availability is not one that Google knows, and was not read.");
    },
};
