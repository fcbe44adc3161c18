// node play_duel.js URL [PICTURE_FOLDER]: plays the duel with real keys and clicks until it wins a round with both
// weapons, and prints what it saw. With a folder, it plays in a larger window, and saves pictures there.
import { setTimeout as sleep } from "node:timers/promises";
import { openTab } from "./chromium.js";

const [url, pictures] = process.argv.slice(2);
const size = pictures ? { width: 960, height: 540 } : { width: 320, height: 200 };
const page = await openTab(size);
await page.goto(url);

// The page's modules are loaded once, so importing them again gives the game's own objects.
const game = await page.evaluateHandle(async () => {
  const { player, fighters, round, game } = await import("/page.js");
  const { camera, renderer, scene } = await import("/stage.js");
  // A machine without a graphics card draws a few pictures a second, which would add more lag than the network does.
  const { render } = renderer;
  renderer.render = (...objects) => objects.forEach((object) => object.updateMatrixWorld());
  const draw = () => render.call(renderer, scene, camera);
  const seen = { hits: [], steps: {}, audibleSteps: 0 };
  game.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "hit") seen.hits.push(message);
  });

  // The page's own handler of a step has just run, so a new sound is that step's.
  let sounds = 0;
  let soundsBefore = 0;
  const { prototype } = window.AudioBufferSourceNode;
  const { start } = prototype;
  prototype.start = function (...times) {
    ++sounds;
    start.apply(this, times);
  };
  player.on("event", () => (soundsBefore = sounds));
  player.onCue("step", ({ character }) => {
    seen.steps[character] = (seen.steps[character] ?? 0) + 1;
    seen.audibleSteps += sounds - soundsBefore;
  });
  // A predicted event fires while the stream is still showing a time before it.
  player.onEvent("bang", ({ character, tick }) => {
    if (character === round.me) seen.shotLeadTicks = tick - player.moment.toTick;
  });
  player.onCue("invulnerable", ({ character }) => (seen.hasRolled ||= character === round.me));

  const look = () => {
    const [me, enemy] = [round.me, round.enemy].map((id) => fighters.find(id));
    if (!me?.character.isInView || !enemy?.character.isInView) return { round };
    return {
      ...seen,
      round,
      apart: enemy.position.clone().sub(me.position),
      target: enemy.position.clone().setY(1.2).project(camera),
      isPredicted: me.character.isPredicted,
      prediction: { ...player.predictionStatus(round.me), hash: undefined, error: undefined },
      enemyHealth: enemy.character.parameter("health"),
      enemyHeadHeight: enemy.getObjectByName("head").matrixWorld.elements[13],
      banner: document.querySelector("h1").textContent,
    };
  };
  return { look, draw };
});
const look = () => game.evaluate(({ look }) => look());

async function savePicture(name) {
  await game.evaluate(({ draw }) => draw());
  await page.screenshot({ path: `${pictures}/${name}.png` });
}

const held = new Set();
async function hold(keys) {
  for (const key of ["KeyW", "KeyA", "KeyS", "KeyD"]) {
    if (keys[key] && !held.has(key)) await page.keyboard.down(key).then(() => held.add(key));
    if (!keys[key] && held.delete(key)) await page.keyboard.up(key);
  }
}
const click = (button) => page.mouse.down({ button }).then(() => page.mouse.up({ button }));

let view;
for (let turn = 0; ; ++turn) {
  await sleep(40);
  view = await look();
  if (pictures && turn % 12 === 0) await savePicture(String(turn).padStart(4, "0"));
  if (!view.apart || view.round.type !== "round" || !view.isPredicted) {
    await hold({});
    const hits = (view.hits ?? []).filter(({ victim, damage }) => victim === view.round.enemy && damage > 0);
    if (view.round.winner === view.round.me && new Set(hits.map(({ weapon }) => weapon)).size === 2) break;
    continue;
  }

  // It rolls once, shoots until that has hurt, and then closes in with its sword.
  const { x, z } = view.apart;
  const distance = Math.hypot(x, z);
  const wantsSword = view.enemyHealth < 100;
  const reach = wantsSword ? 1.2 : 4;
  const [right, down] = [x, z].map((part) => (distance > reach && Math.abs(part) > 0.38 * distance ? part : 0));
  await page.mouse.move((size.width * (1 + view.target.x)) / 2, (size.height * (1 - view.target.y)) / 2);
  await hold({ KeyD: right > 0, KeyA: right < 0, KeyS: down > 0, KeyW: down < 0 });
  if (!view.hasRolled) await page.keyboard.press("Space");
  else if (!wantsSword) await click("right");
  else if (distance < 1.7) await click("left");
}

// The loser falls before the next round starts.
const won = view;
let lowestHead = Infinity;
for (; view.round.type !== "round" || !view.isPredicted; view = await look()) {
  if (view.round.type !== "round") lowestHead = Math.min(lowestHead, view.enemyHeadHeight);
  if (pictures && lowestHead < 0.4) await savePicture("fallen");
  await sleep(100);
}
console.log(JSON.stringify({ won, lowestHead, next: view }));
process.exit();
