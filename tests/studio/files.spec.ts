// Tests how the studio reads and saves files, and which requests it refuses.
import { chmodSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test, type Studio } from "./studio";

const graph = "mannequin.graph.json";

async function editFade(studio: Studio, seconds: string) {
  await studio.region("Layers").getByRole("button", { name: "base" }).click();
  await studio.page.locator("button.arrow").getByText("jump", { exact: true }).click();
  await studio.field("Duration").fill(seconds);
}
const withFade = (text: string, seconds: string) =>
  text.replace('"jump",  "duration": 0.12', `"jump",  "duration": ${seconds}`);

for (const [name, encode] of Object.entries({
  "UTF-8": (text: string) => Buffer.from(text),
  "UTF-16 with CRLF": (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
  "a code page": (text: string) => Buffer.from(`// Caf\xe9\n${text}`, "latin1"),
})) {
  test(`one edited value is all that changes in a file in ${name}`, async ({ studio }) => {
    studio.copyDemo();
    const text = studio.read(graph);
    studio.write(graph, encode(text));
    const names = readdirSync(studio.folder);
    await studio.open();
    await editFade(studio, "0.3");
    await studio.save();
    expect(readFileSync(studio.path(graph)).toString("latin1")).toBe(encode(withFade(text, "0.3")).toString("latin1"));
    expect(readdirSync(studio.folder)).toEqual(names);
  });
}

test("a change on disk is taken in, and never overwritten unasked", async ({ studio, page }) => {
  studio.copyDemo();
  const text = studio.read(graph);
  await studio.open();
  const theirs = text.replace('"pitch": ', '"yaw": { "type": "float" }, "pitch": ');
  studio.write(graph, theirs);
  await expect(page.getByLabel("Value of yaw")).toBeVisible();

  await editFade(studio, "0.3");
  studio.write(graph, text);
  await page.keyboard.press("Control+s");
  await expect(page.getByRole("alert")).toContainText("changed on disk");
  expect(studio.read(graph)).toBe(text);
  await studio.button("Keep mine").click();
  await studio.save();
  expect(studio.read(graph)).toBe(withFade(theirs, "0.3"));

  await editFade(studio, "0.4");
  studio.write(graph, text);
  await studio.button("Take the disk's").click();
  await expect(studio.field("Duration")).toHaveValue("0.12");
  await expect(studio.button("Save")).toBeDisabled();
});

test("a file that is removed on disk is said to be, and opens again when it is back", async ({ studio, page }) => {
  await studio.openGraph({ pose: "Idle" });
  rmSync(studio.path("test.graph.json"));
  await expect(page.getByText("test.graph.json is no longer here")).toBeVisible();
  studio.write("test.graph.json", { rig: "mannequin.rig.json", pose: "Run" });
  await expect(studio.card("Run")).toHaveClass(/running/);
});

test("names are shown as text", async ({ studio, page }) => {
  const markup = `<img src="/x" onerror="throw 1">`;
  const states = { [markup]: { pose: "Idle", on_enter: [markup] }, ["__proto__"]: { pose: "Walk" } };
  await studio.openGraph({ pose: { machine: { name: "constructor", initial: markup, states } } });
  await expect(studio.activeState()).toHaveText(markup);
  await expect(studio.card("__proto__")).toBeVisible();
  await expect(studio.region("Events")).toContainText(markup);
  await expect(page.locator("img")).toHaveCount(0);
});

// Makes a call as the page would, except that the given headers replace the usual ones.
function call(studio: Studio, name: string, body: object, headers = {}) {
  const { port, hash } = new URL(studio.link);
  const options = { host: "127.0.0.1", port, method: "POST", path: `/api/${name}`, agent: false };
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    request(
      { ...options, headers: { Authorization: `Bearer ${hash.slice("#token=".length)}`, ...headers } },
      (response) => {
        response.toArray().then((parts) => resolve({ status: response.statusCode, text: parts.join("") }), reject);
      },
    )
      .on("error", reject)
      .end(JSON.stringify({ page: "test", ...body }));
  });
}

const newFile = (path: string) => ({ path, bytes: btoa("{}"), hash: "" });

