// The arena's wall, which stops shots and blades. A fighter who runs at it vaults it. It lies along X.

export const WALL = { centre: { x: 0, y: 0.7, z: -2.5 }, halfExtents: { x: 1.6, y: 0.7, z: 0.15 } };

const { centre, halfExtents } = WALL;
const VAULT_FROM = 1.4; // A vault starts this many metres from the wall, and lands about as far beyond it.
const FIGHTER_RADIUS = 0.35;

/** Returns the way along Z, 1 or -1, in which a fighter who is moving along `move` vaults the wall. It is 0 for no vault. */
export function vaultWay({ x, z }, move) {
  const way = Math.sign(centre.z - z);
  const isAtWall = Math.abs(x - centre.x) < halfExtents.x && Math.abs(z - centre.z) < VAULT_FROM;
  return isAtWall && move.z * way > 0.5 ? way : 0;
}

/** Returns the commands that start a vault. The graph warps only its height and its length, so the targets need no x. */
export function vaultCommands(way) {
  const target = (y, z) => ({ targetValue: { space: "SPACE_WORLD", position: { x: 0, y, z } } });
  return [
    { place: { rotation: { x: 0, y: way > 0 ? 0 : 1, z: 0, w: way > 0 ? 1 : 0 } } },
    { set: { name: "ledge", value: target(centre.y + halfExtents.y, centre.z) } },
    { set: { name: "landing", value: target(0, centre.z + 0.9 * way) } },
    { set: { name: "vault", value: { boolValue: true } } },
  ];
}

/** Returns whether a fighter is near enough for a vault to be believed. The page is a little ahead of the server. */
export const isNearWall = ({ x, z }) => Math.abs(x - centre.x) < halfExtents.x + 2 && Math.abs(z - centre.z) < 3.5;

/** Returns the nearest position that is clear of the wall, or undefined if `position` is clear already. */
export function clearOfWall(position) {
  const depthAlong = (axis) => halfExtents[axis] + FIGHTER_RADIUS - Math.abs(position[axis] - centre[axis]);
  const axis = depthAlong("x") < depthAlong("z") ? "x" : "z";
  if (depthAlong(axis) < 1e-3) return undefined;
  return { ...position, [axis]: position[axis] + depthAlong(axis) * (position[axis] < centre[axis] ? -1 : 1) };
}
