import type { IncomingMessage } from "node:http";
import type { z } from "zod";
import { checkName } from "../../src/support/checks.js";
import { CorralError } from "../../src/support/errors.js";
import { hasLongNumber, JsonText, jsonText, parseExactly } from "../../src/support/exact-numbers.js";
import { fingerprint } from "../../src/support/idempotency.js";
import { warnOnce } from "../../src/support/warnings.js";
import type { JsonBody } from "./body.js";
import type { Caller } from "./callers.js";
import { headerOf } from "./request.js";
import type { Endpoint, Match } from "./router.js";

const MAX_ERRORS_SHOWN = 20;

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  part: string,
): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const errors = result.error.issues
    .flatMap((issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => ({ field: [...issue.path, key].join("."), message: "Unknown field" }))
        : [
            {
              field: issue.path.join(".") || part,
              message: issue.message.replace(/^.*received undefined$/, "Required"),
            },
          ],
    )
    .slice(0, MAX_ERRORS_SHOWN);
  const summary = errors.map(({ field, message }) => `${field}: ${message}`).join("; ");
  throw new CorralError("INVALID_INPUT", `the ${part} is not valid. ${summary}`, { errors });
}

export function validateBody(endpoint: Endpoint, schema: z.ZodType, { value, text }: JsonBody): unknown {
  const body = validate(schema, value, "body");
  if (text !== undefined && hasLongNumber(text)) restoreDigits(endpoint, body, parseExactly(text));
  return body;
}

/** Walks a body beside its exact twin, and puts the exact text into the fields that keep their digits. */
function restoreDigits(endpoint: Endpoint, body: unknown, exact: unknown): void {
  if (exact instanceof JsonText && /^-?\d+$/.test(exact.text))
    warnOnce(
      "ROUNDED_NUMBER",
      `${endpoint.name} was sent a whole number that it rounds. Send it as a string.`,
    );
  if (typeof body !== "object" || body === null || typeof exact !== "object" || exact === null) return;
  const fields = body as Record<string, unknown>;
  for (const [name, member] of Object.entries(exact)) {
    if (!Object.hasOwn(fields, name)) continue;
    if (!endpoint.route.keepDigits?.includes(name)) restoreDigits(endpoint, fields[name], member);
    else if (hasLongNumber(jsonText(member))) fields[name] = new JsonText(jsonText(member));
  }
}

export function readIdempotencyKey(req: IncomingMessage, caller: Caller): string | undefined {
  const header = headerOf(req, "idempotency-key");
  if (header === undefined) return undefined;
  const key = checkName("Idempotency-Key", header.replace(/^"(.*)"$/, "$1"));
  const owner = caller.kind === "key" ? caller.id : caller.kind === "user" ? caller.userId : "";
  return fingerprint([caller.kind, owner, key]);
}

/** Refusing these would break programs that send them today. */
export function warnOfIgnoredInput({ endpoint: { name, route }, query }: Match, req: IncomingMessage): void {
  if (route.method === "get") return;
  if (!route.query && Object.keys(query).length > 0)
    warnOnce("IGNORED_INPUT", `${name} was sent a query string, which it ignores.`);
  if (route.method === "post" && !route.idempotent && req.headers["idempotency-key"] !== undefined)
    warnOnce("IGNORED_INPUT", `${name} was sent an Idempotency-Key, which it ignores.`);
}
