import type { JointOutline } from "../api";
import { numberAt, type Value } from "../json/value";

// For each joint: its own, or else its parent's.
export function weightsOf(mask: Value | undefined, joints: JointOutline[]): number[] {
  const weights: number[] = [];
  for (const { name, parent } of joints) weights.push(numberAt(mask, name) ?? weights[parent] ?? 0);
  return weights;
}
