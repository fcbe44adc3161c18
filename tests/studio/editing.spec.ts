// Tests editing a graph's nodes, states and names.
import { existsSync } from "node:fs";
import { expect, middleOf, test } from "./studio";

const parameters = { speed: { type: "float", default: 2 }, go: { type: "trigger" } };
const blend = {
  blend_1d: {
    by: "speed",
    points: [
      { at: 1, pose: "Walk" },
      { at: 5, pose: "Run" },
    ],
  },
};
const machine = {
  machine: {
    initial: "idle",
    states: { idle: { pose: "Idle" }, move: { pose: blend } },
    transitions: [
      { from: "idle", to: "move", when: "go && speed > 1" },
      { from: ["move"], to: "idle", when: "speed < 1" },
    ],
  },
};

test("nodes are added, connected, taken off and deleted, and each step is undone", async ({ studio, page }) => {
  await studio.openGraph({ parameters, pose: "Idle" });
  const before = studio.read("test.graph.json");
  const port = (card: string, name: string) => studio.card(card).locator(".port", { hasText: name });
  await studio.choose("Add node", "Blend");
  await studio.field("By").fill("0.25");
  await studio.drag(studio.card("Idle").locator(".source"), port("Blend", "from").locator(".target"));
  await studio.choose(port("Blend", "to").getByRole("button"), "Run");
  await studio.drag(studio.card("Blend").locator(".source"), port("Output", "pose").locator(".target"));
  await expect(studio.card("Run")).toContainText("25%");
  await studio.save();
  expect(studio.json("test.graph.json").pose).toEqual({ blend: { by: 0.25, from: "Idle", to: "Run" } });
  expect(existsSync(studio.path("test.layout.json"))).toBe(false);

  await studio.drag(studio.card("Blend").locator(".source"), port("Blend", "to").locator(".target"));
  await expect(page.getByRole("alert")).toContainText("itself");
  await studio.card("Run").click();
  await page.keyboard.press("Delete");
  await expect(studio.card("Blend")).toHaveClass(/error/);
  await page.keyboard.press("Control+z");
  await expect(studio.card("Run")).toBeVisible();
  await page.keyboard.press("Control+Shift+z");
  await expect(studio.card("Run")).toBeHidden();
  while (await studio.button("Undo").isEnabled()) await studio.button("Undo").click();
  await studio.save();
  expect(studio.read("test.graph.json")).toBe(before);
});

test("a new name is followed wherever the old one was meant", async ({ studio, page }) => {
  const hiding = { values: { speed: "speed * 2" }, clip: { name: "Walk", speed: "speed" } };
  const pose = structuredClone(machine);
  Object.assign(pose.machine.states, { slow: { pose: hiding } });
  await studio.openGraph({ parameters, values: { fast: "speed > 3 && event_name() != 'speed'" }, pose });
  await studio.rename(page.getByLabel("Name of speed"), "fast");
  await expect(page.getByRole("alert")).toContainText("'fast' is taken");
  await studio.rename(page.getByLabel("Name of speed"), "pace");
  await studio.card("idle").click();
  await studio.rename(studio.field("Its name"), "stand");
  await studio.save();

  const graph = studio.json("test.graph.json");
  expect(graph.values.fast).toBe("pace > 3 && event_name() != 'speed'");
  expect(graph.pose.machine).toMatchObject({
    initial: "stand",
    states: {
      stand: {},
      move: { pose: { blend_1d: { by: "pace" } } },
      slow: { pose: { ...hiding, values: { speed: "pace * 2" } } },
    },
    transitions: [
      { from: "stand", when: "go && pace > 1" },
      { to: "stand", when: "pace < 1" },
    ],
  });
});

test("a state is copied, moved and deleted with its transitions", async ({ studio, page }) => {
  await studio.openGraph({ parameters, pose: machine });
  const before = studio.read("test.graph.json");
  const { x, y } = await middleOf(studio.card("move"));
  await studio.drag(studio.card("move"), { x: x + 120, y: y + 40 });
  await studio.save();
  expect(studio.read("test.graph.json")).toBe(before);
  expect(studio.json("test.layout.json").canvases["machine main"].positions).toHaveProperty("move");

  await studio.card("move").click();
  await page.keyboard.press("Control+c");
  await page.keyboard.press("Control+v");
  await studio.card("idle").click();
  await page.keyboard.press("Delete");
  await studio.save();
  expect(studio.json("test.graph.json").pose.machine).toEqual({
    initial: "move",
    states: { move: { pose: blend }, move_2: { pose: blend } },
    transitions: [],
  });
});

test("an expression is completed, and its error shows on its node as it is typed", async ({ studio, page }) => {
  await studio.openGraph({ parameters, pose: blend });
  await studio.card("Blend 1D").click();
  await studio.field("By").fill("sped");
  await expect(studio.card("Blend 1D").locator(".badge.error")).toContainText("'sped'");
  await studio.field("By").fill("cla");
  await page.keyboard.press("Enter");
  await page.keyboard.type("spe");
  await page.getByRole("option", { name: "speed float" }).click();
  await page.keyboard.type(", 3, 4)");
  await expect(studio.field("By")).toHaveValue("clamp(speed, 3, 4)");
  await expect(studio.card("Run")).toContainText("50%");
  await expect(page.locator(".badge.error")).toHaveCount(0);
});

