// The type of watching.js, which Emscripten writes when the package is built.
import type { StartModule } from "../src/load.js";

declare const start: StartModule;
export default start;
