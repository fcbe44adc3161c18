// Starts the machine's Chromium, headless, for the scripts that drive a page.
import { chromium } from "@playwright/test";
import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * Returns Playwright's page for the first tab, and prints all that the page logs. Playwright's own launcher is not used,
 * since it turns off the throttling of hidden tabs, and makes every tab seem visible. `hostRule` can send one address
 * to another.
 */
export async function openTab({ width = 320, height = 240, hostRule = "MAP localhost 127.0.0.1" } = {}) {
  const flags = [
    ...["--headless", "--remote-debugging-port=0", "--enable-unsafe-swiftshader", "--no-first-run", "--disable-quic"],
    ...["--disable-background-networking", "--disable-component-update", "--no-proxy-server", "--mute-audio"],
    `--host-resolver-rules=${hostRule}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    `--user-data-dir=${mkdtempSync(join(tmpdir(), "chromium-"))}`,
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ];
  const program = spawn(process.env.CHROMIUM ?? "chromium", [...flags, "about:blank"]);
  process.on("exit", () => program.kill());
  let said = "";
  const address = await new Promise((resolve, reject) => {
    program.on("exit", () => reject(new Error(`Chromium has ended: ${said}`)));
    program.stderr.on("data", (text) => /ws:\S+(?=\n)/.test((said += text)) && resolve(/ws:\S+/.exec(said)[0]));
  });
  const [context] = (await chromium.connectOverCDP(address, { noDefaults: true })).contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent("page"));
  page.setDefaultTimeout(120_000);
  await page.setViewportSize({ width, height });
  page.on("console", (message) => console.log(message.text()));
  page.on("pageerror", (error) => {
    console.log(`The page has failed: ${error.stack}`);
    process.exit(1);
  });
  return page;
}
