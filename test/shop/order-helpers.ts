import { expect } from "vitest";
import { pendingEffects } from "./fixtures.js";

export const orderOf = (...skus) => ({ userId: "u1", items: skus.map((sku) => ({ sku, quantity: 2 })) });
export const ids = ({ items }) => items.map(({ id }) => id);
export const stockOf = async (shop, sku) => (await shop.catalog.get(sku)).stock;
export const delivered = (shop) => expect.poll(() => pendingEffects(shop)).toBe(0);
