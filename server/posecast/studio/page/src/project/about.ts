// Fetches the schemas and the expression functions from the backend as the page loads, and derives the *shape* (the
// type in the schema) of each kind of file.
import { call } from "../api";
import { record, shapeAt, shapeOfSchema, type RecordShape, type Shape } from "../json/shape";
import { isLayout, isRig } from "./paths";

// The backend's configuration: its folder, its default server, the schemas and the expression functions.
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

// Returns the shape of the top-level value of `file`, which is a rig, a layout or a graph according to its suffix.
export const shapeOfFile = (file: string): Shape =>
  isRig(file) ? rigShape : isLayout(file) ? layoutShape : graphShape;
