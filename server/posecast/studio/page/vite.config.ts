// Bundles the page into the files that the studio's program serves.
import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

// Writes licences.txt, since the licences of the bundled packages must be distributed with them.
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const folders = [...this.getModuleIds()].flatMap(
      (id) => /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(id)?.[1] ?? [],
    );
    const textsIn = (folder: string): string[] =>
      readdirSync(folder)
        .filter((name) => /^licen[cs]e/i.test(name))
        .map((name) => `${folder.split("/node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`);
    this.emitFile({
      type: "asset",
      fileName: "licences.txt",
      source: [...new Set(folders)].sort().flatMap(textsIn).join("\n\n"),
    });
  },
};

// The page is served over loopback, so a large bundle loads quickly and need not be split.
export default defineConfig({
  // A single bundle is the quickest to load over loopback.
  build: {
    target: "es2022",
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    // React Flow's "use client" directives mean nothing here, so their warnings are dropped.
    rollupOptions: {
      // React Flow's "use client" means nothing here.
      onwarn: (warning, warn) => void (warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning)),
    },
  },
  plugins: [licences],
  logLevel: "warn",
});