test("a blend space's point is dragged, in the child graph that has it", async ({ studio, page }) => {
  studio.copyDemo();
  await studio.open();
  for (const card of ["main", "ground", "move"]) await studio.card(card).dblclick();
  await expect(studio.crumbs()).toHaveText(["mannequin", "main", "ground", "locomotion", "main", "move"]);
  const space = page.getByRole("group", { name: "Blend space" });
  await expect(space.locator("polygon")).toHaveCount(4);
  const [walk, run] = [await middleOf(space.getByLabel("Point 1")), await middleOf(space.getByLabel("Point 2"))];
  await studio.drag(space.getByLabel("Point 2"), {
    x: run.x,
    y: walk.y + ((run.y - walk.y) * (3 - 1.4)) / (4.5 - 1.4),
  });
  await studio.save();
  expect(studio.read("locomotion.graph.json")).toContain('{ "at": [0, 3],  "pose": "Run" }');
});

test("a part that is extracted plays as it did", async ({ studio }) => {
  const pose = structuredClone(machine);
  pose.machine.states.move.pose.blend_1d.by = "speed + extra";
  await studio.openGraph({ parameters, values: { extra: "speed / 2" }, pose });
  const script = { tick_rate: 30, ticks: 20, joints: ["foot_l"], commands: [{ tick: 3, set: { go: true } }] };
  const before = studio.simulate("test.graph.json", script);
  await studio.card("move").click();
  await studio.button("Extract to child graph").click();
  await studio.save();
  expect(studio.json("test.graph.json").pose.machine.states.move.pose).toEqual({ graph: { path: "move.graph.json" } });
  expect(studio.json("move.graph.json").parameters).toEqual({ speed: parameters.speed, extra: { type: "float" } });
  expect(studio.simulate("test.graph.json", script)).toEqual(before);
});

test("a part that would play otherwise is not extracted, and the page says why", async ({ studio, page }) => {
  const obstacles = {
    "slot 'hand'": { slot: { name: "hand" } },
    "variation 'other'": { id: "swapped", clip: { name: "Idle" } },
    "sync group 'gait'": { sync_group: "gait", clip: { name: "Walk" } },
    "reads 'near'": { clip: { name: "Jump", speed: "near" } },
    "value 'wants'": { clip: { name: "Roll", reverse: "wants" } },
  };
  const layers = Object.values(obstacles).map((pose) => ({ pose }));
  await studio.openGraph({
    parameters,
    values: { wants: "go" },
    sync_groups: { gait: {} },
    variations: { other: { nodes: { swapped: { clip: { name: "Run" } } } } },
    pose: { values: { near: "speed" }, layers: { base: { sync_group: "gait", clip: { name: "Run" } }, layers } },
  });
  for (const [i, reason] of Object.keys(obstacles).entries()) {
    await studio.card(["hand", "Idle", "Walk", "Jump", "Roll"][i]).locator("b").click();
    await studio.button("Extract to child graph").click();
    await expect(page.getByRole("alert")).toContainText(reason);
    await studio.button("Dismiss").click();
  }
  await expect(studio.button("Save")).toBeDisabled();
});

test("a child's parameters are added, but not those that are fed already", async ({ studio }) => {
  studio.write("c.graph.json", { rig: "mannequin.rig.json", parameters, pose: "Idle" });
  await studio.openGraph({
    values: { speed: "1 + 1 + 1 + 1 + 1 + 1 + 1 + 1" },
    pose: { graph: { path: "c.graph.json", fallback: "Walk" } },
  });
  await studio.choose("Open a file", "test.graph.json");
  await studio.card("c").locator("b").click();
  await studio.button("Add the child's parameters").click();
  await studio.save();
  expect(studio.json("test.graph.json").parameters).toEqual({ go: parameters.go });
});

test("a layer is added over the graph, and a variation overrides a node", async ({ studio, page }) => {
  await studio.openGraph({ parameters, pose: blend });
  await studio.button("Add a variation").click();
  await studio.rename(studio.field("Its name"), "fast");
  await studio.card("Blend 1D").locator("b").click();
  await studio.button("Override").click();
  await page.getByRole("group", { name: "In fast" }).getByLabel("By").fill("4");
  await expect(studio.card("Run")).toContainText("75%");
  await studio.button("Default").click();
  await expect(studio.card("Run")).toContainText("25%");

  await studio.button("Add a layer").click();
  await studio.field("Weight").fill("0.5");
  await studio.save();
  expect(studio.json("test.graph.json")).toMatchObject({
    variations: { fast: { nodes: { blend_1d: { blend_1d: { by: 4 } } } } },
    pose: { layers: { base: { id: "blend_1d", ...blend }, layers: [{ name: "layer", weight: 0.5 }] } },
  });
  await expect(page.locator(".error")).toHaveCount(0);
});

test("the preview steps, and goes back to what it was", async ({ studio, page }) => {
  await studio.openGraph({ parameters, pose: machine });
  const step = async (count: number) => {
    for (let i = 0; i < count; ++i) await studio.button("On one tick").click();
  };
  await step(3);
  await studio.button("Fire go").click();
  await expect(studio.activeState()).toHaveText("move");
  await step(3);
  await expect(page.getByLabel("Time")).toHaveText("0.20 s");
  await page.getByLabel("Scrub").fill("2");
  await expect(studio.activeState()).toHaveText("idle");
  await page.getByLabel("Scrub").fill("3");
  await expect(studio.activeState()).toHaveText("move");

  for (const overlay of ["Skeleton", "Hitboxes", "Sockets", "Mesh"]) {
    await studio.button(overlay).click();
    const view = (await studio.region("Preview").locator("canvas").boundingBox())!;
    const clip = { ...view, y: view.y + 30, height: view.height - 30 };
    const on = await page.screenshot({ clip });
    await studio.button(overlay).click();
    await expect.poll(async () => (await page.screenshot({ clip })).equals(on), overlay).toBe(false);
  }
});
