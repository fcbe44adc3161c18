// The keyboard and the mouse.
import { Vector2, Vector3 } from "three";

const held = new Set();
let presses = {};
let cursor;

window.addEventListener("keydown", ({ code, repeat }) => {
  held.add(code);
  if (code === "Space" && !repeat) presses.roll = true;
});
window.addEventListener("keyup", ({ code }) => held.delete(code));
window.addEventListener("blur", () => held.clear());
window.addEventListener("mousedown", ({ button }) => (presses[button === 2 ? "shoot" : "swing"] = true));
window.addEventListener("contextmenu", (event) => event.preventDefault());
window.addEventListener("mousemove", ({ clientX, clientY }) => {
  cursor = new Vector2((2 * clientX) / window.innerWidth - 1, 1 - (2 * clientY) / window.innerHeight);
});

/** Returns the keys' direction in the world, the cursor from -1 to 1, and the presses since the last call. */
export function readControls() {
  const move = new Vector3(held.has("KeyD") - held.has("KeyA"), 0, held.has("KeyS") - held.has("KeyW")).normalize();
  const controls = { move, cursor, ...presses };
  presses = {};
  return controls;
}
