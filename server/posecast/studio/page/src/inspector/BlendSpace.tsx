// A chart of a blend's points, which shows each point's current weight and lets the user drag it.
import { useEffect, useRef, useState, type PointerEvent } from "react";
import { call } from "../api";
import { pointOf, type Point } from "../graph/layout";
import { titleOf } from "../graph/tree";
import { at, listAt, numberAt, pointerOf, textAt } from "../json/value";
import { useLogic } from "../preview/shown";
import { changeInGesture, childOf, useValue, type JsonLocation } from "../project/documents";
import { showError, useView } from "../project/view";
import { drag } from "../widgets/drag";
import { rounded } from "../widgets/parts";

// The chart's width, and the margin around its plot, in SVG units.
const [width, margin] = [360, 44];

// The range of one axis of the chart.
interface Axis {
  least: number;
  most: number;
  step: number; // The distance between two grid lines.
}

// Returns an axis with round ends and a round step that covers all the numbers.
function axisOf(numbers: number[]): Axis {
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  if (!(most > least)) {
    const only = numbers[0] ?? 0;
    const reach = Math.max(Math.abs(only) / 2, 1);
    return axisOf([only - reach, only + reach]);
  }
  const power = 10 ** Math.floor(Math.log10((most - least) / 6));
  const step = ([1, 2, 5].find((each) => each * power * 7 >= most - least) ?? 10) * power;
  return { least: Math.floor(least / step) * step, most: Math.ceil(most / step) * step, step };
}

// Returns the values at which an axis has grid lines.
const linesOf = ({ least, most, step }: Axis): number[] =>
  Array.from({ length: Math.round((most - least) / step) + 1 }, (_, i) => rounded(least + i * step, 6));

// Asks the runtime how it triangulates the points, and returns the indices of each triangle's corners. A 1D blend
// (`is1d`) has no triangles.
function useTriangles(points: Point[], is1d: boolean): number[][] {
  const [triangles, setTriangles] = useState<number[][]>([]);
  const asked = JSON.stringify(is1d ? [] : points.map(({ x, y }) => [x, y]));
  useEffect(() => {
    let isWanted = true;
    call("triangulate", { points: JSON.parse(asked) as number[][] }).then(
      (answer) => isWanted && setTriangles(answer.triangles),
      showError,
    );
    return () => void (isWanted = false);
  }, [asked]);
  return triangles;
}

// Draws the chart. `location` is that of the fields of a blend_2d, or of a blend_1d if `is1d`.
export function BlendSpace({ location, is1d }: { location: JsonLocation; is1d: boolean }) {
  const blend = useValue(location);
  const elements = listAt(blend, "points");
  const points = elements.map((each) => (is1d ? { x: numberAt(each, "at") ?? 0, y: 0 } : pointOf(at(each, "at"))));
  const triangles = useTriangles(points, is1d);
  const scope = useView(({ breadcrumbs }) => breadcrumbs.at(-1)?.scope);
  const weights = JSON.parse(
    useLogic((logic) => {
      const weightOf = (i: number) =>
        logic?.nodes.find(
          (node) => node.scope === scope && node.pointer === pointerOf([...location.path, "points", i, "pose"]),
        )?.weight;
      return JSON.stringify(points.map((_, i) => rounded(weightOf(i) ?? 0, 2)));
    }),
  ) as number[];
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const picture = useRef<SVGSVGElement>(null);
  const [held, setHeld] = useState<[Axis, Axis]>(); // The axes are frozen during a drag.
  const [across, up] = held ?? [axisOf(points.map(({ x }) => x)), axisOf(points.map(({ y }) => y))];
  const height = is1d ? 110 : 270;
  const toX = (x: number): number =>
    margin + ((x - across.least) / (across.most - across.least)) * (width - 2 * margin);
  const toY = (y: number): number =>
    height - margin + 8 - ((y - up.least) / (up.most - up.least)) * (height - 2 * margin + 16);

  const grab = (index: number) => (start: PointerEvent) => {
    const move = (event: globalThis.PointerEvent): void => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
        picture.current?.getScreenCTM()?.inverse(),
      );
      const from = (to: (value: number) => number, pixel: number, { step }: Axis): number => {
        const fine = step / (event.ctrlKey || event.metaKey ? 1000 : 10);
        return rounded(Math.round((pixel - to(0)) / (to(1) - to(0)) / fine) * fine, 6);
      };
      const point = is1d ? from(toX, x, across) : [from(toX, x, across), from(toY, y, up)];
      changeInGesture(childOf(location, "points", index, "at"), point);
    };
    setHeld([across, up]);
    drag(start, move, () => setHeld(undefined));
  };
  // Returns one coordinate of the weighted average of the points, which is the blend's current position.
  const mean = (key: keyof Point): number =>
    points.reduce((sum, point, i) => sum + (point[key] * (weights[i] ?? 0)) / total, 0);
  return (
    <svg ref={picture} className="blend-space" role="group" aria-label="Blend space" viewBox={`0 0 ${width} ${height}`}>
      {linesOf(across).map((x) => (
        <g key={x} className="grid">
          <line x1={toX(x)} x2={toX(x)} y1={toY(up.least)} y2={toY(up.most)} />
          <text x={toX(x)} y={height - 19}>
            {x}
          </text>
        </g>
      ))}
      {(is1d ? [0] : linesOf(up)).map((y) => (
        <g key={y} className="grid">
          <line x1={margin} x2={width - margin} y1={toY(y)} y2={toY(y)} />
          {!is1d && (
            <text x={20} y={toY(y) + 3}>
              {y}
            </text>
          )}
        </g>
      ))}
      <text className="axis" x={width / 2} y={height - 5}>
        {is1d ? textAt(blend, "by") : `${textAt(blend, "x")} →      ${textAt(blend, "y")} ↑`}
      </text>
      {triangles.map((corners, i) => (
        <polygon
          key={i}
          points={corners.map((corner) => `${toX(points[corner]?.x ?? 0)},${toY(points[corner]?.y ?? 0)}`).join(" ")}
        />
      ))}
      {points.map(({ x, y }, i) => (
        <g key={i} transform={`translate(${toX(x)} ${toY(y)})`}>
          <circle className="weight" r={total > 0 ? 20 * Math.sqrt((weights[i] ?? 0) / total) : 0} />
          <circle className="point" r={6} aria-label={`Point ${i + 1}`} onPointerDown={grab(i)} />
          <text y={is1d && i % 2 === 1 ? 22 : -12}>{titleOf(at(elements[i], "pose"))}</text>
        </g>
      ))}
      {total > 0 && <circle className="now" r={3.5} cx={toX(mean("x"))} cy={toY(mean("y"))} />}
    </svg>
  );
}
