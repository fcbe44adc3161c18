// Starts one of the two builds of the WebAssembly player, and hides Emscripten's wrapper around it.

/** Runs `start`, a factory that Emscripten wrote, and returns the memory and the C functions under their own names. */
export async function loadWith(start, { wasmUrl } = {}) {
  const module = await start(wasmUrl === undefined ? {} : { locateFile: () => String(wasmUrl) });
  const library = { memory: module.wasmMemory };
  for (const name of Object.keys(module)) {
    if (/^_(posecast_player_\w+|malloc|free)$/.test(name)) library[name.slice(1)] = module[name];
  }
  return library;
}
