import { useId } from "preact/hooks";
import type { Page } from "../../api/client.js";
import type { Category, ListedProduct } from "../../api/types.js";
import { type Choice, Form, NumberField, SelectField, TextField } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { Status } from "../../components/values.js";
import { countOf } from "../../format.js";
import { useLoad } from "../../hooks/use-load.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkHere, linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { ProductDialog } from "./product.js";

const STOCK: Choice[] = [
  ["", "Any"],
  ["true", "In stock"],
  ["false", "Sold out"],
];
const SORTS: Choice[] = [
  ["", "SKU"],
  ["name", "Name"],
  ["price", "Lowest price"],
  ["-price", "Highest price"],
];
/** Reading the catalog again and again would show as hits in the cache's own figures. */
const ONCE = { isLive: false };

const COLUMNS: Column<ListedProduct>[] = [
  { title: "SKU", cell: ({ sku }) => <a href={linkHere({ sku })}>{sku}</a> },
  { title: "Name", kind: "text", cell: ({ name }) => name },
  {
    title: "Category",
    cell: ({ category }) =>
      category === null ? "–" : <a href={linkTo("catalog", { category })}>{category}</a>,
  },
  {
    title: "Tags",
    cell: ({ tags }) =>
      tags.map((tag) => (
        <a key={tag} class="badge" href={linkTo("catalog", { tag })}>
          {tag}
        </a>
      )),
  },
  {
    title: "Stock",
    cell: ({ inStock }) =>
      inStock ? <Status tone="good">In stock</Status> : <Status tone="bad">Sold out</Status>,
  },
  { title: "Price", kind: "number", cell: ({ price }) => price },
];

export function Catalog({ params }: ViewProps) {
  const { q, category, tag, minPrice, maxPrice, inStock, sort, sku } = params;
  const filters = { q, category, tag, minPrice, maxPrice, inStock };
  const products = usePages<ListedProduct>("v1/products", { ...filters, sort }, ONCE);
  const categories = useLoad<Page<Category>>("v1/categories?limit=1000", ONCE);
  const suggestions = useId();
  const isFiltered = Object.values(filters).some(Boolean);

  return (
    <View title="Catalog" about="Products in Postgres, read through the cache.">
      <Form
        onSubmit={(values) => {
          go("catalog", values);
          products.reload();
        }}
      >
        <TextField label="Search" name="q" initial={q} placeholder="Name or SKU" />
        <TextField label="Category" name="category" initial={category} placeholder="Any" list={suggestions} />
        <datalist id={suggestions}>
          {categories.data?.items.map(({ name, count }) => (
            <option key={name} value={name}>
              {countOf(count, "product")}
            </option>
          ))}
        </datalist>
        <TextField label="Tag" name="tag" initial={tag} placeholder="Any" />
        <NumberField label="Price from" name="minPrice" initial={minPrice} min={0} step="any" />
        <NumberField label="Price to" name="maxPrice" initial={maxPrice} min={0} step="any" />
        <SelectField label="Stock" name="inStock" initial={inStock} choices={STOCK} />
        <SelectField label="Sort by" name="sort" initial={sort} choices={SORTS} />
        <button type="submit">Filter</button>
        {isFiltered && <a href={linkTo("catalog")}>Show all</a>}
      </Form>
      <PagedTable
        label="Products"
        pages={products}
        keyOf={({ sku }) => sku}
        columns={COLUMNS}
        empty={
          isFiltered ? (
            <Empty title="No product matches" />
          ) : (
            <Empty title="No products yet">
              <a href={linkTo("import")}>Import a file</a> to fill the catalog.
            </Empty>
          )
        }
      />
      {sku && <ProductDialog sku={sku} />}
    </View>
  );
}
