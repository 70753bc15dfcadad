import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/processes.js";

const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));

/** As GitHub makes them from the headings. */
const anchorsIn = (page: string) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("each link in the docs leads to a file that the package ships, and to a heading in it", () => {
  const shipped = ["README.md", "LICENSE", "package.json", ...JSON.parse(read("package.json")).files];
  const dead = ["README.md", ...pages.map((name) => `docs/${name}`)].flatMap((page) =>
    [
      ...read(page)
        .replace(/^```.*?^```/gms, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        const isThere = shipped.includes(target.split("/")[0]) && existsSync(join(ROOT, target));
        return !isThere || (anchor && !anchorsIn(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(dead).toEqual([]);
});

test("compose passes .env on to the service, which still listens where its port is published", () => {
  const { app } = parse(read("docker-compose.yml"), { merge: true }).services;
  expect(app.env_file).toMatchObject([{ path: ".env" }]);
  expect(app.environment).toMatchObject({ HOST: "0.0.0.0", PORT: Number(app.ports[0].split(":").at(-1)) });
});
