import { defineConfig } from "vitest/config";

const { TEST_REPORTS, TEST_SLOW } = process.env;

export default defineConfig({
  test: {
    // Tests that take seconds each run with `npm run test:matrix`.
    include: [TEST_SLOW ? "test/**/*.slow.ts" : "test/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    // Loading the source anew for each file would take longer than the quick tests themselves.
    isolate: Boolean(TEST_SLOW),
    // Tests wait on servers far more than on the processor.
    maxWorkers: TEST_SLOW ? 3 : 4,
    // Tests of faults cause these by the hundred. Listeners still get them.
    execArgv: ["--disable-warning=CORRAL_BACKGROUND_ERROR"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
    ...(TEST_REPORTS && {
      reporters: ["default", ["json", { outputFile: `${TEST_REPORTS}/${process.pid}.json` }]],
    }),
  },
});
