import { useEffect, useRef } from "preact/hooks";
import { ApiError, call } from "../api/client.js";
import { rememberKey } from "../api/key.js";
import { Field, Form } from "../components/forms.js";
import { ErrorNote } from "../components/states.js";
import { useAction } from "../hooks/use-action.js";
import logo from "../logo.svg";

async function signIn(key: string): Promise<void> {
  // Other text could not even be sent in a header.
  if (!/^[!-~]+$/.test(key)) throw new ApiError(401, {});
  await call("GET", "v1/api-key", { key });
  rememberKey(key);
}

export function SignIn({ wasRefused }: { wasRefused: boolean }) {
  const { run, isBusy, error } = useAction();
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Corral";
    input.current?.focus();
  }, []);
  const isRefused = error ? error.status === 401 : wasRefused && !isBusy;

  return (
    <main class="sign-in">
      <div class="card">
        <h1 class="brand">
          <img src={logo} alt="" /> Corral
        </h1>
        <p>Enter an API key to open the dashboard. It stays in this tab, and goes only to this service.</p>
        <Form look="stack" onSubmit={({ key = "" }) => run(() => signIn(key.trim()))}>
          <Field label="API key">
            {(id) => <input id={id} ref={input} name="key" type="password" required />}
          </Field>
          {isRefused ? (
            <p class="note bad" role="alert">
              The service does not accept this key.
            </p>
          ) : (
            <ErrorNote error={error} />
          )}
          <button type="submit" class="primary" aria-disabled={isBusy}>
            Open dashboard
          </button>
        </Form>
        <small>
          Use any API key, such as one from <code>API_KEYS</code>. Without that setting,{" "}
          <code>corral serve</code> generates one and prints where it is kept.
        </small>
      </div>
    </main>
  );
}
