// The opponent. It gives the same inputs as a player, and by turns circles with its pistol and charges with its sword.
import { facingOf, headingOf, isFree, MUZZLE_HEIGHT, TICK_RATE } from "./input.js";
import { vaultWay } from "./wall.js";

const TURN_A_TICK = 0.12; // It turns at most this many radians, and aims at where its enemy was, so running spoils its aim.
const REACTION_TICKS = 6;

export class Bot {
  #ticks = 0;
  #sightings = [];

  /** Returns the input for one tick. */
  decide(me, enemy) {
    const { position, rotation } = me.placement;
    const seconds = ++this.#ticks / TICK_RATE;
    this.#sightings = [...this.#sightings.slice(-REACTION_TICKS), enemy.placement.position];
    const [x, z] = [this.#sightings[0].x - position.x, this.#sightings[0].z - position.z];
    const distance = Math.hypot(x, z);

    let heading = headingOf(rotation);
    const turn = Math.atan2(x, z) - heading;
    const shortest = Math.atan2(Math.sin(turn), Math.cos(turn));
    heading += Math.min(Math.max(shortest, -TURN_A_TICK), TURN_A_TICK);
    const input = { forward: 0, sideways: 0, facing: isFree(me.state) && facingOf(heading) };
    if (enemy.health === 0) return input;

    if (seconds % 9 < 5) {
      input.sideways = seconds % 6 < 3 ? 1 : -1;
      input.forward = distance < 3 ? -0.7 : distance > 7 ? 1 : 0;
      if (this.#ticks % 40 === 0 && input.facing) {
        const direction = { x: Math.sin(heading), y: 0, z: Math.cos(heading) };
        input.shot = { origin: { ...position, y: MUZZLE_HEIGHT - 0.15 }, direction };
      }
    } else {
      input.forward = distance > 1.5 ? 1 : 0;
      input.swing = distance < 2.5 && this.#ticks % 15 === 0;
      if (input.swing) input.foe = this.#sightings[0];
      input.roll = distance > 4 && this.#ticks % 45 === 0;
    }
    const move = { z: input.forward * Math.cos(heading) - input.sideways * Math.sin(heading) };
    if (isFree(me.state)) input.vault = vaultWay(position, move);
    return input;
  }
}
