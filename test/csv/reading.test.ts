import { Readable } from "node:stream";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { readSheet } from "../../src/shop/files/reader.js";
import { at, errorsOf, read } from "./read.js";

const priceList = (...prices) =>
  `sku,name,price\n${prices.map((price, i) => `S${i},Item,"${price}"\n`).join("")}`;
const pricesOf = async (file, options = {}) => (await read(file, options)).products.map(({ price }) => price);

describe("the same products, however the file was saved", () => {
  const products = [
    { sku: "007", name: "Crème flour", price: "8.20", category: "baking" },
    { sku: "P-12", name: '12" pizza', price: "1299.50", category: null },
  ];
  const header = "sku,name,price,category";
  const [one, two] = ["007,Crème flour,8.20,baking", 'P-12,"12"" pizza",1299.50,'];
  const plain = `${header}\n${one}\n${two}\n`;

  test.each(
    Object.entries({
      plain,
      "a byte-order mark and CRLF": `\ufeff${plain.replaceAll("\n", "\r\n")}`,
      "CR alone": plain.replaceAll("\n", "\r"),
      "mixed line ends, and none at the end": `${header}\r\n${one}\r\r\n${two}`,
      "semicolons and decimal commas":
        'sku;name;price;category\n007;Crème flour;8,20;baking\nP-12;12" pizza;1.299,50;',
      tabs: plain.replaceAll(",", "\t"),
      pipes: plain.replaceAll(",", "|"),
      "a sep= line": `sep=;\n${plain.replaceAll(",", ";")}`,
      "title rows": `"Spring" prices; 2027\nValid from,1 March,,\n\n${plain}`,
      "blank rows and rows of commas": `\n${header}\n\n${one}\n,,,\n  \n${two}\n,,,\n\n`,
      "headers in other case": plain.replace(header, "SKU, Product Name ,UNIT_PRICE (EUR),Category"),
      "a header on two lines": plain.replace("price", '"Unit\nprice"'),
      "trailing empty columns": plain.replaceAll("\n", ",,\n"),
      "a trailing comma on the rows alone": `${header}\n${one},\n${two},\n`,
      "an empty first column": `,${header}\n,${one}\n,${two}\n`,
      "a row without its empty cells": `${header}\n${one}\n${two.slice(0, -1)}\n`,
      "padded cells": `${header}\n 007 ,\u00a0Crème flour\u00a0," 8.20 ", "baking" \nP-12, "12"" pizza" ,1\u202f299.50,\u00a0`,
      "a repeated header": `${header}\n${one}\n\ufeff${header}\n${two}\n`,
      "SKUs kept as text by an apostrophe": plain.replace("007", "'007"),
      "SKUs kept as text by a formula": plain.replace("007", '="007"'),
      "every text as a formula": `${header}\n="007",="Crème flour",8.20,="baking"\n${two}=""\n`,
      "a # for number": plain.replace("sku", "Item #"),
      "a joined file's header in other words": `${header}\n${one}\nSKU,Title,Unit price,Category\n${two}\n`,
      "remarks in a column without a header": `${header},\n${one},check this\n${two},\n`,
    }),
  )("%s", async (_, file) => {
    expect(await read(file)).toEqual({ products, skipped: 0, errors: [] });
  });

  test("notes, headings and totals make no product, and are reported", async () => {
    const file = `${header}\n,Dry goods,,\n${one}\n${two}\nTotal,2,1307.70,\n,Total,1307.70,\nPrices exclude VAT\n,,EUR,\n-----`;
    expect(await read(file)).toEqual({
      products,
      skipped: 6,
      errors: [at(2, "note"), at(5, "totals"), at(6, "totals"), at(7, "note"), at(8, "note"), at(9, "note")],
    });
  });

  test("a stream may split a character, and a long file its rows", async () => {
    const bytes = Buffer.from(
      `sku,name,price\n${Array.from({ length: 9_000 }, (_, i) => `${i},"é€\r\n😀",1\r\n`).join("")}x,y,`,
    );
    const { rows, skipped } = await readSheet(Readable.from([bytes.subarray(0, 19), bytes.subarray(19)]), {});
    expect(new Set([...rows.values()].map(({ name }) => name))).toEqual(new Set(["é€\r\n😀"]));
    expect([rows.size, skipped.summary().errors]).toEqual([9_000, [at(18_002, "blank")]]);
  });
});

describe("encodings", () => {
  const text = "sku,name,price\nA,Crème ’ €,1\n";

  test.each(["windows-1252", "utf-16"])("%s is read when named, and refused when not", async (charset) => {
    const file = iconv.encode(text, charset);
    expect((await read(file, { charset })).products[0].name).toBe("Crème ’ €");
    expect((await errorsOf(file, { skipInvalid: true }))[0].message).toMatch(/UTF-8 encoding.*charset=/);
  });

  test("a wrong charset is refused at the line of its first bad byte", async () => {
    expect(await errorsOf(iconv.encode(text, "windows-1252"), { charset: "latin1" })).toEqual([
      at(2, "LATIN1"),
    ]);
    expect(await errorsOf(iconv.encode("sku,name\nA,B", "utf-16le"))).toEqual([at(1, "utf-16")]);
    expect(await errorsOf(Buffer.from("sku,name\nA,é").subarray(0, -1))).toEqual([at(2, "UTF-8")]);
  });

  test("a workbook that is cut off is refused as one", async () => {
    expect(await errorsOf(Buffer.from("504b03041400060008000000210062ee9d68", "hex"))).toEqual([
      at(1, ".xlsx"),
    ]);
  });
});

