import { path } from "../../api/client.js";
import type { Product } from "../../api/types.js";
import { Dialog } from "../../components/dialog.js";
import { Loaded } from "../../components/states.js";
import { Facts } from "../../components/values.js";
import { formatNumber } from "../../format.js";
import { useLoad } from "../../hooks/use-load.js";
import { goHere } from "../../place.js";

export function describeStock(stock: Product["stock"]): string {
  return stock === null ? "Not counted" : formatNumber(stock);
}

export function ProductDialog({ sku }: { sku: string }) {
  const product = useLoad<Product>(path`v1/products/${sku}`, { isLive: false });
  return (
    <Dialog title={sku} onClose={() => goHere({ sku: undefined })}>
      <Loaded load={product}>
        {({ name, price, category, tags, stock, description }) => (
          <Facts
            of={{
              Name: name,
              Price: price,
              Stock: describeStock(stock),
              Category: category,
              Tags: tags.join(", ") || null,
              Description: description,
            }}
          />
        )}
      </Loaded>
    </Dialog>
  );
}
