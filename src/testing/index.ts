export { startTestToolkit, type TestToolkit, type TestToolkitOptions } from "./test-toolkit.js";
