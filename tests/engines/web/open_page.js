// node open_page.js URL: opens a page, and prints what it logs. Each line of the standard input does something to its tab.
import { createInterface } from "node:readline";
import { openTab } from "./chromium.js";

const page = await openTab();
const session = await page.context().newCDPSession(page);
await page.goto(process.argv[2]);

const commands = {
  hide: async () => (await page.context().newPage()).bringToFront(),
  freeze: () => session.send("Page.setWebLifecycleState", { state: "frozen" }),
  thaw: () => session.send("Page.setWebLifecycleState", { state: "active" }),
  show: () => page.bringToFront(),
};
for await (const line of createInterface({ input: process.stdin })) await commands[line]();
