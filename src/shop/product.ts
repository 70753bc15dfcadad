import { checkInteger, checkList, checkName } from "../support/checks.js";
import { CorralError, invalidInput } from "../support/errors.js";
import { checkPrice, formatPrice } from "./price.js";

export const MAX_STOCK = 2 ** 31 - 1;
export const MAX_TAGS = 250;
export const MAX_DESCRIPTION_LENGTH = 65_536;

/** A product as it is stored. */
export interface Product {
  /** Its code, of 1 to 256 characters. Letter case matters. */
  sku: string;
  /** 1 to 256 characters. */
  name: string;
  /** A decimal with two to four decimals, such as "30.99". */
  price: string;
  /** Lists match it in any letter case. */
  category: string | null;
  /** Up to 250. Lists match them exactly. */
  tags: string[];
  /** Up to 65,536 characters. Lists leave it out, and searches do not read it. */
  description: string | null;
  /** Null when stock is not counted. */
  stock: number | null;
}

/** What a write takes. `name` and `price` are required. */
export interface ProductFields extends Partial<Omit<Product, "price">> {
  /** 1 to 256 characters. */
  name: string;
  /** Not negative, with at most four decimals. It is never rounded. */
  price: string | number;
}

/** A name that Postgres can store. */
export function checkText(field: string, text: unknown): string {
  const name = checkName(field, text);
  if (name.includes("\0")) throw invalidInput(field, "must not hold a NUL character");
  return name;
}

export function checkSku(field: string, sku: unknown): string {
  // Clients resolve these two in a path, so the product could never be addressed.
  if (sku === "." || sku === "..") throw invalidInput(field, "must not be . or ..");
  return checkText(field, sku);
}

function checkDescription(text: unknown): string {
  if (typeof text !== "string" || text.length > MAX_DESCRIPTION_LENGTH) {
    throw invalidInput("description", `must be text of at most ${MAX_DESCRIPTION_LENGTH} characters`);
  }
  if (text.includes("\0") || !text.isWellFormed()) {
    throw invalidInput("description", "must be well-formed Unicode without a NUL character");
  }
  return text;
}

/** For each field: its value as it is stored, or INVALID_INPUT. */
export const FIELD_RULES: { [Field in keyof Product]: (value: unknown) => Product[Field] } = {
  sku: (sku) => checkSku("sku", sku),
  name: (name) => checkText("name", name),
  price: (price) => checkPrice("price", price),
  category: (category) => (category === null ? null : checkText("category", category)),
  tags: (tags) => [
    ...new Set(Array.from(checkList("tags", tags as unknown[], MAX_TAGS), (tag) => checkText("tags", tag))),
  ],
  description: (description) => (description === null ? null : checkDescription(description)),
  stock: (stock) => (stock === null ? null : checkInteger("stock", stock, 0, MAX_STOCK)),
};

/** The fields that were given, as they are stored. `sku` may be repeated, so that a read can be sent back. */
export function checkFields(sku: string, fields: Partial<ProductFields>): Partial<Product> {
  checkSku("sku", sku);
  if (fields === null || typeof fields !== "object") throw invalidInput("fields", "must be an object");
  if (fields.sku !== undefined && fields.sku !== sku) throw invalidInput("sku", "cannot be changed");
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([field, value]) => {
      if (!Object.hasOwn(FIELD_RULES, field)) throw invalidInput(field, "is not a field of a product");
      return [field, FIELD_RULES[field as keyof Product](value)];
    }),
  );
}

/**
 * The column `category_key`: one spelling for a category in any letter case. Postgres's lower()
 * depends on the server's locale. Going through upper case joins ß with SS, and ı with I.
 */
export function categoryKey(category: string): string {
  return category.toLowerCase().toUpperCase().toLowerCase().replaceAll("i\u0307", "i").normalize();
}

export const PRODUCT_COLUMNS = "sku, name, price, category, tags, description, stock";

/** A row of `PRODUCT_COLUMNS` as a product. */
export function toProduct(row: Product): Product {
  return { ...row, price: formatPrice(row.price) };
}

export function isInStock({ stock }: Product): boolean {
  return stock !== 0;
}

/** The product with `delta` more units, or the reason why it cannot have them. */
export function withStockChange(product: Product, delta: number): Product {
  const { sku, stock } = product;
  if (stock === null) {
    throw new CorralError("STOCK_NOT_COUNTED", `the stock of "${sku}" is not counted. Set its stock first.`);
  }
  if (stock + delta < 0) {
    throw new CorralError("OUT_OF_STOCK", `"${sku}" has ${stock} left, not ${-delta}. Nothing was taken.`, {
      sku,
      available: stock,
    });
  }
  if (stock + delta > MAX_STOCK) throw new CorralError("OUT_OF_RANGE", `stock may be ${MAX_STOCK} at most.`);
  return { ...product, stock: stock + delta };
}
