// Runs the studio's tests one at a time, in the Chromium that is installed on the machine.
import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { build } from "./paths";

const folders = process.env.PATH?.split(delimiter) ?? [];
const chromium = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);

export default defineConfig({
  outputDir: join(build, "studio-tests"),
  reporter: "line",
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  use: {
    viewport: { width: 1400, height: 900 },
    actionTimeout: 15_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--enable-unsafe-swiftshader", "--disable-quic"] },
  },
});
