// Finds, downloads and starts one of the two builds of the WebAssembly player.
import { PosecastError } from "./error.js";
import { Library, type Module } from "./library.js";

/** The function that Emscripten wrote to start a build. */
export type StartModule = (options: {
  instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
}) => Promise<Module>;

/** Imports a module in a way that no bundler follows. */
const importUnbundled = <T>(id: string) => import(/* @vite-ignore */ /* webpackIgnore: true */ id) as Promise<T>;

/**
 * Returns the URL of the package's .wasm file if Vite's dev server has pre-bundled this code. That moves the code away
 * from the file, so that a relative URL no longer finds it. The dev server is asked to resolve the file instead.
 */
async function findInVite(file: string): Promise<string | undefined> {
  if (!/^https?:.*\/\.vite\/deps\//.test(import.meta.url)) return undefined;
  const base = (import.meta as { env?: { BASE_URL?: string } }).env?.BASE_URL ?? "/";
  return (await importUnbundled<{ default: string }>(`${base}@id/posecast/wasm/${file}?url`)).default;
}

async function compile(url: string): Promise<WebAssembly.Module> {
  // Node.js cannot fetch a file.
  if (url.startsWith("file:") && "process" in globalThis) {
    const files = await importUnbundled<{ readFile(url: URL): Promise<BufferSource> }>("node:fs/promises");
    return WebAssembly.compile(await files.readFile(new URL(url)));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gave HTTP ${response.status}`);
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Starts a new instance of `file`. Its URL is `givenUrl` if the user has set that, and otherwise `ownUrl`. */
export async function loadLibrary(
  start: StartModule,
  file: string,
  ownUrl: URL,
  givenUrl?: string | URL,
): Promise<Library> {
  try {
    const compiled = await compile(String(givenUrl ?? (await findInVite(file)) ?? ownUrl));
    const module = await new Promise<Module>((resolve, reject) => {
      start({
        instantiateWasm: (imports, done) => void WebAssembly.instantiate(compiled, imports).then(done, reject),
      }).then(resolve, reject);
    });
    return new Library(module);
  } catch (cause) {
    const advice = `If your bundler does not copy it, serve posecast/wasm/${file} yourself, and set 'wasmUrl'.`;
    throw new PosecastError("FAILED_PRECONDITION", `cannot start ${file} (${String(cause)}). ${advice}`, { cause });
  }
}
