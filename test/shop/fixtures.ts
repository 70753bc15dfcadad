import type { Toolkit } from "../../src/index.js";
import type { Shop } from "../../src/shop/index.js";

export const flour = { name: "Rye flour", price: "10.00", category: "flour", tags: ["campaign"] };

export const skus = ({ items }) => items.map(({ sku }) => sku);

/** Products `<category>-01` and on. */
export function stockUp(shop: Shop, category: string, count: number) {
  const sku = (index) => `${category}-${String(index + 1).padStart(2, "0")}`;
  return Promise.all(
    Array.from({ length: count }, (_, index) => shop.catalog.put(sku(index), { ...flour, category })),
  );
}

export async function messagesOf(kit: Toolkit, userId: string) {
  return (await kit.notifications.history(userId, { limit: 1_000 })).items.map(({ data }) => data).reverse();
}

/** What orders of one SKU by one user have done in Redis so far. */
export async function effectsOf(kit: Toolkit, sku: string, userId: string) {
  return {
    units: (await kit.leaderboard("bestsellers").get(sku))?.score ?? 0,
    jobs: (await kit.queue("fulfilment").listJobs({ state: "waiting", limit: 1_000 })).items.length,
    messages: (await messagesOf(kit, userId)).length,
  };
}

export async function pendingEffects(shop: Shop) {
  return (await shop.database.query("SELECT id FROM corral_outbox WHERE delivered_to IS NULL")).length;
}

export async function everyPage(shop: Shop, query) {
  const pages = [await shop.catalog.list(query)];
  while (pages.at(-1).next) pages.push(await shop.catalog.list({ ...query, cursor: pages.at(-1).next }));
  return pages.flatMap(skus);
}

export function stockForSearch(shop: Shop) {
  const rows = [
    "CR-1,Crème fraîche,Dairy,bio",
    "FL-001,100% rye flour,Flour,gluten",
    "FL-100,1000 Süße Brötchen,Flour,",
    "BOX_L,Baker's box,,",
    "LA-1,IŞIK lamba,,",
    "OL-1,Ελιές Καλαμών,,",
    "SU-1,Toz Şeker,,",
    "TE-1,ЧАЙ — Cafe\u0301,,",
  ];
  return shop.files.import(
    Buffer.from(`sku,name,category,tags,price\n${rows.map((row) => `${row},5\n`).join("")}`),
  );
}

/** What each search finds among the products of `stockForSearch`. */
export const SEARCHES = {
  creme: ["CR-1"],
  "FRAI crÈme": ["CR-1"],
  "dai bio": ["CR-1"],
  reme: [],
  "creme flour": [],
  seker: ["SU-1"],
  ŞEKER: ["SU-1"],
  isik: ["LA-1"],
  ışık: ["LA-1"],
  susse: ["FL-100"],
  ΕΛΙΕΣ: ["OL-1"],
  "чай café": ["TE-1"],
  "fl-00": ["FL-001"],
  "fl-100": ["FL-100", "FL-001"],
  "100%": ["FL-001"],
  "%": [],
  fl_001: [],
  box_l: ["BOX_L"],
  "baker’s": ["BOX_L"],
  "rye | creme": [],
  '!rye:* & "flour"': ["FL-001"],
  "'); --\\": [],
};
