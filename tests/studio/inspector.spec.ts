// Tests the inspector's forms.
import { rmSync } from "node:fs";
import { expect, test } from "./studio";

test("a field that is left out shows its default", async ({ studio }) => {
  await studio.openGraph({ pose: { transform: { pose: "Idle", joint: "head", scale: 2 } } });
  await expect(studio.field("Space").locator(":checked")).toHaveText("local (default)");
  await expect(studio.field("Weight")).toHaveAttribute("placeholder", "1");
});

test("a default may be words, a list, or depend on another field", async ({ studio }) => {
  const lookAt = { pose: { clip: { name: "Idle", time: 0 } }, target: "vec(0, 1, 1)", chain: ["head"] };
  await studio.openGraph({ pose: { look_at: lookAt } });
  await expect(studio.field("Max pitch")).toHaveAttribute("placeholder", "60");
  await expect(studio.field("Forward")).toHaveAttribute("placeholder", "[0, 0, 1]");
  await studio.card("Idle").click();
  await expect(studio.field("Loop")).not.toBeChecked();
  await studio.field("Time").fill("");
  await expect(studio.field("Loop")).toBeChecked();
  await studio.tab("Clips");
  await expect(studio.field("Ground speed")).toHaveAttribute("placeholder", "that of its root motion");
});

test("a parameter's default is typed as its type has it, and lies within its slider", async ({ studio, page }) => {
  await studio.openGraph({ pose: "Idle" });
  for (const [type, typed] of Object.entries({ id: "1", vector: "1, 2, 3", float: "4.5", target: "[0, 1, 0]" })) {
    await studio.choose("Add a parameter", type);
    await studio.field("Default").fill(typed);
    await expect(page.getByLabel(`Value of ${type}`)).toHaveValue(typed.replace(/[[\]]/g, ""));
  }
  await expect(page.getByLabel("Slide float")).toHaveValue("4.5");
  await studio.choose("Add a parameter", "bool");
  await studio.field("Default").check();
  await expect(page.getByLabel("Value of bool")).toBeChecked();
});

test("an override starts from what it inherits, and can be removed after its node", async ({ studio, page }) => {
  await studio.openGraph({
    pose: { id: "gait", clip: { name: "Walk", loop: false } },
    variations: { fast: { nodes: { gait: { clip: { speed: 2 } } } }, endless: { parent: "fast" } },
  });
  await studio.button("endless").click();
  await studio.card("Walk").locator("b").click();
  await studio.button("Override").click();
  const override = page.getByRole("group", { name: "In endless" });
  await expect(override.getByLabel("Speed", { exact: true })).toHaveAttribute("placeholder", "2");
  await expect(override.getByLabel("Loop")).not.toBeChecked();
  await override.getByLabel("Loop").check();
  await studio.choose(studio.button("Add node"), "Run");
  await studio.card("Walk").locator("b").click();
  await studio.button("Delete").click();

  await studio.region("Variations").getByRole("button", { name: "fast" }).click();
  await studio.button("Revert gait").click();
  await studio.save();
  expect(studio.json("test.graph.json").variations).toEqual({
    fast: {},
    endless: { parent: "fast", nodes: { gait: { clip: { loop: true } } } },
  });
});

test("a variation that is undone is no longer the one that is edited", async ({ studio }) => {
  await studio.openGraph({ pose: "Walk" });
  await studio.button("Add a variation").click();
  await studio.button("Undo").click();
  await expect(studio.field("Loop")).toBeVisible();
  await expect(studio.button("Override")).toBeHidden();
});

test("the preview plays on when a filled slot is renamed, or its graph is removed", async ({ studio, page }) => {
  studio.write("c.graph.json", { rig: "mannequin.rig.json", pose: "Run" });
  await studio.openGraph({ pose: { slot: { name: "hand", fallback: "Idle" } } });
  await page.getByLabel("Attach to hand").selectOption("c.graph.json");
  await expect(studio.card("Idle")).not.toHaveClass(/running/);
  await studio.card("hand").locator("b").dblclick();
  await expect(studio.card("Run")).toHaveClass(/running/);
  await studio.crumbs().first().click();

  await studio.field("Name").fill("arm");
  await expect(studio.card("Idle")).toHaveClass(/running/);
  await expect(page.getByRole("alert")).toBeHidden();
  await page.getByLabel("Attach to arm").selectOption("c.graph.json");
  await expect(studio.card("Idle")).not.toHaveClass(/running/);
  rmSync(studio.path("c.graph.json"));
  await expect(page.getByLabel("Attach to arm")).toHaveValue("");
  await expect(studio.region("Problems")).toBeHidden();
});

test("a blend's only point is drawn however far out it is", async ({ studio, page }) => {
  await studio.openGraph({ pose: { blend_1d: { by: 0, points: [{ at: 1e17, pose: "Idle" }] } } });
  await expect(page.getByLabel("Point 1")).toBeVisible();
});
