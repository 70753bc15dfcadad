import type { ServerResponse } from "node:http";
import { z } from "zod";
import { found } from "../../src/express/problems.js";
import { etagOf, type WriteConditions } from "../../src/shop/catalog/etag.js";
import { MAX_BASKET } from "../../src/shop/catalog/query.js";
import { SORT_NAMES } from "../../src/shop/catalog/sorts.js";
import {
  MAX_DESCRIPTION_LENGTH,
  MAX_STOCK,
  MAX_TAGS,
  type Product as StoredProduct,
} from "../../src/shop/product.js";
import { MAX_NAME_LENGTH } from "../../src/support/checks.js";
import type { AnyErrorCode } from "../../src/support/errors.js";
import type { Preconditions } from "../http/preconditions.js";
import { Reply, type Route, route } from "../http/route.js";
import { Name, PageQuery, pageFields, pageOf, QueryFlag } from "../http/schemas.js";
import { cachedRead, cachedReply } from "./cached-reply.js";

export const Price = z
  .string()
  .meta({ description: "A decimal with two to four decimals", example: "30.99" });

const Text = z.string().meta({ minLength: 1, maxLength: MAX_NAME_LENGTH });
const Stock = z
  .int()
  .min(0)
  .max(MAX_STOCK)
  .nullable()
  .meta({ description: "Null when stock is not counted" });
const SkuPath = z.object({ sku: Name });

const example = { name: "Strong white flour, 25 kg", price: "30.99", category: "flour", tags: ["campaign"] };
const listed = {
  sku: z.string(),
  name: z.string(),
  price: Price,
  category: z.string().nullable(),
  tags: z.array(z.string()),
};

const ListedProduct = z
  .object({
    ...listed,
    inStock: z.boolean().meta({ description: "True too when stock is not counted" }),
    description: z.string().nullable().optional().meta({ description: "Only with `sku`" }),
    stock: Stock.optional().meta({ description: "Only with `sku`" }),
  })
  .meta({ id: "ListedProduct", example: { sku: "FL-001", ...example, inStock: true } });

export const Product = z
  .object({ ...listed, description: z.string().nullable(), stock: Stock })
  .meta({ id: "Product", example: { sku: "FL-001", ...example, description: null, stock: 200 } });

const ProductFields = z
  .strictObject({
    sku: z.string().optional().meta({ description: "If given, the same as in the path" }),
    name: Text,
    price: z
      .union([z.string(), z.number()])
      .meta({ description: "Not negative, with at most four decimals" }),
    category: Text.nullable().optional(),
    tags: z.array(Text).max(MAX_TAGS).optional(),
    description: z.string().max(MAX_DESCRIPTION_LENGTH).nullable().optional(),
    stock: Stock.optional(),
  })
  .meta({ id: "ProductFields", example: { ...example, stock: 200 } });

const ProductChanges = ProductFields.partial().meta({ id: "ProductChanges", example: { price: "28.50" } });

const StockChange = z
  .strictObject({ delta: z.int().min(-MAX_STOCK).max(MAX_STOCK) })
  .meta({ id: "StockChange", example: { delta: -3 } });

const Category = z
  .object({ name: z.string(), count: z.int() })
  .meta({ id: "Category", example: { name: "flour", count: 20 } });

const ProductQuery = z.strictObject({
  category: Text.optional().meta({ description: "Only this category, in any letter case" }),
  tag: Text.optional().meta({ description: "Only products with exactly this tag" }),
  q: z.string().optional().meta({
    maxLength: MAX_NAME_LENGTH,
    description:
      "Words, or their starts, in the SKU, name, category and tags, whatever the case and accents. An exact SKU comes first",
  }),
  sort: z
    .enum(SORT_NAMES)
    .optional()
    .meta({ description: "By default `sku`. `-price` is the dearest first" }),
  minPrice: z.string().optional().meta({ description: "This price or more, such as 9.50" }),
  maxPrice: z.string().optional().meta({ description: "This price or less" }),
  inStock: QueryFlag.optional().meta({ description: "Only what can be ordered, or only what is sold out" }),
  sku: z
    .preprocess((skus) => (typeof skus === "string" ? [skus] : skus), z.array(Text).max(MAX_BASKET))
    .optional()
    .meta({
      description: "A basket, as `sku=a&sku=b`: these products in this order, without the unknown ones",
    }),
  ...pageFields,
});

