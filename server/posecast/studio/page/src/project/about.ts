// Fetches the schemas and the expression functions from the program as the page loads, and gives the shape of each kind
// of file.
import { call } from "../api";
import { record, shapeAt, shapeOfSchema, type RecordShape, type Shape } from "../json/shape";
import { isLayout, isRig } from "./paths";

export const about = await call("about", {});
export const graphShape = shapeOfSchema(about.schemas.graph, "Graph");
export const nodeShape = shapeAt(graphShape, "pose") as RecordShape;

const rigShape = shapeOfSchema(about.schemas.rig, "Rig");
const point: Shape = { kind: "list", of: { kind: "number" } };
// Layout files are the studio's own, so they have no schema.
const layoutShape = record("Layout", {
  canvases: { kind: "map", of: record("Canvas", { positions: { kind: "map", of: point } }) },
  loose: { kind: "list", of: record("Loose", { canvas: { kind: "text" }, at: point, node: nodeShape }) },
});

export const shapeOfFile = (file: string): Shape =>
  isRig(file) ? rigShape : isLayout(file) ? layoutShape : graphShape;
