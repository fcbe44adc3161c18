// Works out the weights that a mask gives to a skeleton's joints, as the runtime does.
import type { JointOutline } from "../api";
import { numberAt, type Value } from "../json/value";

// Returns each joint's weight: the one that the mask gives it, or else its parent's. Parents must come before their
// children.
export function weightsOf(mask: Value | undefined, joints: JointOutline[]): number[] {
  const weights: number[] = [];
  for (const { name, parent } of joints) weights.push(numberAt(mask, name) ?? weights[parent] ?? 0);
  return weights;
}
