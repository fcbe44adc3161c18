// The tests' fixture: it runs a real studio on a temporary folder, and drives the page that the studio serves.
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { demo, program } from "./paths";

export { expect };

// Returns the middle of an element, in the page's coordinates.
export async function middleOf(locator: Locator) {
  await locator.hover({ trial: true }); // Waits until the element has stopped moving.
  const { x, y, width, height } = (await locator.boundingBox())!;
  return { x: x + width / 2, y: y + height / 2 };
}

// Holds one test's folder and processes, and has shortcuts for finding and using the page's controls.
export class Studio {
  // A temporary folder that holds the project, and that the studio must not reach.
  readonly outside = mkdtempSync(join(tmpdir(), "posecast-"));
  readonly folder = join(this.outside, "project");
  readonly children: ChildProcess[] = [];
  link = "";

  constructor(readonly page: Page) {
    mkdirSync(this.folder);
  }

  path = (name: string) => join(this.folder, name);
  read = (name: string) => readFileSync(this.path(name), "utf8");
  json = (name: string) => JSON.parse(this.read(name).replace(/\/\/.*/g, ""));
  write = (name: string, content: string | Buffer | object) =>
    writeFileSync(
      this.path(name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
  copyDemo = (name = "") => cpSync(join(demo, name), this.path(name), { recursive: true });

  // Starts a program, and waits until it prints a line that matches `ready`. Returns the process and the matching text.
  async run(command: string, words: string[], ready: RegExp, env = {}) {
    const child = spawn(command, words, { env: { ...process.env, ...env } });
    this.children.push(child);
    let printed = "";
    const found = await new Promise<string>((resolve, reject) => {
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          printed += `${line}\n`;
          const match = ready.exec(line);
          if (match) resolve(match[0]);
        });
      }
      child.on("close", () => reject(new Error(`${command} ended: ${printed}`)));
    });
    return { child, found };
  }

  // Starts the studio's program on the folder, without opening its page.
  async start(...flags: string[]) {
    this.link = (await this.run(program, ["studio", this.folder, ...flags], /http:\S+/)).found;
  }

  // Starts the studio and opens its page. The preview is paused at tick 0, since a browser without a GPU is then much
  // quicker.
  async open(...flags: string[]) {
    await this.start(...flags);
    await this.page.goto(this.link);
    await this.button("Pause").click();
    await this.page.getByLabel("Scrub").fill("0");
  }

  // Opens the studio on one graph. An object gives the members of a graph for the demo's rig, and a string the whole
  // file.
  async openGraph(graph: object | string) {
    this.copyDemo("mannequin.glb");
    this.copyDemo("mannequin.rig.json");
    this.write("test.graph.json", typeof graph === "string" ? graph : { rig: "mannequin.rig.json", ...graph });
    await this.open();
  }

  // Runs `posecast simulate` on a graph with a script, and returns each line of its output as JSON.
  simulate(graph: string, script: object) {
    const file = join(this.outside, "script.json");
    writeFileSync(file, JSON.stringify(script));
    const lines = execFileSync(program, ["simulate", this.path(graph), "--script", file], { encoding: "utf8" });
    return lines
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }

  button = (name: string) => this.page.getByRole("button", { name, exact: true });
  region = (name: string) => this.page.getByRole("region", { name, exact: true });
  field = (label: string) => this.region("Inspector").getByLabel(label, { exact: true });
  tab = (name: string) => this.page.getByRole("tab", { name }).click();
  card = (title: string) =>
    this.page.locator(".card", { has: this.page.locator("b").getByText(title, { exact: true }) });
  activeState = () => this.page.locator(".state[aria-current=true] b");
  crumbs = () => this.page.getByRole("navigation", { name: "Breadcrumbs" }).getByRole("button");

  // Opens a button's menu, and clicks one of its items.
  async choose(button: string | Locator, item: string) {
    await (typeof button === "string" ? this.button(button) : button).click();
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  async rename(input: Locator, name: string) {
    await input.fill(name);
    await this.page.keyboard.press("Enter");
  }

  async drag(from: Locator, to: Locator | { x: number; y: number }) {
    const end = "x" in to ? to : await middleOf(to);
    await from.hover();
    await this.page.mouse.down();
    await this.page.mouse.move(end.x, end.y, { steps: 3 });
    await this.page.mouse.up();
  }

  async save() {
    await this.page.getByRole("button", { name: /^Save/ }).click();
    await expect(this.button("Save")).toBeDisabled();
  }

  // Stops the processes that the test started, and removes its folder.
  async end() {
    for (const child of this.children.reverse()) {
      if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, "close");
    }
    rmSync(this.outside, { recursive: true, force: true });
  }
}

// Every test also checks that the page throws no exception, and makes no request to any other host.
export const test = base.extend<{ studio: Studio }>({
  studio: async ({ page }, use) => {
    const studio = new Studio(page);
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on(
      "request",
      (request) => void (new URL(request.url()).origin !== new URL(studio.link).origin && faults.push(request.url())),
    );
    await use(studio);
    await studio.end();
    expect(faults).toEqual([]);
  },
});
