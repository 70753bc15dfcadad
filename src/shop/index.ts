export type { Database, Queryable } from "../postgres/database.js";
export type { Catalog } from "./catalog/catalog.js";
export { etagOf, type WriteConditions } from "./catalog/etag.js";
export type { Category, ListedProduct } from "./catalog/queries.js";
export type { ProductQuery } from "./catalog/query.js";
export type { CachedJson } from "./catalog/reader.js";
export type { CatalogSettings } from "./catalog/settings.js";
export type { ProductSort } from "./catalog/sorts.js";
export type {
  FormatName,
  ImportColumns,
  ImportOptions,
  ImportProgress,
  ImportResult,
  ImportWarning,
  LineError,
  ProductFiles,
  SampleRow,
} from "./files/index.js";
export type { NewOrder, Order, OrderStatus } from "./orders/order.js";
export type { CancelOptions, OrderQuery, OrderSettings, Orders, PlaceOptions } from "./orders/orders.js";
export type { Product, ProductFields } from "./product.js";
export { createShop, type Shop, type ShopOptions } from "./shop.js";
