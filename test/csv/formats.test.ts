import { describe, expect, test } from "vitest";
import { at, errorsOf, readWhole } from "./read.js";

const readLines = (...lines) => readWhole(lines.join("\n"));
const each = (field, { products }) => products.map((product) => product[field]);

describe("Shopify", () => {
  test("stock is not counted without a tracker, or where it may be oversold", async () => {
    const result = await readLines(
      "Handle,Title,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price",
      "a,Mug,A,,0,deny,9.00",
      "b,Mug,B,shopify,0,continue,9.00",
      "c,Mug,C,shopify,0,deny,9.00",
      "d,Mug,D,shopify,-2,deny,9.00",
      "e,Mug,E,shopify,'-2,deny,9.00",
      "f,Mug,F,shopify,7,deny,9.00",
      ...["−2", "(2)", "2-"].map((stock) => `${stock},Mug,${stock},shopify,${stock},deny,9.00`),
    );
    expect(each("stock", result)).toEqual([null, null, 0, 0, 0, 7, 0, 0, 0]);
    expect(result.warnings).toEqual([{ line: 5, count: 5, message: expect.stringContaining("below zero") }]);
    expect(result.format).toBe("shopify");
    expect(result.columns.consulted).toEqual([
      "Handle",
      "Variant Inventory Tracker",
      "Variant Inventory Policy",
    ]);
  });

  test("drafts and archived products are skipped with all their variants", async () => {
    const result = await readLines(
      "Handle,Title,Variant SKU,Variant Price,Status",
      "old,Old mug,M0,0.00,archived",
      "old,,M1,0.00,",
      "soon,New mug,M2,5,Draft",
      "mug,Mug,M3,5,active",
    );
    expect(each("sku", result)).toEqual(["M3"]);
    expect(result.errors).toEqual([at(2, "archived"), at(3, "archived"), at(4, "draft")]);
  });

  test.each([{}, { columns: { sku: "Handle" } }])("image rows make no product: %j", async (options) => {
    const file = "Handle,Title,Variant SKU,Variant Price,Image Src\nmug,Mug,,9.00,a.jpg\nmug,,,,b.jpg";
    expect(await readWhole(file, options)).toMatchObject({
      products: [{ sku: "mug", name: "Mug", price: "9.00" }],
      errors: [at(3, "image")],
      warnings: [at(2, "no SKU")],
    });
  });

  test("options tell variants apart, in names and in made SKUs, also when the sheet was sorted", async () => {
    const { products } = await readLines(
      "Handle,Title,Option1 Value,Option2 Value,Variant SKU,Variant Price",
      "tee,,Extra Large,Red,,12",
      "tee,Tee,Small,Red,T-S,10",
      "cap,Cap,Default Title,,,1.299",
    );
    expect(products).toEqual([
      { sku: "tee-extra-large-red", name: "Tee - Extra Large / Red", price: "12.00" },
      { sku: "T-S", name: "Tee - Small / Red", price: "10.00" },
      { sku: "cap", name: "Cap", price: "1.299" },
    ]);
  });

  test("a first row without a price lends its name, and the taxonomy stands in for a blank type", async () => {
    const result = await readLines(
      "Handle,Title,Product Category,Type,Variant SKU,Variant Price",
      "shoe,Shoe,Apparel > Shoes,,,",
      "shoe,,,,S1,10.00",
    );
    expect(result.products).toEqual([
      { sku: "S1", name: "Shoe", price: "10.00", category: "Apparel > Shoes" },
    ]);
    expect(result.skipped).toBe(1);
  });

  test("an export without quantities says so, and one with a huge description leaves that alone", async () => {
    const result = await readLines(
      "Title,URL handle,Description,SKU,Price,Inventory tracker,Variant Inventory Quantity",
      `Mug,mug,${"x".repeat(70_000)},M1,9,shopify,3`,
    );
    expect(result.products).toEqual([{ sku: "M1", name: "Mug", price: "9.00" }]);
    expect(result.warnings).toEqual([
      at(1, "Variant Inventory Quantity"),
      at(2, "no quantity"),
      at(2, "description"),
    ]);
    expect(result.columns.ignored).toEqual(["Variant Inventory Quantity"]);
  });

  test("the inventory export of one location gives the stock", async () => {
    const file = [
      "Handle,Title,Option1 Value,SKU,Location,Committed,Available,On hand",
      ...["tee,Tee,Small,,Shop,1,4,5", "tee,Tee,Large,T-L,Shop,not stocked,not stocked,not stocked"],
    ].join("\n");
    expect((await readWhole(file, { columns: { stock: "Available" } })).products).toEqual([
      { sku: "tee-small", name: "Tee - Small", stock: 4 },
      { sku: "T-L", name: "Tee - Large", stock: 0 },
    ]);
  });

  test("a damaged row is still an error", async () => {
    const header = "Handle,Title,Variant SKU,Variant Price,Status";
    expect(await errorsOf(`${header}\na,Mug,A,call us,active`)).toEqual([at(2, "not a number")]);
    expect(await errorsOf(`${header}\na,Mug,A,4,75,draft`)).toEqual([at(2, "split")]);
  });
});

