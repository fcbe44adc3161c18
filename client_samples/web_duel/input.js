// What the page and the game server share: one input of a fighter, and the commands that it stands for.
//
// An input has the stick's `forward` and `sideways`, and whether to `roll` or `swing`. A fighter who is free to turn also
// gives a `facing`, and to shoot, a `shot`, which is a ray. A swing lunges at the point `foe`, and `vault` is the way
// along Z to vault the wall. A player's input also has the `tick` that it is for, and the moment that it had `seen`.
import { vaultCommands } from "./wall.js";

export const TICK_RATE = 30;
export const MUZZLE_HEIGHT = 1.45;

/** In these states a fighter follows its stick and its cursor. In the others, its move steers it. */
export const isFree = (state) => state === "stand" || state === "move";

/** Both sides must run the very same commands, or the prediction is corrected. */
export function commandsFor({ forward, sideways, facing, roll, swing, shot, foe, vault }) {
  const triggers = Object.entries({ roll, swing, shoot: shot }).filter(([, isPressed]) => isPressed);
  return [
    ...(facing ? [{ place: { rotation: { x: 0, y: facing.y, z: 0, w: facing.w } } }] : []),
    ...(vault ? vaultCommands(vault) : []),
    ...(foe
      ? [{ set: { name: "foe", value: { targetValue: { space: "SPACE_WORLD", position: { x: foe.x, z: foe.z } } } } }]
      : []),
    { set: { name: "forward", value: { floatValue: forward } } },
    { set: { name: "sideways", value: { floatValue: sideways } } },
    ...triggers.map(([name]) => ({ set: { name, value: { boolValue: true } } })),
  ];
}

/** A heading is an angle from +Z towards +X. It is sent as a quaternion, since browsers round sines differently. */
export const facingOf = (heading) => ({ y: Math.sin(heading / 2), w: Math.cos(heading / 2) });
export const headingOf = ({ y, w }) => 2 * Math.atan2(y, w);
