// Tests watching a character on a running server.
import type { Route } from "@playwright/test";
import { join } from "node:path";
import { build, program, python } from "./paths";
import { expect, test, type Studio } from "./studio";

// The source of a game server that carries out each line of its input.
const game = `
import posecast, sys
world = posecast.RemoteWorld(sys.argv[1], "arena")
world.create(stepped=True, tick_rate=50)
world.spawn("locomotion")
hero = world.spawn("mannequin")
world.step()
print("ready", flush=True)
for line in sys.stdin:
    exec(line)
`;

async function serveDemo(studio: Studio) {
  studio.copyDemo();
  const server = await studio.run(program, ["serve", studio.folder, "--port", "0"], /127\.0\.0\.1:\d+/);
  const { child } = await studio.run(python, ["-c", game, server.found], /ready/, {
    PYTHONPATH: join(build, "python"),
  });
  return { server, play: (code: string) => child.stdin.write(`${code}\n`) };
}

test("a server's character is followed through a transition", async ({ studio, page }) => {
  const { server, play } = await serveDemo(studio);
  await studio.open("--server", server.found);
  await studio.choose("Open a file", "pistol.graph.json");
  await studio.tab("Live");
  await studio.button("Connect").click();
  await page.getByRole("button", { name: "#2" }).click();
  // The pistol has a machine called "main" too.
  await expect(studio.crumbs()).toHaveText(["mannequin"]);
  await studio.card("main").dblclick();
  await expect(studio.crumbs()).toHaveText(["mannequin", "main"]);
  await expect(studio.activeState()).toHaveText("ground");
  await expect(page.locator(".way", { hasText: "ground → swing" }).locator(".fails")).toHaveText("swing");

  // The fade takes 0.12 s, which is six ticks. The transition is early, so three of those ticks have passed.
  play("hero.set_float('pitch', 12); hero.set_trigger('swing'); [world.step() for _ in range(3)]");
  await expect(studio.activeState()).toHaveText("swing");
  await expect(studio.card("ground")).toContainText("50%");
  await expect(studio.card("swing")).toContainText("50%");
  await expect(page.locator("button.arrow.running")).toHaveText("swing");
  await expect(page.getByLabel("Value of pitch")).toHaveText("12");
  await expect(studio.region("Events")).toContainText("hands_busy begin");

  play("hero.set_trigger('roll'); [world.step() for _ in range(4)]");
  const cancel = page.locator(".way", { hasText: "swing → roll" });
  await expect(cancel.locator(".holds")).toHaveText("roll");
  await expect(cancel.locator(".fails")).toHaveText("event('can_cancel')");
  await expect(studio.card("ground")).not.toContainText("%");

  play("hero.despawn(); world.step()");
  await expect(studio.region("Server")).toContainText(/character 2/);
});

test("a server that hangs does not hold up the preview, and one that ends is reported", async ({ studio, page }) => {
  const { server } = await serveDemo(studio);
  await studio.open();
  await studio.tab("Live");
  await page.getByLabel("Address").fill(server.found);
  await studio.button("Connect").click();
  await page.getByRole("button", { name: "#2" }).click();
  await expect(page.getByLabel("Value of pitch")).toHaveText("0");

  const held = await new Promise<Route>((resolve) => void page.route("**/live/frame", resolve, { times: 1 }));
  await Promise.all([page.waitForResponse("**/api/frame"), studio.tab("Graph")]);
  server.child.kill("SIGKILL");
  await held.continue();
  await studio.tab("Live");
  await expect(studio.region("Server")).toContainText("unavailable");
  await expect(page.getByLabel("Address")).toHaveValue(server.found);
});
