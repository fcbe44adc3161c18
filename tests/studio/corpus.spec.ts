// Tests that the studio can open every graph in a folder, and save it again without changing a byte.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./studio";
import { demo } from "./paths";

// POSECAST_GRAPHS may name any folder of graphs. The test works on a copy of it.
const folder = process.env.POSECAST_GRAPHS ?? demo;

test("every graph opens, and is the same after an edit has been saved and taken back", async ({ studio, page }) => {
  cpSync(folder, studio.folder, { recursive: true });
  execFileSync("chmod", ["-R", "u+w", studio.folder]);
  const graphs = readdirSync(studio.folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".graph.json"),
  );
  expect(graphs.length).toBeGreaterThan(0);
  test.setTimeout(60_000 + 10_000 * graphs.length);
  await studio.open();
  for (const name of graphs) {
    await test.step(name, async () => {
      const before = readFileSync(studio.path(name));
      await studio.button("Open a file").click();
      await page.getByLabel("Search the menu").fill(name);
      await page.getByRole("menuitem", { name, exact: true }).click();
      await expect(page.locator(".react-flow__node").first()).toBeVisible();
      await expect(studio.button("Save")).toBeDisabled();
      await studio.region("Values").getByLabel("Add a value").click();
      await studio.save();
      expect(readFileSync(studio.path(name)).equals(before)).toBe(false);
      await studio.button("Undo").click();
      await studio.save();
      expect(readFileSync(studio.path(name)).equals(before)).toBe(true);
    });
  }
});
