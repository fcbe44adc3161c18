// What the preview draws of a character.
import { expect, test } from "./studio";

test("the preview has the body of the chosen variation, and shows its morph targets", async ({ studio, page }) => {
  for (const file of ["dwarf.glb", "dwarf.rig.json"]) studio.copyDemo(file);
  const face = (blink: number) => ({ rig: "dwarf.rig.json", nodes: { face: { morphs: { set: { blink } } } } });
  await studio.openGraph({
    variations: { awake: face(0), asleep: face(1) },
    pose: { id: "face", morphs: { pose: { rest: {} } } },
  });
  const pictures: string[] = [];
  const picture = async () => (await page.locator("canvas").screenshot()).toString("base64");
  for (const variation of ["awake", "asleep"]) {
    pictures.push(await picture());
    const reply = page.waitForResponse(
      (response) => response.url().endsWith("/frame") && response.request().postDataJSON().variation === variation,
    );
    await studio.region("Variations").getByRole("button", { name: variation }).click();
    const { morphWeights } = await (await reply).json();
    expect(Buffer.from(morphWeights, "base64").readFloatLE()).toBe(variation === "asleep" ? 1 : 0);
    await expect.poll(async () => pictures.includes(await picture())).toBe(false);
  }
});
