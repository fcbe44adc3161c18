import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

// The packages that are bundled ask for their licences to go with them.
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

export default defineConfig({
  // It comes over loopback, where one file is quickest.
  build: {
    target: "es2022",
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000,
    reportCompressedSize: false,
    rollupOptions: {
      // React Flow's "use client" means nothing here.
      onwarn: (warning, warn) => void (warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning)),
    },
  },
  plugins: [licences],
  logLevel: "warn",
});