test("only the studio's own page is answered", async ({ studio, page }) => {
  await studio.start();
  const { origin, port } = new URL(studio.link);
  expect((await call(studio, "list", {}, { Origin: origin })).status).toBe(200);
  for (const headers of [
    { Authorization: "" },
    { Authorization: `Bearer ${"A".repeat(32)}` },
    { Host: `example.test:${port}` },
    { Origin: "http://127.0.0.1:1" },
    { Origin: "null" },
  ]) {
    expect(
      (await call(studio, "save", { files: [newFile("a.graph.json")] }, headers)).status,
      JSON.stringify(headers),
    ).toBe(403);
  }
  expect(readdirSync(studio.folder)).toEqual([]);
  await page.goto(origin);
  await expect(page.getByRole("alert")).toContainText("open the link");

  const first = studio.link;
  await studio.start();
  expect(new URL(studio.link).hash).not.toBe(new URL(first).hash);
});

test("nothing outside the folder is read or written", async ({ studio }) => {
  studio.copyDemo("mannequin.glb");
  const secret = join(studio.outside, "secret.rig.json");
  writeFileSync(secret, '{ "hidden_word": 1 }');
  symlinkSync(secret, studio.path("link.rig.json"));
  symlinkSync(studio.outside, studio.path("up"));
  await studio.start();
  expect((await call(studio, "list", {})).text).not.toContain("rig.json");

  const checked = async (file: string, draft: object) => {
    const drafts = { [file]: btoa(JSON.stringify(draft)) };
    return (await call(studio, "check", { file, drafts, previews: false, attached: {} })).text;
  };
  for (const path of ["../secret.rig.json", secret, "link.rig.json", "up/secret.rig.json"]) {
    expect((await call(studio, "read", { paths: [path] })).status, path).toBe(403);
    expect((await call(studio, "save", { files: [newFile(path)] })).status, path).toBe(403);
    expect(await checked("a.graph.json", { rig: path, pose: "Idle" })).toContain("outside the folder");
    expect(await checked("a.graph.json", { rig: "mannequin.glb", pose: { graph: { path } } })).toContain(
      "outside the folder",
    );
    expect(await checked("a.rig.json", { model: path })).toContain("outside the folder");
  }
  expect(await checked("a.rig.json", { model: "mannequin.glb", animations: ["../*.glb"] })).toContain(
    "outside the folder",
  );
  // If the studio read the buffer, the error would say that the buffer is cut short.
  const buffers = [{ uri: "link.rig.json", byteLength: 1000 }];
  studio.write("linked.gltf", JSON.stringify({ asset: { version: "2.0" }, buffers }));
  for (const rig of [{ model: "linked.gltf" }, { model: "mannequin.glb", animations: ["linked.gltf"] }]) {
    expect(await checked("a.rig.json", rig)).toContain("outside the folder");
  }
  expect((await call(studio, "save", { files: [newFile("up/new.rig.json")] })).status).toBe(403);
  expect((await call(studio, "save", { files: [newFile("run.sh")] })).status).toBe(400);
  expect(readdirSync(studio.outside)).toEqual(["project", "secret.rig.json"]);
});

test("a save is all or nothing, and keeps a file's link and permissions", async ({ studio }) => {
  studio.write("real.graph.json", "[]");
  symlinkSync("real.graph.json", studio.path("link.graph.json"));
  await studio.start();
  const { hash } = JSON.parse((await call(studio, "read", { paths: ["link.graph.json"] })).text).files[0];
  const files = [newFile("new.graph.json"), { ...newFile("link.graph.json"), hash }];

  chmodSync(studio.path("real.graph.json"), 0o444);
  expect((await call(studio, "save", { files })).text).toBe("'link.graph.json' is read-only");
  expect(readdirSync(studio.folder)).toEqual(["link.graph.json", "real.graph.json"]);

  chmodSync(studio.path("real.graph.json"), 0o640);
  expect((await call(studio, "save", { files })).status).toBe(200);
  expect([studio.read("new.graph.json"), studio.read("real.graph.json")]).toEqual(["{}", "{}"]);
  expect(lstatSync(studio.path("link.graph.json")).isSymbolicLink()).toBe(true);
  expect(statSync(studio.path("real.graph.json")).mode & 0o777).toBe(0o640);
});
