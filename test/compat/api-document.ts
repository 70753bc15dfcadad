const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

/** What a client written against the OpenAPI document `before` would trip over in `after`. */
export function breakingOperations(before, after): string[] {
  const problems: string[] = [];
  const resolve = (document, node) =>
    node?.$ref
      ? resolve(
          document,
          node.$ref
            .split("/")
            .slice(1)
            .reduce((at, key) => at[key], document),
        )
      : node;
  const choicesOf = (document, node) => {
    const schema = resolve(document, node);
    const choices = schema.anyOf ?? schema.oneOf;
    if (choices) return choices.flatMap((choice) => choicesOf(document, choice));
    return [schema.type].flat().map((type) => ({ ...schema, type }));
  };

  /** Each form that the sender may use must be one that the receiver knows. */
  function compareSchemas(path: string, was, is, way: "request" | "reply"): string[] {
    const [had, has] = [choicesOf(before, was), choicesOf(after, is)];
    const [sent, known] = way === "request" ? [had, has] : [has, had];
    return sent.flatMap((form) => {
      const fits = ({ type }) =>
        !type || type === form.type || (type === "number" && form.type === "integer");
      const found = known
        .filter(fits)
        .map((other) =>
          way === "request" ? compareRequests(path, form, other) : compareReplies(path, other, form),
        );
      const refusal = way === "request" ? "no longer takes" : "can now be";
      return (
        found.sort((a, b) => a.length - b.length)[0] ?? [`${path} ${refusal} ${form.type ?? "anything"}`]
      );
    });
  }

  function compareMembers(path: string, was, is, way: "request" | "reply"): string[] {
    const members = Object.entries(was.properties ?? {}).flatMap(([name, schema]) =>
      is.properties?.[name]
        ? compareSchemas(`${path}.${name}`, schema, is.properties[name], way)
        : `${path}.${name} is gone`,
    );
    return [
      ...members,
      ...(was.items && is.items ? compareSchemas(`${path}[]`, was.items, is.items, way) : []),
    ];
  }

  const compareRequests = (path: string, was, is) => [
    ...compareMembers(path, was, is, "request"),
    ...without(is.required, was.required).map((name) => `${path}.${name} is now required`),
    ...(is.enum ? without(was.enum ?? ["any value"], is.enum) : []).map(
      (value) => `${path} no longer takes ${value}`,
    ),
    ...[
      ...LOWER_BOUNDS.filter((bound) => is[bound] > (was[bound] ?? -Infinity)),
      ...UPPER_BOUNDS.filter((bound) => is[bound] < (was[bound] ?? Infinity)),
    ].map((bound) => `${path} has a tighter ${bound}`),
  ];

  const compareReplies = (path: string, was, is) => [
    ...compareMembers(path, was, is, "reply"),
    ...without(was.required, is.required).map((name) => `${path}.${name} can now be missing`),
    ...(was.enum ? without(is.enum ?? ["any value"], was.enum) : []).map(
      (value) => `${path} can now be ${value}`,
    ),
  ];

  function compareBodies(path: string, was, is, way: "request" | "reply") {
    for (const [type, { schema }] of Object.entries(resolve(before, was)?.content ?? {})) {
      const successor = resolve(after, is)?.content?.[type];
      if (!successor) problems.push(`${path} as ${type} is gone`);
      else if (schema) problems.push(...compareSchemas(path, schema, successor.schema ?? {}, way));
    }
  }

  /** An operation's parameters, as the schema of one object. */
  function parametersOf(document, { parameters = [] }) {
    const all = parameters.map((each) => resolve(document, each));
    return {
      properties: Object.fromEntries(all.map((each) => [`${each.in}.${each.name}`, each.schema])),
      required: all.filter(({ required }) => required).map((each) => `${each.in}.${each.name}`),
    };
  }

  for (const [path, methods] of Object.entries(before.paths)) {
    for (const [method, was] of Object.entries(methods)) {
      const [name, is] = [`${method.toUpperCase()} ${path}`, after.paths[path]?.[method]];
      if (!is) {
        problems.push(`${name} is gone`);
        continue;
      }
      if (is.operationId !== was.operationId) problems.push(`${name} is no longer ${was.operationId}`);
      if (is.requestBody?.required && !was.requestBody?.required) problems.push(`${name} now needs a body`);
      problems.push(...compareRequests(`${name} `, parametersOf(before, was), parametersOf(after, is)));
      compareBodies(`${name} body`, was.requestBody, is.requestBody, "request");
      for (const [status, reply] of Object.entries(was.responses).filter(([status]) => status < "400")) {
        if (is.responses[status]) compareBodies(`${name} ${status}`, reply, is.responses[status], "reply");
        else problems.push(`${name} ${status} is gone`);
      }
    }
  }
  // Generated clients name their types after these.
  const schemas = [before, after].map(({ components }) => Object.keys(components.schemas));
  return [...problems, ...without(...schemas).map((name) => `the schema ${name} is gone`)];
}

const without = (values = [], others = []) => values.filter((value) => !others.includes(value));
