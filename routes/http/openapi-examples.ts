import type { oas31 } from "zod-openapi";

/** For a path parameter without an example of its own, by the word before it. They agree with the bodies' examples. */
const BY_PATH: Record<string, string> = {
  "/cache/entries": "price:FL-001",
  "/cache/tags": "category:flour",
  "/entries": "alice",
  "/flows": "reports",
  "/groups": "customer-42",
  "/jobs": "1767258000000001",
  "/keys": "invoice-17",
  "/leaderboards": "season",
  "/limiters": "login",
  "/locks": "invoices",
  "/orders": "0b9f6c1e-5a47-4d0c-9d53-7c2f1e8a6b34",
  "/products": "FL-001",
  "/queues": "reports",
  "/schedules": "weekly",
  "/sessions": "kq3Zr0bVw8T1xYh5mN2cJg",
  "/subjects": "user123",
};

const BY_NAME: Record<string, string> = { userId: "user123", id: "1767258000000001" };

/**
 * The page at /docs fills in every parameter that has an example. So each that a call needs gets one, and
 * an optional one shows its example in its description, where it cannot narrow the call unseen.
 */
export function arrangeExamples(path: string, parameter: oas31.ParameterObject): void {
  const { example, ...schema } = parameter.schema as oas31.SchemaObject;
  if (!parameter.required) {
    if (example === undefined) return;
    parameter.schema = schema;
    parameter.description = [parameter.description, `For example \`${example}\``].filter(Boolean).join(". ");
    return;
  }
  const [before = ""] = path.split(`/{${parameter.name}}`);
  const usual =
    parameter.in === "path" ? Object.entries(BY_PATH).find(([end]) => before.endsWith(end))?.[1] : undefined;
  parameter.example ??= example ?? usual ?? BY_NAME[parameter.name];
}