describe("WooCommerce", () => {
  test("a variation takes after its parent, wherever that stands", async () => {
    const result = await readLines(
      'ID,Type,SKU,Name,Published,"In stock?",Stock,"Regular price",Categories,Parent,"Attribute 1 value(s)"',
      "11,variation,,Tee,1,1,parent,12,,id:10,Red",
      '10,variable,,Tee,1,1,7,,"Shirts, Sale",,"Red, Blue"',
      "12,variation,T-B,,1,1,3,12,,id:10,Blue",
      "13,grouped,SET,Set,1,1,,,Shirts,,",
      "14,variable,HAT,Hat,-1,1,,,Hats,,",
      "15,variation,HAT-S,Hat - S,1,1,,5,,HAT,S",
    );
    expect(result.products).toEqual([
      { sku: "id-11", name: "Tee - Red", price: "12.00", category: "Shirts", stock: null },
      { sku: "T-B", name: "Tee - Blue", price: "12.00", category: "Shirts", stock: 3 },
    ]);
    expect(result.errors).toEqual([
      at(3, "parent"),
      at(5, "parent"),
      at(6, "parent"),
      at(7, "not published"),
    ]);
    expect(result.warnings).toEqual([at(2, "no SKU"), at(2, "parent's stock")]);
  });

  test("In stock? and backorders decide the stock", async () => {
    const result = await readLines(
      "SKU,Name,Regular price,In stock?,Stock,Backorders allowed?",
      ...["A,a,1,0,,0", "B,b,1,1,,0", "C,c,1,backorder,'-2,notify", "D,d,1,1,4,1", "E,e,1,1,4,0"],
    );
    expect(each("stock", result)).toEqual([0, null, null, null, 4]);
    expect(each("stock", await readLines("SKU,Name,Regular price,In stock?", "A,a,1,0"))).toEqual([0]);
  });

  test("variations are told apart without their parent, and a name that has its options is kept", async () => {
    const result = await readLines(
      "Type,SKU,Name,Regular price,Parent,Attribute 1 value(s)",
      ...["variation,A,Tee,1,TEE,S", "variation,B,Tee,1,TEE,L", "variation,C,Tee - XL,1,TEE,XL"],
    );
    expect(each("name", result)).toEqual(["Tee - S", "Tee - L", "Tee - XL"]);
  });

  test("a date under Published hides nothing", async () => {
    const rows = ["2019", "1 May 2020", "1", "0", "'-1", "2"].map((cell, sku) => `${sku},Atlas,9,${cell}`);
    expect(each("sku", await readLines("SKU,Name,Regular price,Published", ...rows))).toEqual([
      "0",
      "1",
      "2",
    ]);
  });

  test("its escapes are undone", async () => {
    const { products } = await readLines(
      "SKU,Name,Regular price,Description,Categories",
      String.raw`A,Mug,9,One\nTwo in C:\\new,"Cups\, mugs"`,
    );
    expect(products).toMatchObject([{ description: "One\nTwo in C:\\new", category: "Cups, mugs" }]);
  });
});

describe("Magento", () => {
  test("a store view's row does not replace the product, wherever it stands", async () => {
    const [header, base, german] = [
      "sku,store_view_code,name,price,categories",
      "A,,Mug,9,Cups",
      "A,de,Becher,9,",
    ];
    for (const result of [await readLines(header, base, german), await readLines(header, german, base)]) {
      expect(result.products).toEqual([{ sku: "A", name: "Mug", price: "9.00", category: "Cups" }]);
    }
    expect(each("name", await readLines(header, german))).toEqual(["Becher"]);
  });

  test("a product's own stock settings count only where it does not use the shop's", async () => {
    const result = await readLines(
      "sku,name,price,qty,is_in_stock,manage_stock,use_config_manage_stock,allow_backorders,use_config_backorders",
      ...["A,a,9,0,0,1,1,0,1", "B,b,9,5.0000,0,1,1,0,1", "C,c,9,100.0000,1,0,1,1,1"],
      ...["D,d,9,0,0,0,0,0,1", "E,e,9,0,1,1,1,2,0", "F,f,9,2.5000,1,1,1,0,1"],
    );
    expect(each("stock", result)).toEqual([0, 0, 100, null, null, 2]);
  });

  test("parents and disabled products are skipped, and the deepest category is taken", async () => {
    const result = await readLines(
      "sku,product_type,categories,name,product_online,price,special_price",
      'A,simple,"Default Category/Gear,Default Category/Gear/Bags",Bag,1,34.000000,30',
      "B,configurable,,Tee,1,20,",
      "C,simple,,Old,2.0,20,",
    );
    expect(result.products).toEqual([{ sku: "A", name: "Bag", price: "34.00", category: "Gear/Bags" }]);
    expect(result).toMatchObject({
      errors: [at(3, "parent"), at(4, "disabled")],
      warnings: [at(2, "on sale")],
    });
  });
});

