// Tests editing a rig's clips and masks.
import { expect, middleOf, test, type Studio } from "./studio";

// The demo's Walk clip lasts one second, and has 30 frames.
async function openWalk(studio: Studio, tracks: object[], rig = {}) {
  studio.copyDemo("mannequin.glb");
  studio.write("test.rig.json", { model: "mannequin.glb", ...rig, clips: { Walk: { tracks } } });
  studio.write("test.graph.json", { rig: "test.rig.json", pose: "Walk" });
  await studio.open();
  await studio.tab("Clips");
  await studio.region("Clips").getByText("Walk", { exact: true }).click();
  const { width } = (await studio.page.getByLabel("Ruler").boundingBox())!;
  const shift = async (selector: string, seconds: number) => {
    const { x, y } = await middleOf(studio.page.locator(selector));
    await studio.drag(studio.page.locator(selector), { x: x + seconds * width, y });
  };
  const saved = async () => {
    await studio.save();
    return studio.json("test.rig.json").clips.Walk.tracks;
  };
  return { shift, saved };
}

test("events snap to frames unless Ctrl is held, and a window goes round the loop", async ({ studio, page }) => {
  const events = [
    { time: 0.1, cue: "a" },
    { frame: 15, end_frame: 24, id: "b" },
  ];
  const { shift, saved } = await openWalk(studio, [{ events }], { frame_rate: 30 });
  await shift(".mark.cue", 0.11);
  await shift(".mark.id", 0.3);
  expect((await saved())[0].events).toEqual([
    { time: 0.2, cue: "a" },
    { frame: 24, end_frame: 3, id: "b" },
  ]);
  await page.keyboard.down("Control");
  await shift(".mark.cue", 0.115);
  await page.keyboard.up("Control");
  expect((await saved())[0].events[0].time).toBeCloseTo(0.315, 2);
});

test("a window's end that is dragged past its start and back stays on its line", async ({ studio, page }) => {
  await openWalk(studio, [{ events: [{ time: 0.3, end: 0.5, cue: "a" }] }], { frame_rate: 30 });
  const before = studio.read("test.rig.json");
  const { width } = (await page.getByLabel("Ruler").boundingBox())!;
  const { x, y } = await middleOf(page.locator(".mark .end"));
  await page.mouse.move(x, y);
  await page.mouse.down();
  for (const seconds of [-0.3, 0.1]) await page.mouse.move(x + seconds * width, y);
  await page.mouse.up();
  await studio.save();
  expect(studio.read("test.rig.json")).toBe(before.replace("0.5", "0.6"));
});

test("there are tracks of each kind, of which one is for sync", async ({ studio, page }) => {
  const { saved } = await openWalk(studio, [{ name: "old", sync: true, events: [{ time: 0.5, id: "x" }] }]);
  for (const kind of ["Cue", "Native", "ID", "Foot"]) await studio.choose("Add track", `${kind} track`);
  const feet = page.getByRole("group", { name: "Track feet" });
  await feet.locator(".lane").dblclick();
  await feet.getByRole("button", { name: "Sync" }).click();
  await page.getByRole("group", { name: "Track ids" }).getByRole("button", { name: "Off" }).click();
  expect(await saved()).toEqual([
    { name: "old", events: [{ time: 0.5, id: "x" }] },
    { name: "cues", events: [{ time: 0, cue: "event" }] },
    { name: "natives", events: [{ time: 0, native: "AE_FOOTSTEP", payload: { Foot: "left" } }] },
    { name: "ids", disabled: true, events: [{ time: 0, id: "event" }] },
    {
      name: "feet",
      sync: true,
      events: [
        { time: 0, foot: "left_down" },
        { time: 0.5, foot: "right_down" },
      ],
    },
  ]);
  await expect(studio.region("Problems")).toBeHidden();
  await feet.locator(".mark").last().click();
  await studio.field("Time").fill("0.01");
  await expect(page.locator(".timeline")).toContainText("nearly coincide");
});

test("a payload has the fields that its cue declares", async ({ studio, page }) => {
  const cues = { spark: { side: { type: "string", one_of: ["left", "right"] }, at: "vector" } };
  const { saved } = await openWalk(studio, [{ events: [{ time: 0.5, cue: "spark" }] }], { cues });
  await page.locator(".mark.error").click();
  await studio.field("side").selectOption("right");
  await studio.field("at").fill("[0, 1, 2]");
  await expect(studio.region("Problems")).toBeHidden();
  expect((await saved())[0].events[0].payload).toEqual({ side: "right", at: [0, 1, 2] });
});

test("a mask is made on the joint tree", async ({ studio, page }) => {
  await openWalk(studio, []);
  await studio.tab("Masks");
  await studio.button("Add a mask").click();
  await studio.rename(page.getByLabel("Mask's name"), "arms");
  await page.getByLabel("chest", { exact: true }).check();
  await expect(page.getByLabel("hand_l", { exact: true })).toBeChecked();
  await page.getByLabel("Weight of neck").fill("0.25");
  await page.getByLabel("head", { exact: true }).uncheck();
  await studio.save();
  expect(studio.json("test.rig.json").masks).toEqual({ arms: { chest: 1, neck: 0.25, head: 0 } });
});
