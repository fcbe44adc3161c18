// Computes the curve of a transition's arrow between two *cards* (the boxes of states), and the position of its label.
import type { Point } from "../graph/layout";
import type { Route, Size } from "./arrange";

export type Box = Point & Size; // A card's rectangle, whose x and y are its middle.

// The geometry of one arrow: its line, its label's position and its arrowhead.
export interface Curve {
  path: string; // The curve as SVG path data.
  label: Point;
  tip: Point;
  angle: number; // The direction of the arrow's tip, in degrees.
}

const gap = 2; // The pixels between a card and an arrow.
const tipLength = 8;

// Formats points as coordinates for SVG path data.
const text = (...points: Point[]): string => points.map(({ x, y }) => `${x} ${y}`).join(" ");
// Returns the midpoint of `a` and `b`.
const between = (a: Point, b: Point): Point => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
// Returns the direction from `from` to `to`, in degrees.
const angleOf = (from: Point, to: Point): number => (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;

// Returns the point where the line from a card's middle to `point` leaves the card.
function rimToward({ x, y, width, height }: Box, point: Point): Point {
  const [dx, dy] = [point.x - x, point.y - y];
  const share = 1 / Math.max(Math.abs(dx) / (width / 2 + gap), Math.abs(dy) / (height / 2 + gap), 1);
  return { x: x + dx * share, y: y + dy * share };
}

// Returns where an arrow towards `point` meets a card's top or bottom edge. The sides are not used, since other cards
// may be there. The point nears a corner asymptotically instead of being clamped, so arrows in different directions
// stay apart.
function rowEdgeToward({ x, y, width, height }: Box, point: Point): Point {
  const dx = point.x - x;
  return {
    x: x + ((width / 2 - 4) * dx) / (Math.abs(dx) + width / 2),
    y: y + Math.sign(point.y - y) * (height / 2 + gap),
  };
}

// Returns the curve along an automatic route. It is vertical at its ends and at each bend, and one of the bends has the
// label.
export function routed(from: Box, to: Box, { bends, label }: Route): Curve {
  const last = bends.at(-1) ?? from;
  const tip = rowEdgeToward(to, last);
  const neck = { x: tip.x, y: tip.y - Math.sign(tip.y - last.y) * tipLength };
  let point = rowEdgeToward(from, bends[0] ?? to);
  let path = `M${text(point)}`;
  for (const next of [...bends, neck]) {
    const { y } = between(point, next);
    path += ` C${text({ x: point.x, y }, { x: next.x, y }, next)}`;
    point = next;
  }
  return { path, label, tip, angle: angleOf(neck, tip) };
}

// Returns a simple arc between two cards. Arrows in opposite directions bend to opposite sides. `lane` counts the
// earlier arrows in the same direction, and each bends further out.
export function direct(from: Box, to: Box, lane: number): Curve {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const aside = (26 + 44 * lane) / (Math.hypot(dx, dy) || 1);
  const middle = between(from, to);
  const bend = { x: middle.x - dy * aside, y: middle.y + dx * aside };
  const [start, tip] = [rimToward(from, bend), rimToward(to, bend)];
  // The label is past the middle of the arc, so that it is not beside the label of the opposite arrow.
  const along = (key: keyof Point): number => 0.16 * start[key] + 0.48 * bend[key] + 0.36 * tip[key];
  const label = { x: along("x"), y: along("y") };
  return { path: `M${text(start)} Q${text(bend, tip)}`, label, tip, angle: angleOf(bend, tip) };
}

// Returns a loop from a card back to itself, which goes round its label on the card's right. `lane` counts the card's
// earlier loops, and each is larger.
export function looped({ x, y, width, height }: Box, lane: number, route?: Route): Curve {
  const side = x + width / 2 + gap;
  const label = { x: route?.label.x ?? side + 60 + 100 * lane, y };
  const spread = Math.min(12 + 5 * lane, height / 2);
  const far = side + ((label.x - side) * 4) / 3; // A cubic goes three quarters of the way to its handles.
  const [start, out] = [side, far].map((x) => `${x} ${y - spread}`);
  const tip = { x: side, y: y + spread };
  return { path: `M${start} C${out} ${text({ x: far, y: tip.y }, tip)}`, label, tip, angle: 180 };
}