describe("prices", () => {
  test.each([
    ["8.20", "8.20"],
    ["4,75", "4.75"],
    ["1.299,00", "1299.00"],
    ["1,299.00", "1299.00"],
    ["1 299,5", "1299.50"],
    ["1'299.05", "1299.05"],
    ["1,23,456.00", "123456.00"],
    ["1,234,567", "1234567.00"],
    ["0,125", "0.125"],
    ["1234.567", "1234.567"],
    [".5", "0.50"],
    ["0", "0.00"],
    ["1.29950E+03", "1299.50"],
    ["８．２０", "8.20"],
    ["$5", "5.00"],
    ["R$ 4,75", "4.75"],
    ["4,75\u00a0€", "4.75"],
    ["USD 5", "5.00"],
    ["Fr. 12.–", "12.00"],
    ["99999999999.9999", "99999999999.9999"],
  ])("%s is exactly %s", async (cell, price) => {
    expect(await pricesOf(priceList(cell))).toEqual([price]);
  });

  test.each([
    "call us",
    "",
    "-5",
    "$-5",
    "(5.00)",
    "5-7",
    "5k",
    "5²",
    "50¢",
    "10%",
    "1.2.3",
    "1,2,3",
    "1 2",
    "1E+30",
    "1.00001",
    "$",
    "#REF!",
  ])("%j is reported by line and column", async (cell) => {
    expect(await errorsOf(priceList("1", cell))).toEqual([
      { line: 3, column: "price", message: expect.stringContaining(cell) },
    ]);
  });

  test("2,400 asks for decimal, unless the file's other numbers agree on one", async () => {
    expect(await errorsOf(priceList("2,400", "5"))).toEqual([at(2, "set decimal")]);
    expect(await errorsOf(priceList("8.20", "4,75", "2,400"))).toEqual([at(4, "set decimal")]);
    expect(await pricesOf(priceList("2,400", "8.20"))).toEqual(["2400.00", "8.20"]);
    expect(await pricesOf(priceList("2,400", "4,75"))).toEqual(["2.40", "4.75"]);
    expect(await pricesOf(priceList("2,400"), { decimal: "." })).toEqual(["2400.00"]);
    expect(await pricesOf(priceList("2,400"), { decimal: "," })).toEqual(["2.40"]);
  });

  test("a price that contradicts decimal is not read as thousands", async () => {
    expect(await errorsOf(priceList("4,75"), { decimal: "." })).toEqual([at(2, "decimal mark")]);
  });

  test("stock is a whole number, written as prices are", async () => {
    const file = 'sku,price,stock\nA,1.50,"1,200"\nB,1,12.0\nC,1,\nD,1,2.5\nE,1,-1\nF,1,many\n';
    const { products, errors } = await read(file, { skipInvalid: true });
    expect(products.map(({ stock }) => stock)).toEqual([1200, 12, null]);
    expect(errors).toEqual([at(5, "whole number"), at(6, "whole number"), at(7, "not a number")]);
  });
});

