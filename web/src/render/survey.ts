// Estimates where a frame's points lie and what values they have, from a sample, so that outliers don't count.
import { Vector3 } from "three";
import { ESCAPED, type Field, type PointFrame } from "../api/frame";

export interface Extent {
  centre: Vector3;
  radius: number;
}

const SAMPLES = 2048;

/** At most `limit` indices below `count`. They are jittered, as an even stride would alias on a lattice. */
function sampleIndices(count: number, limit: number): Uint32Array {
  const indices = new Uint32Array(Math.min(count, limit));
  const stride = count / indices.length;
  for (let i = 0; i < indices.length; i++) indices[i] = (i + ((i * 0.6180339887) % 1)) * stride;
  return indices;
}

function quantiles(values: ArrayLike<number>): (share: number) => number {
  const sorted = new Float64Array(values).sort();
  return (share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/** A ball around that share of the points, less any that lie far from the rest. */
export function surveyExtent({ count, quantised, origin, scale }: PointFrame, share: number): Extent {
  const inBox = sampleIndices(count, SAMPLES).filter((i) => quantised[3 * i] !== ESCAPED);
  const centre = new Vector3();
  const squares = new Float64Array(inBox.length);
  const coordinates = new Float64Array(inBox.length);
  for (const axis of [0, 1, 2] as const) {
    for (let i = 0; i < inBox.length; i++) {
      coordinates[i] = origin[axis] + scale[axis] * (quantised[3 * (inBox[i] as number) + axis] as number);
    }
    const along = quantiles(coordinates);
    const middle = (along(0.1) + along(0.9)) / 2;
    centre.setComponent(axis, middle);
    for (let i = 0; i < inBox.length; i++)
      squares[i] = (squares[i] as number) + ((coordinates[i] as number) - middle) ** 2;
  }
  const square = quantiles(squares);
  const distance = (within: number) => Math.sqrt(square(within));
  const radius = Math.min(distance(share), 2.5 * distance(0.8)) || distance(1);
  // Coincident points have no extent, and the camera still needs a distance that differs from their coordinates.
  return { centre, radius: radius || Math.max(1, 1e-6 * centre.length()) };
}

/** The quantiles of a scalar field, or of a vector field's length. */
export function surveyMagnitudes({ components, values, levels }: Field): (share: number) => number {
  const magnitudes: number[] = [];
  for (const i of sampleIndices(values.length / components, SAMPLES)) {
    let value = 0;
    let squares = 0;
    for (let k = 0; k < components; k++) {
      value = (levels?.[k]?.origin ?? 0) + (levels?.[k]?.scale ?? 1) * (values[i * components + k] as number);
      squares += value * value;
    }
    if (Number.isFinite(squares)) magnitudes.push(components === 1 ? value : Math.sqrt(squares));
  }
  return quantiles(magnitudes);
}

/** The span of a scalar field, or of a vector field's length. */
export function surveyRange(field: Field): [number, number] {
  const value = surveyMagnitudes(field);
  if (value(0.02) < value(0.98)) return [value(0.02), value(0.98)];
  if (value(0) < value(1)) return [value(0), value(1)];
  const margin = Math.abs(value(0)) || 1;
  return [value(0) - margin, value(0) + margin];
}
