// The page. It predicts the player's own fighter, sends each input to the game server, and shows the world's stream.
import { connect } from "posecast/prediction";
import { CharacterGroup } from "posecast/three";
import { Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { readControls } from "./controls.js";
import { commandsFor, facingOf, isFree, MUZZLE_HEIGHT } from "./input.js";
import { play } from "./sounds.js";
import { addRing, addSparks, addTracer, addTrail, dress, pointUnder, render, renderer, scene } from "./stage.js";
import { vaultWay } from "./wall.js";

const show = (id, text) => (document.getElementById(id).textContent = text);
const model = await new GLTFLoader().loadAsync("mannequin.glb");

// The game server says which world is ours, and at the start of each round, which fighter is.
export const round = {};
export const game = new WebSocket(`ws://${location.host}/game`);
game.onclose = ({ reason }) => show("banner", `The game has ended. ${reason}`);
game.onmessage = ({ data }) => {
  const message = JSON.parse(data);
  if (message.type === "dodge") return play("dodge");
  if (message.type === "hit" || message.type === "ricochet") {
    addSparks(message.point);
    return play("hit");
  }
  Object.assign(round, message);
  show("score", round.score.join(" : "));
  show("banner", round.type === "round" ? "Move to begin" : round.winner === round.me ? "You win" : "The bot wins");
};
await new Promise((resolve) => game.addEventListener("message", resolve, { once: true }));

export const player = await connect(`ws://${location.host}`, round.world, { name: "player" }).catch((error) => {
  show("banner", error.message);
  throw error;
});
export const fighters = new CharacterGroup(player, {
  model,
  onAdd: (object) => dress(object, object.character.id === round.me),
});
scene.add(fighters);

// The player's own events fire as they are predicted, and the bot's when its pose reaches them.
const socketOf = (character, name) => new Vector3(...character.socket(name).position);
const forCharacter = (effect) => (event) => {
  const character = player.find(event.character);
  if (character && !document.hidden && event.ticksLate < 10) effect(character, event);
};
let aim = new Vector3(); // The direction of the player's last shot.
const step = (character, { payload }) => {
  play("step", payload.side === "left" ? 1 : 1.2);
  addRing(fighters.find(character.id)?.getObjectByName(payload.side === "left" ? "foot_l" : "foot_r"));
};
const bang = (character) => {
  const [, y, , w] = character.rotation;
  play("bang");
  addTracer(socketOf(character, "muzzle"), character.id === round.me ? aim : new Vector3(2 * y * w, 0, w * w - y * y));
};
const swish = () => play("swish");
player.onCue("step", forCharacter(step));
player.onEvent("bang", forCharacter(bang));
player.onCue("blade", forCharacter(swish));

let heading = Math.PI / 2;
let lastSent = { at: 0 };

/** Turns the keys and the mouse into an input, runs it at once, and sends it to the game server. */
function sendInput(me, { move, cursor, roll, swing, shoot }) {
  const target = cursor && pointUnder(cursor, MUZZLE_HEIGHT - 0.25);
  const [x, , z] = me.position;
  // A roll goes the way that the keys point. Otherwise a fighter who is free faces the cursor.
  if (isFree(me.state) && roll && move.lengthSq() > 0) heading = Math.atan2(move.x, move.z);
  else if (isFree(me.state) && target) heading = Math.atan2(target.x - x, target.z - z);
  const vault = isFree(me.state) && vaultWay({ x, z }, move);

  move.applyAxisAngle(scene.up, -heading).clampScalar(-1, 1);
  const input = { forward: move.z, sideways: move.x, roll, swing, vault };
  if (isFree(me.state)) input.facing = facingOf(heading);
  const foe = swing && player.find(round.enemy)?.position;
  if (foe) input.foe = { x: foe[0], z: foe[2] };
  if (shoot && target && input.facing) {
    const origin = socketOf(me, "muzzle");
    // The pistol is to one side of the body, so it aims at the cursor's line, but no nearer than 3 m.
    const range = Math.max(Math.hypot(target.x - x, target.z - z), 3);
    aim = new Vector3().setFromCylindricalCoords(range, heading, target.y).add(new Vector3(...me.position));
    input.shot = { origin, direction: aim.sub(origin).normalize() };
  }
  if (JSON.stringify(input) === lastSent.input && me === lastSent.me) return;
  const isPress = roll || swing || shoot;
  if (round.type === "round" && (isPress || move.lengthSq() > 0)) show("banner", "");
  lastSent = { at: performance.now(), me, input: isPress ? undefined : JSON.stringify(input) };
  const tick = player.predict(me.id, commandsFor(input));
  game.send(JSON.stringify({ ...input, tick, seen: player.moment }));
}

function update() {
  const me = player.find(round.me);
  // The input comes before the advance, so it shows in this picture, and its moment is that of the picture on screen.
  const canAct = me?.isPredicted && me.parameter("health") > 0 && game.readyState === WebSocket.OPEN;
  if (performance.now() - lastSent.at > 10) {
    const controls = readControls();
    if (canAct) sendInput(me, controls);
  }
  fighters.advance();

  for (const { begin } of player.windows()) {
    const character = begin.name === "blade" && player.find(begin.character);
    if (character) addTrail(character, socketOf(character, "hilt"), socketOf(character, "tip"));
  }
  for (const who of ["me", "enemy"]) {
    document.getElementById(who).style.width = `${player.find(round[who])?.parameter("health") ?? 100}%`;
  }
  const { leadSeconds, corrections } = player.predictionStatus(round.me);
  const prediction = `Predicted ${Math.round(1000 * leadSeconds)} ms ahead · ${corrections} corrections`;
  show("status", player.connection === "connected" ? prediction : (player.error?.message ?? "Reconnecting…"));
  render(fighters.find(round.me), fighters.find(round.enemy));
}
renderer.setAnimationLoop(update);
// A hidden tab draws no pictures, so this is the last chance to tell the server that the keys are up.
document.addEventListener("visibilitychange", update);