/** Spread into a write that replies with the product. */
const productWrite = {
  params: SkuPath,
  conditional: true,
  replyHeaders: { ETag: "The written product's, for the `If-Match` of a next write" },
} as const;

function conditionsOf(preconditions: Preconditions | undefined): WriteConditions {
  return { ifMatch: preconditions?.ifMatch, ifNoneMatch: preconditions?.ifNoneMatch };
}

function withEtag(res: ServerResponse, written: StoredProduct | null): StoredProduct {
  const product = found(written, PRODUCT);
  res.setHeader("ETag", etagOf(product));
  return product;
}

const LOAD_ERRORS: AnyErrorCode[] = ["BUSY", "LOAD_TIMEOUT", "WAIT_TIMEOUT"];
const PRODUCT = "product with this SKU";

export const productRoutes: Route[] = [
  route({
    ...cachedRead,
    id: "listProducts",
    path: "/products",
    summary: "List, search and sort products",
    query: ProductQuery,
    replies: { 200: pageOf(ListedProduct), 304: null },
    errors: LOAD_ERRORS,
    handle: async ({ shop, query, req, head }) => cachedReply(req, head, await shop.catalog.json.list(query)),
  }),
  route({
    ...cachedRead,
    id: "getProduct",
    path: "/products/{sku}",
    summary: "Read a product",
    params: SkuPath,
    replies: { 200: Product, 304: null },
    errors: ["NOT_FOUND", ...LOAD_ERRORS],
    handle: async ({ shop, params, req, head }) =>
      cachedReply(req, head, found(await shop.catalog.json.get(params.sku), PRODUCT)),
  }),
  route({
    id: "putProduct",
    method: "put",
    path: "/products/{sku}",
    summary: "Create or replace a product",
    description: "A field that is left out becomes empty, `stock` included.",
    ...productWrite,
    body: ProductFields,
    replies: { 200: Product, 201: Product },
    handle: async ({ shop, params, body, preconditions, res }) => {
      const { product, created } = await shop.catalog.put(params.sku, body, conditionsOf(preconditions));
      return new Reply(created ? 201 : 200, withEtag(res, product));
    },
  }),
  route({
    id: "updateProduct",
    method: "patch",
    path: "/products/{sku}",
    summary: "Change some fields of a product",
    ...productWrite,
    body: ProductChanges,
    replies: { 200: Product },
    errors: ["NOT_FOUND"],
    handle: async ({ shop, params, body, preconditions, res }) =>
      withEtag(res, await shop.catalog.patch(params.sku, body, conditionsOf(preconditions))),
  }),
  route({
    id: "deleteProduct",
    method: "delete",
    path: "/products/{sku}",
    summary: "Delete a product",
    params: SkuPath,
    conditional: true,
    replies: { 204: null },
    handle: async ({ shop, params, preconditions }) =>
      void (await shop.catalog.delete(params.sku, conditionsOf(preconditions))),
  }),
  route({
    id: "changeStock",
    method: "post",
    path: "/products/{sku}/stock",
    summary: "Add to a product's stock, or take from it",
    ...productWrite,
    body: StockChange,
    idempotent: true,
    replies: { 200: Product },
    errors: ["NOT_FOUND", "OUT_OF_STOCK", "STOCK_NOT_COUNTED", "OUT_OF_RANGE"],
    handle: async ({ shop, params, body, idempotencyKey, preconditions, res }) => {
      const options = { idempotencyKey, ...conditionsOf(preconditions) };
      return withEtag(res, await shop.catalog.changeStock(params.sku, body.delta, options));
    },
  }),
  route({
    ...cachedRead,
    id: "listCategories",
    path: "/categories",
    summary: "List categories, with the number of products in each",
    query: PageQuery,
    replies: { 200: pageOf(Category), 304: null },
    errors: LOAD_ERRORS,
    handle: async ({ shop, query, req, head }) =>
      cachedReply(req, head, await shop.catalog.json.categories(query)),
  }),
];
