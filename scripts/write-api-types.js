// Gives the dashboard its types from openapi.yaml, so that a changed reply fails `npm run check`.
import { writeFileSync } from "node:fs";
import describeTypes, { astToString } from "openapi-typescript";

const header = "// Generated from openapi.yaml by `npm run build` and `npm run check`.\n";
const types = await describeTypes(new URL("../openapi.yaml", import.meta.url), {
  rootTypes: true,
  rootTypesNoSchemaPrefix: true,
  silent: true,
});
writeFileSync(new URL("../web/api/types.ts", import.meta.url), header + astToString(types));
