import { isDeepStrictEqual } from "node:util";
import type { Queryable } from "../../postgres/database.js";
import { checkInteger } from "../../support/checks.js";
import { invalidInput } from "../../support/errors.js";
import type { Page, PageOptions } from "../../support/page.js";
import type { Effects } from "../effects.js";
import { toUnits } from "../price.js";
import {
  checkFields,
  checkSku,
  MAX_STOCK,
  type Product,
  type ProductFields,
  withStockChange,
} from "../product.js";
import { type IdempotencyOptions, once } from "../requests.js";
import type { Writer } from "../writer.js";
import { checkConditions, requireConditions, type WriteConditions } from "./etag.js";
import {
  type Category,
  deleteProduct,
  insertProduct,
  type ListedProduct,
  lockProducts,
  updateProduct,
} from "./queries.js";
import { checkBasket, type ProductQuery } from "./query.js";
import type { CachedJson, CatalogReader } from "./reader.js";

const LISTED_FIELDS = ["name", "price", "category", "tags"];

/** Products in Postgres, read through the cache. A read that begins after a write has returned sees it. */
export class Catalog {
  /** The same reads as ready JSON, with how the cache served them. */
  readonly json: CatalogReader;

  /** @internal */
  constructor(
    reader: CatalogReader,
    private readonly writer: Writer,
  ) {
    this.json = reader;
  }

  /** Null if there is no such product. */
  async get(sku: string): Promise<Product | null> {
    const product = await this.json.get(sku);
    return product && parse(product);
  }

  /** Up to 200 products in the order asked, each once, without the unknown ones. All misses cost one query. */
  async getMany(skus: readonly string[]): Promise<Product[]> {
    return (await this.json.basket(checkBasket("skus", skus))).products;
  }

  /** A page of products: all of them by SKU, or as `query` searches, filters and sorts them. */
  async list(query?: ProductQuery): Promise<Page<ListedProduct>> {
    return parse(await this.json.list(query));
  }

  /** A page of the categories, by name, with the number of products in each. */
  async categories(page?: PageOptions): Promise<Page<Category>> {
    return parse(await this.json.categories(page));
  }

  /** Creates the product or replaces it whole: a field that is left out becomes empty. */
  async put(
    sku: string,
    fields: ProductFields,
    options: WriteConditions = {},
  ): Promise<{ product: Product; created: boolean }> {
    checkConditions("catalog.put", options);
    const { name, price, ...rest } = checkFields(sku, fields);
    if (name === undefined) throw invalidInput("name", "is required");
    if (price === undefined) throw invalidInput("price", "is required");
    const product: Product = {
      sku,
      name,
      price,
      category: null,
      tags: [],
      description: null,
      stock: null,
      ...rest,
    };
    return this.writeThrough(sku, async (tx, effects) => {
      // Goes round again only when another writer has created the product between the two statements.
      for (;;) {
        const [before] = await lockProducts(tx, [sku]);
        requireConditions(options, before);
        if (before) await update(tx, effects, before, product);
        else if (!(await insertProduct(tx, product))) continue;
        effects.productChanged(sku, before, product);
        return { product, created: !before };
      }
    });
  }

  /** Changes the given fields alone. Null if there is no such product. */
  async patch(
    sku: string,
    fields: Partial<ProductFields>,
    options: WriteConditions = {},
  ): Promise<Product | null> {
    checkConditions("catalog.patch", options);
    const changes = checkFields(sku, fields);
    return this.writeThrough(sku, async (tx, effects) => {
      const [before] = await lockProducts(tx, [sku]);
      requireConditions(options, before);
      if (!before) return null;
      const after = { ...before, ...changes };
      await update(tx, effects, before, after);
      if (LISTED_FIELDS.some((field) => field in changes)) effects.productChanged(sku, before, after);
      else effects.stockChanged(before, after);
      return after;
    });
  }

  /** Adds `delta` to the stock in one step. Null if there is no such product. */
  async changeStock(
    sku: string,
    delta: number,
    options: IdempotencyOptions & WriteConditions = {},
  ): Promise<Product | null> {
    checkConditions("catalog.changeStock", options, "idempotencyKey");
    const { idempotencyKey } = options;
    checkSku("sku", sku);
    checkInteger("delta", delta, -MAX_STOCK, MAX_STOCK);
    return this.writeThrough(sku, (tx, effects) =>
      once(tx, effects, { idempotencyKey, resource: `stock:${sku}`, body: delta }, async () => {
        const [before] = await lockProducts(tx, [sku]);
        requireConditions(options, before);
        if (!before) return null;
        const after = withStockChange(before, delta);
        await updateProduct(tx, after);
        effects.stockChanged(before, after);
        return after;
      }),
    );
  }

  /** Deletes the product, and tells whether there was one. */
  async delete(sku: string, options: WriteConditions = {}): Promise<boolean> {
    checkConditions("catalog.delete", options);
    checkSku("sku", sku);
    return this.writer.write(async (tx, effects) => {
      const before = await deleteProduct(tx, sku);
      // Its error rolls the deletion back.
      requireConditions(options, before);
      effects.isRepeat = !before;
      effects.productChanged(sku, before, undefined);
      return before !== undefined;
    });
  }

  /** The write invalidates, and a read then reloads: a writer's own value could overtake a newer one. */
  private async writeThrough<Result>(
    sku: string,
    work: (tx: Queryable, effects: Effects) => Promise<Result>,
  ): Promise<Result> {
    const result = await this.writer.write(work);
    await this.json.reload(sku);
    return result;
  }
}

async function update(tx: Queryable, effects: Effects, before: Product, after: Product): Promise<void> {
  effects.isRepeat = isDeepStrictEqual(before, after);
  await updateProduct(tx, after);
  if (toUnits(after.price) < toUnits(before.price)) effects.pricesDropped([after]);
}

function parse<Value>({ body }: CachedJson): Value {
  return JSON.parse(body.toString());
}
