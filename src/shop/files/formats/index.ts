import { spellingsOf } from "../columns.js";
import type { Format } from "./format.js";
import { google } from "./google.js";
import { magento } from "./magento.js";
import { prestaShop } from "./prestashop.js";
import { shopify } from "./shopify.js";
import { wooCommerce } from "./woocommerce.js";

const FORMATS: Format[] = [shopify, wooCommerce, magento, prestaShop, google];

export const FORMAT_NAMES = ["plain", ...FORMATS.map(({ name }) => name)];

/** The platform that writes these headers. Undefined for a plain list. */
export function formatOf(headers: string[]): Format | undefined {
  const spellings = new Set(spellingsOf(headers).flat());
  return FORMATS.find((format) => format.recognises((...any) => any.some((each) => spellings.has(each))));
}
