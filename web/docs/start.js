document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

/** A page cannot set a cookie, so Authorize offers the API key alone. The browser sends its own cookie. */
function withoutCookie(api) {
  delete api.components.securitySchemes.session;
  for (const operation of Object.values(api.paths).flatMap(Object.values))
    operation.security = operation.security.filter((way) => !way.session);
  return api;
}

const keyOnly = () => ({
  statePlugins: {
    spec: { wrapActions: { updateJsonSpec: (update) => (api) => update(withoutCookie(api)) } },
  },
});

// Without `validatorUrl: null`, Swagger UI sends the document's address to an outside validator.
window.SwaggerUIBundle({
  url: "openapi.yaml",
  dom_id: "#docs",
  validatorUrl: null,
  deepLinking: true,
  plugins: [keyOnly],
});
