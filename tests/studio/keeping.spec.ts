// Tests that an edit keeps the comments, values and positions that it is not meant to change.
import { mkdirSync } from "node:fs";
import { expect, middleOf, test, type Studio } from "./studio";

const file = "test.graph.json";
const text = `{
  "rig": "mannequin.rig.json",
  "parameters": { "pace": { "type": "float" } },
  "pose": { "blend": {
    // The slow one.
    "from": { "clip": {
      "duration": 2, // As filmed.
      "loop": false, // Once.
      "name": "Walk",
      "speed": "pace"
    } }, // Beside it.
    "to": "Run",
    "by": 0.5
  } }
}
`;

const input = (studio: Studio, card: string, name: string) =>
  studio.card(card).locator(".port", { hasText: name }).locator(".target");

async function emptySpot(studio: Studio) {
  const { x, y, width } = (await studio.page.locator(".canvas").boundingBox())!;
  return { x: x + width / 2, y: y + 40 };
}

async function nudge(studio: Studio, card: string) {
  const title = studio.card(card).locator("b");
  const { x, y } = await middleOf(title);
  await studio.drag(title, { x: x + 20, y: y + 40 });
}

test("a field keeps its line and its comment when it is emptied and typed again", async ({ studio, page }) => {
  await studio.openGraph(text);
  await studio.card("Walk").locator("b").click();
  await studio.field("Duration").clear();
  await page.keyboard.type("3");
  await studio.field("Duration or Ground speed or Time or Distance to or Distance from").selectOption("Ground speed");
  await studio.field("Loop").check();
  await studio.save();
  expect(studio.read(file)).toBe(text.replace('"duration": 2', '"ground_speed": 3').replace("false", "true"));
});

test("a wire that is pulled off and put back leaves the file as it was", async ({ studio, page }) => {
  await studio.openGraph(text);
  await input(studio, "Blend", "from").click();
  await expect(studio.button("Save")).toBeDisabled();
  await nudge(studio, "Run");
  await studio.drag(input(studio, "Blend", "from"), await emptySpot(studio));
  await expect(studio.card("Walk")).toHaveClass(/loose/);
  await studio.rename(page.getByLabel("Name of pace"), "rate");
  await studio.save();
  await studio.drag(studio.card("Walk").locator(".source"), input(studio, "Blend", "from"));
  await studio.save();
  expect(studio.read(file)).toBe(text.replaceAll("pace", "rate"));
  expect(Object.keys(studio.json("test.layout.json").canvases.pose.positions)).toEqual(["out/pose/blend/to"]);

  while (await studio.button("Undo").isEnabled()) await studio.button("Undo").click();
  await studio.save();
  expect([studio.read(file), studio.json("test.layout.json")]).toEqual([text, {}]);
});

test("a layout that cannot be read does not stop edits of its graph", async ({ studio, page }) => {
  studio.write("test.layout.json", "<<<<<<< ours");
  await studio.openGraph(text);
  await studio.card("Run").click();
  await page.keyboard.press("Delete");
  await studio.save();
  expect(studio.read(file)).toBe(text.replace('    "to": "Run",\n', ""));
  expect(studio.read("test.layout.json")).toBe("<<<<<<< ours");
});

test("a machine's layout follows its name, and a new state lies where it was asked for", async ({ studio, page }) => {
  const loose = [{ canvas: "machine main, state a", at: [0, 100], node: "Jump" }];
  studio.write("test.layout.json", { loose });
  await studio.openGraph({ pose: { machine: { initial: "a", states: { a: { pose: "Idle" } } } } });
  await nudge(studio, "a");
  await studio.rename(studio.field("Name"), "legs");
  await expect(studio.crumbs()).toHaveText(["test", "legs"]);
  await page.keyboard.press("Control+z");
  await expect(studio.crumbs()).toHaveText(["test", "main"]);
  await page.keyboard.press("Control+Shift+z");

  const { x, y } = await emptySpot(studio);
  await page.mouse.click(x, y, { button: "right" });
  await page.getByRole("menuitem", { name: "Run", exact: true }).click();
  await studio.save();
  const { a, run } = studio.json("test.layout.json").canvases["machine legs"].positions;
  expect(run[1]).toBeLessThan(a[1]);
  await studio.card("a").dblclick();
  await expect(studio.card("Jump")).toBeVisible();
});

test("a group and its input are renamed in its uses, while it stays open", async ({ studio, page }) => {
  const groups = { slow: { inputs: { rate: "float" }, pose: { clip: { name: "Walk", speed: "rate" } } } };
  await studio.openGraph({ groups, pose: { group: { use: "slow", inputs: { rate: 2 } } } });
  await studio.region("Groups").getByRole("button", { name: "slow" }).click();
  await studio.rename(studio.field("Its name"), "gait");
  await expect(studio.crumbs()).toHaveText(["test", "gait"]);
  await studio.rename(page.getByLabel("Name of rate"), "pace");
  await studio.save();
  expect(studio.json(file).pose).toEqual({ group: { use: "gait", inputs: { pace: 2 } } });
});

test("a child graph that is pasted into another folder is still the same file", async ({ studio, page }) => {
  mkdirSync(studio.path("more"));
  studio.write("c.graph.json", { rig: "mannequin.rig.json", pose: "Idle" });
  studio.write("more/b.graph.json", { rig: "../mannequin.rig.json" });
  await studio.openGraph({ pose: { graph: { path: "c.graph.json" } } });
  await studio.card("c").locator("b").click();
  await page.keyboard.press("Control+c");
  await studio.choose("Open a file", "more/b.graph.json");
  await page.keyboard.press("Control+v");
  await studio.save();
  expect(studio.json("more/b.graph.json").pose).toEqual({ graph: { path: "../c.graph.json" } });
});
