// Estimates where a frame's points lie and what values they have, from a sample, so that outliers don't count.
import { Vector3 } from "three";
import { ESCAPED, type Field, type Frame } from "../api/frame";

export interface Extent {
  centre: Vector3;
  radius: number;
}

const SAMPLES = 2048;

/** At most `limit` indices below `count`. They are jittered, as an even stride would alias on a lattice. */
export function sampleIndices(count: number, limit: number): Uint32Array {
  const indices = new Uint32Array(Math.min(count, limit));
  const stride = count / indices.length;
  for (let i = 0; i < indices.length; i++) indices[i] = (i + ((i * 0.6180339887) % 1)) * stride;
  return indices;
}

function quantiles(values: number[]): (share: number) => number {
  const sorted = Float64Array.from(values).sort();
  return (share) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
}

/** A ball around that share of the points, less any that lie far from the rest. */
export function surveyExtent({ count, quantised, origin, scale }: Frame, share: number): Extent {
  const [low, step] = [new Vector3(...origin), new Vector3(...scale)];
  const points: Vector3[] = [];
  for (const i of sampleIndices(count, SAMPLES)) {
    const point = new Vector3().fromArray(quantised, 3 * i);
    if (Math.min(point.x, point.y, point.z) < ESCAPED) points.push(point.multiply(step).add(low));
  }

  const centre = new Vector3();
  for (const axis of ["x", "y", "z"] as const) {
    const along = quantiles(points.map((point) => point[axis]));
    centre[axis] = (along(0.1) + along(0.9)) / 2;
  }
  const distance = quantiles(points.map((point) => point.distanceTo(centre)));
  const radius = Math.min(distance(share), 2.5 * distance(0.8)) || distance(1);
  // Coincident points have no extent, and the camera still needs a distance that differs from their coordinates.
  return { centre, radius: radius || Math.max(1, 1e-6 * centre.length()) };
}

/** The span of a scalar field, or of a vector field's length. */
export function surveyRange({ components, values }: Field): [number, number] {
  const magnitudes = Array.from(sampleIndices(values.length / components, SAMPLES), (i) =>
    components === 1 ? (values[i] as number) : Math.hypot(...values.subarray(i * components, (i + 1) * components)),
  );
  const value = quantiles(magnitudes.filter(Number.isFinite));
  if (value(0.02) < value(0.98)) return [value(0.02), value(0.98)];
  if (value(0) < value(1)) return [value(0), value(1)];
  const margin = Math.abs(value(0)) || 1;
  return [value(0) - margin, value(0) + margin];
}
