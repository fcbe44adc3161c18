// What the page and the game server share: one input of a fighter, and the commands that it stands for.
//
// An input has the stick's `forward` and `sideways`, a `facing`, and whether to `roll` or `swing`. To shoot, it has a
// `shot`, which is a ray. A player's input also has the `tick` that it is for, and the moment that the player had `seen`.

export const TICK_RATE = 30;
export const MUZZLE_HEIGHT = 1.45;

/** Both sides must run the very same commands, or the prediction is corrected. */
export function commandsFor({ forward, sideways, facing, roll, swing, shot }) {
  const triggers = Object.entries({ roll, swing, shoot: shot }).filter(([, isPressed]) => isPressed);
  return [
    { place: { rotation: { x: 0, y: facing.y, z: 0, w: facing.w } } },
    { set: { name: "forward", value: { floatValue: forward } } },
    { set: { name: "sideways", value: { floatValue: sideways } } },
    ...triggers.map(([name]) => ({ set: { name, value: { boolValue: true } } })),
  ];
}

/** A heading is an angle from +Z towards +X. It is sent as a quaternion, since browsers round sines differently. */
export const facingOf = (heading) => ({ y: Math.sin(heading / 2), w: Math.cos(heading / 2) });
export const headingOf = ({ y, w }) => 2 * Math.atan2(y, w);
