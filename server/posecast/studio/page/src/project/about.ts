// What the program says of itself as the page starts: its schemas, and its expressions' functions.
import { call } from "../api";
import { record, shapeAt, shapeOfSchema, type RecordShape, type Shape } from "../json/shape";
import { isLayout, isRig } from "./paths";

export const about = await call("about", {});
export const graphShape = shapeOfSchema(about.schemas.graph, "Graph");
export const nodeShape = shapeAt(graphShape, "pose") as RecordShape;

const rigShape = shapeOfSchema(about.schemas.rig, "Rig");
const point: Shape = { kind: "list", of: { kind: "number" } };
const layoutShape = record("Layout", {
  canvases: { kind: "map", of: record("Canvas", { positions: { kind: "map", of: point } }) },
  loose: { kind: "list", of: record("Loose", { canvas: { kind: "text" }, at: point, node: nodeShape }) },
});

export const shapeOfFile = (file: string): Shape =>
  isRig(file) ? rigShape : isLayout(file) ? layoutShape : graphShape;
