import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import express, { type Request, type RequestHandler } from "express";
import { packageFile } from "../src/support/package-files.js";
import { Media, type Route, route } from "./http/route.js";

const HTML = new Media("text/html", "<!doctype html>\n");

function fileRoute(id: string, path: string, summary: string, file: string, media: Media): Route {
  return route({
    id,
    method: "get",
    path,
    unversioned: true,
    access: "public",
    summary,
    replies: { 200: media, 304: null },
    handle: async ({ req, res }) => {
      // Pages link relatively, so that they work wherever the app is mounted. That needs the slash.
      const { baseUrl, originalUrl } = req as Partial<Request>;
      if (path === "/" && baseUrl && !originalUrl?.split("?")[0]?.endsWith("/")) {
        res.writeHead(308, { Location: `${baseUrl}/` }).end();
        return;
      }
      const content = await readFile(packageFile(file));
      const etag = `"${hash("sha256", content, "base64url").slice(0, 22)}"`;
      res.setHeader("ETag", etag);
      if (req.headers["if-none-match"]?.includes(etag)) res.writeHead(304).end();
      else res.setHeader("Content-Type", `${media.type}; charset=utf-8`).end(content);
    },
  });
}

export const pageRoutes = [
  fileRoute(
    "getOpenApi",
    "/openapi.yaml",
    "This document",
    "openapi.yaml",
    new Media("application/yaml", "openapi: 3.1.0\n"),
  ),
  fileRoute("getDocs", "/docs", "This document as a page", "dist/web/docs.html", HTML),
  fileRoute("getDashboard", "/", "The dashboard", "dist/web/index.html", HTML),
];

/** The scripts and styles of both pages, for `/assets`. */
export function assets(): RequestHandler {
  let serve: RequestHandler | undefined;
  return (req, res, next) => {
    // Found at the first request, so that a bundled app, which lacks the files, still serves the API.
    serve ??= express.static(packageFile("dist/web/assets"), {
      index: false,
      redirect: false,
      setHeaders: (reply) => reply.setHeader("X-Content-Type-Options", "nosniff"),
    });
    serve(req, res, next);
  };
}
