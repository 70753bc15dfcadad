const recorder = new URL("recorder.js", import.meta.url).href;

/** Gives every module the recorder in place of `script.js`. */
export async function resolve(specifier, context, next) {
  const found = await next(specifier, context);
  const isScript = found.url.endsWith("/dist/src/redis/script.js") && context.parentURL !== recorder;
  return isScript ? { ...found, url: recorder } : found;
}