describe("PrestaShop", () => {
  test("the price is the product's, and not that of a kilo", async () => {
    const result = await readLines(
      "Product ID;Name *;Price tax excluded;Unit price;Quantity",
      "1;Coffee 250 g;5.00;20.00;4",
    );
    expect(result.products).toEqual([{ sku: "1", name: "Coffee 250 g", price: "5.00", stock: 4 }]);
    expect(result).toMatchObject({ format: "prestashop", columns: { ignored: ["Unit price"] } });
  });

  test("the reference is the SKU, in the product list's export and in the import file", async () => {
    const list = await readLines(
      '"Product ID";Image;Name;Reference;Category;"Price (tax excl.)";"Price (tax incl.)";Quantity;Status',
      ...[
        "1;a.jpg;Mug;M1;Cups;16.658350;19.99;3;1",
        "2;;Pot;;Cups;5.000000;6;-1;1",
        "3;;Old;M3;Cups;5;6;0;0",
      ],
    );
    expect(list.products).toEqual([
      { sku: "M1", name: "Mug", price: "16.6584", category: "Cups", stock: 3 },
      { sku: "2", name: "Pot", price: "5.00", category: "Cups", stock: 0 },
    ]);
    expect(list.warnings).toEqual([at(2, "rounded"), at(3, "no reference"), at(3, "below zero")]);
    const { products } = await readLines(
      "Product ID;Active (0/1);Name *;Categories （x,y,z...）;Price tax included;Reference #;Quantity;Tags (x,y,z...);Out of stock action",
      "1;1;Mug;Home,Cups;6;M1;0;a, b;1",
    );
    expect(products).toEqual([
      { sku: "M1", name: "Mug", price: "6.00", category: "Cups", stock: null, tags: ["a", "b"] },
    ]);
  });
});

describe("Google's feed", () => {
  test("a tab-separated title may begin with a quote", async () => {
    const titles = ['"Best" mug', '"Big mug', 'Pizza 12"', '"The ""best"" mug"'];
    const result = await readLines(
      "id\ttitle\tprice",
      ...titles.map((title, id) => `${id}\t${title}\t9.00 USD`),
    );
    expect(each("name", result)).toEqual([...titles.slice(0, 3), 'The "best" mug']);
    expect(result.format).toBe("google");
  });

  test("a feed that a spreadsheet saved keeps its cells of several lines", async () => {
    const { products } = await readLines("id\ttitle\tprice\tdescription", 'A\tMug\t9 EUR\t"One', 'Two"');
    expect(products).toEqual([{ sku: "A", name: "Mug", price: "9.00", description: "One\nTwo" }]);
  });

  test("availability decides the stock", async () => {
    const rows = ["out_of_stock", "out of stock", "preorder", "in_stock"].map(
      (text, id) => `${id},Mug,9,${text}`,
    );
    const result = await readLines("id,title,price,availability", ...rows);
    expect(each("stock", result)).toEqual([0, 0, null, undefined]);
  });
});

test.each([
  ["sku,name,price,stock\nA,Mug,9,-2", "whole number"],
  ["sku,name,price,handle,status\nA,Knife,,oak,draft", "blank"],
  ["id,sku,title,price\n1,A,Mug,1.00001", "four decimals"],
])("a plain list stays strict: %j", async (file, text) => {
  expect(await errorsOf(file)).toEqual([at(2, text)]);
});

test("format overrules the headers", async () => {
  const list = 'SKU,Name,Regular price,Categories\nA,Mug,9,"Cups, mugs"';
  expect(each("category", await readWhole(list))).toEqual(["Cups"]);
  expect(await readWhole(list, { format: "plain" })).toMatchObject({
    format: "plain",
    products: [{ category: "Cups, mugs" }],
  });
  expect(await errorsOf(`${list}\nB,Pot,,`, { format: "plain" })).toEqual([at(3, "blank")]);
  expect(each("stock", await readWhole("sku,qty\nA,-2", { format: "magento" }))).toEqual([0]);
});

test.each(["Qty", "Quantity (pcs)", "Available", "availability", "In stock", "Lagerbestand"])(
  "a column %j that may be the stock is warned of, until the caller decides",
  async (header) => {
    const file = `sku,name,price,${header}\nA,Mug,9,0`;
    expect((await readWhole(file)).warnings).toEqual([at(1, header)]);
    for (const stock of ["", header])
      expect((await readWhole(file, { columns: { stock } })).warnings).toEqual([]);
  },
);

test.each([
  ["Product ID,SKU,Price,Price tax included\n7,A,9,10.80", { sku: "A", price: "9.00" }],
  ["Variant SKU,Category,Type\nA,Home > Kitchen,Cups", { category: "Cups" }],
  ["SKU,Handle,Name,Type\nA,mug,Mug,Cups", { category: "Cups" }],
  ["Handle,SKU,Name,Price\nmug,A,Mug,9\nmug,B,,10", { sku: "B", name: "Mug" }],
])("a list that is close to an export reads as in version 0.1: %j", async (file, product) => {
  expect((await readWhole(file)).products.at(-1)).toMatchObject(product);
});
