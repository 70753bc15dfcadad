import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { openKits } from "../support/stores.js";
import { MARKUP, openDashboard, test } from "./page.js";

test("one of a user's sessions is ended, and then all, and a limit is reset", async () => {
  const { url, api, signIn } = await startApp();
  const [first, second, , other] = [
    await signIn(MARKUP),
    await signIn(MARKUP),
    await signIn(MARKUP),
    await signIn("bob"),
  ];
  await api
    .put("/v1/limiters/api")
    .send({ limits: [{ limit: 5, windowMs: 600_000 }] })
    .expect(201);
  await api.post("/v1/limiters/api/consume").send({ subject: MARKUP, cost: 5 }).expect(200);
  const { page, link, button, rows, enter, sees, confirm } = await openDashboard(url, {
    viewport: { width: 900, height: 720 },
  });

  await link("Sessions").click();
  await enter("User id", MARKUP);
  const end = page
    .getByRole("row", { name: first.sessionId })
    .getByRole("button", { name: "End", exact: true });
  // The table is wider than this window, and its buttons stay in sight.
  expect(await end.evaluate((element) => element.getBoundingClientRect().right)).toBeLessThan(900);
  await end.click();
  await confirm("End");
  await expect.poll(() => rows("Sessions")).toHaveLength(2);
  await first.get("/v1/session").expect(401);
  await second.get("/v1/session").expect(200);
  await button("End all sessions").click();
  await confirm("End all sessions");
  await sees("This user has no live session");
  await second.get("/v1/session").expect(401);
  await other.get("/v1/session").expect(200);

  await link("Limiters").click();
  await link("api").click();
  await enter("Subject", "..");
  await sees("A name cannot be . or ..");
  await enter("Subject", MARKUP);
  await sees("0 of 5");
  await button("Reset").click();
  await confirm("Reset");
  await sees("5 of 5");
  await api.post("/v1/limiters/api/consume").send({ subject: MARKUP }).expect(200);
});

test("ending the last session of page 2 leads to page 1", async () => {
  const { url, signIn } = await startApp();
  for (let count = 0; count < 26; count++) await signIn("ann");
  const { button, rows, confirm, visit } = await openDashboard(url);
  await visit("sessions", { userId: "ann" });
  await button("Next").click();
  await expect.poll(() => rows("Sessions")).toHaveLength(1);
  await button("End").click();
  await confirm("End");
  await expect.poll(() => rows("Sessions")).toHaveLength(25);
  await button("End all sessions").waitFor();
});

test("a limiter in code shows its true standing beside a stored one of its name, and is reset", async () => {
  const [app, kit] = openKits(2);
  const { url } = await startApp({ kit });
  const hourly = (limit: number) => ({ limits: [{ limit, windowMs: 3_600_000 }] });
  await kit.limiters.define("login", hourly(50));
  const login = app.limiter("login", { ...hourly(1), blockMs: 3_600_000 });
  await Promise.all([login.consume("ann"), login.consume("ann")]);
  const { page, link, enter, confirm } = await openDashboard(url);
  await link("Limiters").click();
  await link("corral:service").waitFor();
  await link("login").click();
  await enter("Subject", "ann");
  const inCode = page.getByRole("region", { name: "In code" });
  await inCode.getByText("because it went over the limit").waitFor();
  await inCode.getByRole("button", { name: "Reset" }).click();
  await confirm("Reset");
  await inCode.getByText("1 of 1").waitFor();
  expect(await login.consume("ann")).toMatchObject({ allowed: true });
});
