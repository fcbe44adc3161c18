// Tests making a working character in the studio, from the start.
import { expect, middleOf, test } from "./studio";

test("a bare model becomes a character that idles, runs and attacks", async ({ studio, page }) => {
  studio.copyDemo("mannequin.glb");
  await studio.start();
  await page.goto(studio.link);
  await studio.button("New graph for mannequin.glb").click();
  await studio.button("Pause").click();

  for (const [type, name] of [
    ["float", "speed"],
    ["trigger", "attack"],
  ]) {
    await studio.choose("Add a parameter", type);
    await studio.rename(studio.field("Its name"), name);
  }
  for (const clip of ["Idle", "Run", "SwordSwing"]) await studio.choose("Add state", clip);
  await studio.rename(studio.field("Its name"), "attack");
  await studio.field("Loop").uncheck();

  const any = page.locator(".terminal", { hasText: "Any" });
  for (const [from, to, when] of [
    [studio.card("idle"), "run", "speed > 0.5"],
    [studio.card("run"), "idle", "speed <= 0.5"],
    [any, "attack", "attack"],
    [studio.card("attack"), "idle", "finished"],
  ] as const) {
    await studio.drag(from.locator(".source"), studio.card(to));
    await studio.field("When").fill(when);
  }

  // The swing takes 39 frames, and strikes from the 12th to the 18th.
  await studio.tab("Clips");
  await page.getByRole("button", { name: "SwordSwing" }).click();
  await studio.choose("Add track", "Cue track");
  await studio.field("Cue").fill("hit");
  const [lane, mark] = [(await page.getByLabel("Ruler").boundingBox())!, page.locator(".mark")];
  const { y } = await middleOf(mark);
  await studio.drag(mark, { x: lane.x + (lane.width * 12.3) / 39, y });
  await studio.drag(mark.locator(".end"), { x: (await middleOf(mark.locator(".end"))).x + (lane.width * 5.8) / 39, y });
  await studio.save();
  await expect(studio.region("Problems")).toBeHidden();

  const commands = [
    { tick: 5, set: { speed: 3 } },
    { tick: 20, set: { attack: true } },
    { tick: 30, set: { speed: 0 } },
  ];
  const trace = studio.simulate("mannequin.graph.json", { tick_rate: 30, ticks: 70, commands });
  const changes = trace.filter((line, i) => line.states.main !== trace[i - 1]?.states.main);
  expect(changes.map(({ tick, states }) => [tick, states.main])).toEqual([
    [0, "idle"],
    [5, "run"],
    [20, "attack"],
    [20 + 39, "idle"],
  ]);
  const events = trace.flatMap(({ tick, events }) => events.map(({ name, phase }) => [tick, name, phase]));
  expect(events).toEqual([
    [20 + 12, "hit", "begin"],
    [20 + 18, "hit", "end"],
  ]);
});
