// The player for watching: all of player.h but prediction.
import { loadWith } from "./load.js";
import start from "./wasm/watching.js";

export const load = (options) => loadWith(start, options);
