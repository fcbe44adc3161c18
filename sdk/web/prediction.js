// The whole player, with prediction.
import { loadWith } from "./load.js";
import start from "./wasm/predicting.js";

export const load = (options) => loadWith(start, options);
