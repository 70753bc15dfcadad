import { simplify, spellingsOf } from "../columns.js";
import type { FormatName } from "../options.js";
import type { Format } from "./format.js";
import { google } from "./google.js";
import { magento } from "./magento.js";
import { prestaShop } from "./prestashop.js";
import { shopify } from "./shopify.js";
import { wooCommerce } from "./woocommerce.js";

const FORMATS: Format[] = [shopify, wooCommerce, magento, prestaShop, google];

/** The platform that the caller named, or else that writes these headers. Undefined for a plain list. */
export function formatOf(headers: string[], named: FormatName | undefined): Format | undefined {
  if (named) return FORMATS.find(({ name }) => name === named);
  const spellings = new Set(spellingsOf(headers).flat());
  const has = (...any: string[]) => any.some((each) => spellings.has(each));
  return FORMATS.find((format) => format.recognises(has, simplify(headers[0] ?? "")));
}
