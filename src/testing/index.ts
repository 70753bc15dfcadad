export { type DrainedJob, type DrainOptions, type DrainResult, drain } from "./drain.js";
export { startTestToolkit, type TestToolkit, type TestToolkitOptions } from "./test-toolkit.js";
