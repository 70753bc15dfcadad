import { useState } from "preact/hooks";
import { IfAllowed } from "../../components/buttons.js";
import { Field } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { ImportPreview } from "./preview.js";

export function Import() {
  const [{ file, count }, setChosen] = useState<{ file?: File; count: number }>({ count: 0 });

  function choose(input: HTMLInputElement) {
    setChosen({ file: input.files?.[0], count: count + 1 });
    // Otherwise choosing the same file again, once it is mended, would change nothing.
    input.value = "";
  }

  return (
    <View
      title="Import"
      about="Create and update products from a file. Nothing is written until you confirm."
    >
      <IfAllowed needs={["products:write"]}>
        <Field label="Excel or CSV file">
          {(id) => (
            <div class="drop">
              <input
                id={id}
                type="file"
                accept=".csv,.tsv,.txt,.xlsx"
                onChange={(event) => choose(event.currentTarget)}
              />
              <strong>{file ? file.name : "Choose a file, or drop it here"}</strong>
              <small>{file ? "Choose or drop another to replace it" : "Up to 100 MB"}</small>
            </div>
          )}
        </Field>
        {file ? (
          // A new key, so that no choice that was made for one file is applied to the next.
          <ImportPreview key={count} file={file} />
        ) : (
          <Empty title="The preview appears here">
            A file needs a SKU column, and a name and a price for each new product. Exports from Shopify,
            WooCommerce, Magento and PrestaShop, and Google's feed, work as they are.
          </Empty>
        )}
      </IfAllowed>
    </View>
  );
}
