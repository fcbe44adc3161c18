// Tests how the canvases are laid out and drawn.
import { expect, middleOf, test } from "./studio";

test("every label lies on its arrow, however the states are arranged", async ({ studio, page }) => {
  studio.copyDemo();
  await studio.open();
  await studio.card("main").dblclick();
  const strayLabels = () =>
    page.evaluate(() => {
      const paths = [...document.querySelectorAll<SVGPathElement>("g.arrow .react-flow__edge-path")];
      const isOnPath = (label: HTMLElement) => {
        const { x, y, width, height } = label.getBoundingClientRect();
        const middle = new DOMPoint(x + width / 2, y + height / 2);
        return paths.some((path) => path.isPointInStroke(middle.matrixTransform(path.getScreenCTM()!.inverse())));
      };
      const labels = [...document.querySelectorAll<HTMLElement>("button.arrow")];
      return labels.filter((label) => !isOnPath(label)).map((label) => label.title);
    });
  const { x, y } = await middleOf(studio.card("swing"));
  await expect.poll(strayLabels).toEqual([]);
  await expect(page.locator("button.arrow", { hasText: /^swing &&/ }).first()).toBeInViewport({ ratio: 0.99 });
  await studio.drag(studio.card("swing"), { x: x + 60, y: y + 30 });
  await expect(studio.button("Tidy")).toBeEnabled();
  await expect.poll(strayLabels).toEqual([]);
});

test("transitions are drawn from Entry, to Exit, and from a state to itself", async ({ studio, page }) => {
  const states = { a: { pose: "Idle" }, b: { pose: "Run" } };
  await studio.openGraph({ pose: { machine: { initial: "a", states, transitions: [{ from: "a", to: "b" }] } } });
  for (const [from, to, title] of [
    [studio.card("b"), studio.card("b"), "b → b"],
    [studio.card("b"), page.locator(".is-exit"), "b → exit"],
    [page.locator(".is-entry"), studio.card("b"), "Entry → b"],
  ] as const) {
    await studio.drag(from.locator(".source"), to);
    await expect(studio.region("Inspector").getByRole("heading")).toHaveText(title);
  }
  await studio.save();
  expect(studio.json("test.graph.json").pose.machine).toMatchObject({
    entry: [{ to: "b" }],
    transitions: [{}, { from: "b", to: "b" }, { from: "b", to: "exit" }],
  });
});

test("a chain of a hundred states fits the view", async ({ studio }) => {
  const names = Array.from({ length: 100 }, (_, i) => `s${i}`);
  const states = Object.fromEntries(names.map((name) => [name, { pose: "Idle" }]));
  const transitions = names.slice(1).map((to, i) => ({ from: names[i], to, when: "finished" }));
  await studio.openGraph({ pose: { machine: { initial: "s0", states, transitions } } });
  for (const name of ["s0", "s99"]) await expect(studio.card(name)).toBeInViewport();
});

test("the preview is sized by its edges, and the canvas fits what is left", async ({ studio, page }) => {
  await studio.openGraph({ pose: "Idle" });
  const size = () => studio.region("Preview").boundingBox();
  const before = await size();
  await studio.drag(page.getByLabel("Preview's width"), { x: 700, y: 300 });
  await studio.drag(page.getByLabel("Preview's height"), { x: 900, y: 640 });
  await expect.poll(size).toEqual({ x: 700, y: 40, width: 700, height: 600 });
  await expect(studio.card("Output")).toBeInViewport({ ratio: 0.99 });
  await page.getByLabel("Preview's width").dblclick();
  await expect.poll(size).toEqual(before);
});
