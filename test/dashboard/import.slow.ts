import { mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeXlsx } from "hucre/xlsx";
import { expect, onTestFinished } from "vitest";
import { startShop } from "../support/shop.js";
import { MARKUP, openDashboard, test } from "./page.js";

const csv = (text: string) => ({ name: "list.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

async function openImport(options = {}) {
  const service = await startShop();
  await service.api.put("/v1/products/A").send({ name: "Flour", price: "9.00", stock: 10 }).expect(201);
  const dashboard = await openDashboard(service.url, options);
  await dashboard.visit("import");
  return {
    ...service,
    ...dashboard,
    choose: (file) => dashboard.page.getByLabel("Excel or CSV file").setInputFiles(file),
    product: async () => (await service.api.get("/v1/products/A")).body,
  };
}

test("a file is previewed with its errors by line, imported on confirmation, and browsed", async () => {
  const { url, guest } = await startShop();
  const { page, link, button, dialog, rows, sees, enter, confirm } = await openDashboard(url, {
    failures: /422/,
  });
  await link("Catalog").click();
  await sees("No products yet");

  await link("Import a file").click();
  const flours = Array.from({ length: 30 }, (_, index) => `F${index + 10},Flour,2.50,flour`);
  const lines = [
    "sku,name,Trade price,category",
    `A/1,${MARKUP},9.99,${MARKUP}`,
    "B,Salt,<b>ask</b>,salt",
    ...flours,
  ];
  await page
    .getByLabel("Excel or CSV file")
    .setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\n")) });
  await sees(/Nothing was written\. Line 1/);
  await page.getByLabel("Price column").selectOption("Trade price");
  await expect
    .poll(() => rows("Errors by line"))
    .toEqual([["3", "Trade price", expect.stringContaining("<b>ask</b>")]]);
  await button("Import 31 products").click();
  expect((await guest.get("/v1/products")).body.items).toEqual([]);
  await confirm("Import 31 products");

  await link("Open the catalog").click();
  await expect.poll(() => rows("Products")).toHaveLength(25);
  await button("Next").click();
  await expect.poll(() => rows("Products")).toHaveLength(6);
  await enter("Category", MARKUP);
  await expect.poll(() => rows("Products")).toEqual([["A/1", MARKUP, MARKUP, "", "In stock", "9.99"]]);
  await link("A/1").click();
  await dialog.getByText("Not counted").waitFor();
});

test("a column of costs can be left alone", async () => {
  const { page, button, choose, confirm, rows, product } = await openImport({ failures: /422/ });
  await choose(csv("SKU,Stock,Cost price\nA,4,2.00"));
  await page.getByRole("alert").waitFor();
  await page.getByLabel("Price column").selectOption("Leave alone");
  await expect.poll(() => rows("First products")).toEqual([["2", "Changed", "A", "10 4"]]);
  await button("Import 1 product").click();
  await confirm("Import 1 product");
  expect(await product()).toMatchObject({ price: "9.00", stock: 4 });
});

test("the choices for one file are not applied to the next", async () => {
  const { page, choose, column, sees } = await openImport({ failures: /422/ });
  await choose(csv("sku,name,Ours\nB,Salt,1.00"));
  await page.getByLabel("Encoding").selectOption("windows-1252");
  await page.getByLabel("Price column").selectOption("Ours");
  await sees("Import 1 product");
  await choose(csv("sku,name,price\nC,Crème,2.00"));
  await expect.poll(() => column("First products", "Name")).toEqual(["Crème"]);
});

test("an order after the preview gives a fresh preview, and nothing is written", async () => {
  const { shop, button, choose, confirm, column, sees, product } = await openImport({ failures: /412/ });
  await choose(csv("sku,name,price,stock\nA,Flour,9.00,10\nB,Salt,1.00,5"));
  await button("Import 1 product").click();
  await shop.orders.place({ userId: "ann", items: [{ sku: "A", quantity: 3 }] });
  await confirm("Import 1 product");
  await sees("This is a fresh preview");
  await button("Import 2 products").waitFor();
  expect(await column("First products", "Stock")).toEqual(["7 10", "5"]);
  expect(await product()).toMatchObject({ stock: 7 });
});

test("one of a workbook's sheets is chosen and imported", async () => {
  const { page, button, choose, confirm, product } = await openImport({ failures: /422/ });
  const sheet = (name, price) => ({
    name,
    rows: [
      ["sku", "name", "price"],
      ["A", "Flour", price],
    ],
  });
  const buffer = Buffer.from(await writeXlsx({ sheets: [sheet("Spring", 5), sheet("Autumn", 6)] }));
  await choose({ name: "prices.xlsx", mimeType: "application/octet-stream", buffer });
  await page.getByLabel("Sheet").selectOption("Autumn");
  await button("Import 1 product").click();
  await confirm("Import 1 product");
  expect(await product()).toMatchObject({ price: "6.00" });
});

test("an import says when its errors are not all listed, and when its file has changed since", async () => {
  const folder = await mkdtemp(join(tmpdir(), "corral-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "prices.csv");
  const bad = Array.from({ length: 1_001 }, (_, index) => `B${index},Salt,ask`);
  await writeFile(file, ["sku,name,price", "A,Flour,2.50", ...bad].join("\n"));
  await utimes(file, 1_000, 1_000);
  const { url } = await startShop();
  const { page, link, sees } = await openDashboard(url, { failures: /ERR_UPLOAD_FILE_CHANGED/ });
  await link("Import").click();
  await page.getByLabel("Excel or CSV file").setInputFiles(file);
  await sees("Only 1,000 problems are listed");

  await writeFile(file, "sku,name,price\nA,Flour,2.60");
  await page.getByText("Import 1 product").click();
  await page.locator("dialog").getByText("Import 1 product").click();
  await sees("The file has changed or moved");
});