describe("damage is named, never misread", () => {
  test.each([
    ["an unquoted decimal comma", "sku,name,price\nA,Flour,4,75", 2, '"4,75"'],
    ["one that fills a blank cell", "sku,name,price,stock\nA,Flour,4,75,\nB,Salt,2,9", 2, '"4,75"'],
    ["one that fills an unnamed column", "sku,name,price,,\nA,Flour,4,75,", 2, '"4,75"'],
    ["an unquoted thousands comma", "sku,name,price,category\nA,Oven,1,299.00,", 2, '"1,299.00"'],
    ["an unquoted comma in a name", "sku,price,name\nA,5,Flour, white", 2, "4 cells"],
    ["a SKU in scientific notation", "sku,name,price\n1.2E+11,Flour,5", 2, "spreadsheet"],
    ["a SKU written as a float", "sku,name,price\n12.0,Flour,5", 2, "spreadsheet"],
    ["a quote that an inch mark closes", 'sku,name,price\nA,"Flour,5\nB,Pizza 12",6', 2, "next row"],
    ["a SKU alone", "sku,name,price\nA-1\n", 2, "name is blank"],
    ["a row with another delimiter", "sku,name,price\nA;Bread flour;5\n", 2, "name is blank"],
    ["a product without a SKU", "sku,name,price\n,Flour,5\n", 2, "sku is blank"],
    ["a quote that never closes", 'sku,name,price\nA,B,1\nC,"Flour,5\nD,Salt,2\n', 3, "never closed"],
    ["a quote that closes in a later row", 'sku,name,price\nA,"Flour,5\nB,"Salt",2\n', 2, "quote"],
    ["a header below a product", "A,Flour,5\nsku,name,price\nZ,Salt,2", 1, "header is below"],
    ["no header", "A,Flour,5\nB,Salt,2", 1, "No header row"],
    ["an empty file", "\n", 1, "empty"],
    ["two price columns", "Title\nsku,Price (net),Price (gross)\nA,1,2", 2, "could both be the price"],
    ["a price under an unusual header", "sku,name,Trade price\nA,Flour,5", 1, "price="],
    ["a price under another language's header", "SKU;Name;Preis\nA;Mehl;4,75", 1, "price="],
    ["a failed lookup as a name", "sku,name,price\nA,#N/A,5", 2, "formula that failed"],
    ["a broken reference as a SKU", "sku,name,price\n#REF!,Flour,5", 2, "formula that failed"],
    ["tags as a Postgres array", 'sku,tags\nA,"{bio,new}"', 2, "brackets"],
    ["tags as a Python list", `sku,tags\nA,"['bio', 'new']"`, 2, "brackets"],
    ["a name past its limit", `sku,name\nA,${"x".repeat(257)}`, 2, "256"],
    ["a row without end", `sku,name\nA,B\n${",".repeat(2_100_000)}`, 3, "characters long"],
  ])("%s", async (_, file, line, text) => {
    expect(await errorsOf(file)).toEqual([at(line, text)]);
  });

  test.each(["sku,name,stock,price", "stock,SKU,name,price", "sku,name,stock"])(
    "a joined file headed %s is refused, even with skipInvalid",
    async (second) => {
      const file = `sku,name,price,stock\nA,Flour,5,10\n${second}\n7,8,10,6`;
      expect(await errorsOf(file, { skipInvalid: true })).toEqual([at(3, "second header")]);
    },
  );

  test("a trailing comma on every row is not taken for a split price", async () => {
    expect(await pricesOf("sku,name,price,stock\nA,Flour,4,75,\nB,Salt,2.50,9,")).toEqual(["4.00", "2.50"]);
  });

  test("lines count from the file's first, through titles and quoted line breaks", async () => {
    const file = 'sep=,\r\nPrices\r\n\r\nsku,name,price\r\nA,"a\r\nb\nc",1\r\n\r\nB,"d\r\ne",x\r\nC,f,y';
    expect(await errorsOf(file)).toEqual([at(9, '"x"'), at(11, '"y"')]);
  });

  test("every bad row is counted, and the first thousand are listed", async () => {
    const { skipped, errors } = await read(priceList("2,400", ...Array(2_500).fill("x")), {
      skipInvalid: true,
    });
    expect([skipped, errors.length, errors[0].line, errors[999].line]).toEqual([2_501, 1_000, 2, 1_001]);
  });
});

describe("columns", () => {
  test("named columns win over usual ones, and an empty name leaves a field out", async () => {
    const columns = { sku: "ref", name: "Description", price: "Trade €", stock: "" };
    const { products } = await read("Ref,SKU,Description,Price,Trade €,Stock\nA,B,Flour,9,5,1", { columns });
    expect(products).toEqual([{ sku: "A", name: "Flour", price: "5.00" }]);
  });

  test.each(["sku", "price"])(
    "a named %s column that is absent is reported with the headers",
    async (field) => {
      const errors = await errorsOf("sku,name,price\nA,B,1", { columns: { [field]: "Ref" } });
      expect(errors[0].message).toMatch(/"Ref".*"sku", "name", "price"/);
    },
  );

  test("Item # is no name, Stock # is no stock, and Qty on hand is", async () => {
    const { products } = await read("SKU,Item #,Stock #,Qty on hand\nA,17,18,3");
    expect(products).toEqual([{ sku: "A", stock: 3 }]);
  });

  test("tags are split on commas, semicolons and pipes, unless escaped", async () => {
    const { products } = await read('sku,tags\nA,"bio, gluten free;new|a\\,b,,bio"');
    expect(products[0].tags).toEqual(["bio", "gluten free", "new", "a,b"]);
  });

  test.each([
    "Handle,Title,Body (HTML),Product Category,Type,Tags,Variant SKU,Variant Inventory Qty,Variant Price,Variant Compare At Price,Image Src",
    "URL handle,Title,Description,Product category,Type,Tags,SKU,Inventory quantity,Price,Compare-at price,Product image URL",
  ])("Shopify's variants take their product's text: %s", async (header) => {
    const rows = [
      'tee,Tee,<p>Soft</p>,Apparel,Shirts,"new, cotton",\'001,3,20.00,25,a.jpg',
      "tee,,,,,,TEE-L,0,22.00,,",
      "tee,,,,,,,,,,b.jpg",
    ];
    const shared = { name: "Tee", category: "Shirts", tags: ["new", "cotton"], description: "<p>Soft</p>" };
    expect(await read([header, ...rows].join("\n"))).toEqual({
      products: [
        { sku: "001", price: "20.00", stock: 3, ...shared },
        { sku: "TEE-L", price: "22.00", stock: 0, ...shared },
      ],
      skipped: 1,
      errors: [at(4, "Skipped")],
    });
  });
});
