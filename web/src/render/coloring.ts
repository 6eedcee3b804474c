// What a view's colours need from the field that they show.
import colormaps from "../../../kernels/lib/colormaps.glsl";
import type { Field } from "../api/frame";
import type { View } from "../api/types";
import { surveyMagnitudes, surveyRange } from "./survey";

type Range = [number, number];

type ColorMode = "PLAIN" | "DIRECTION" | "RGB" | "RAMP";

export interface Coloring {
  /** The values at the ends of a ramp. */
  range: Range;
  /** Whether the field's exact values would look different from its 8 bits. */
  tooCoarse: boolean;
}

// With fewer levels, a gradient shows bands.
const RAMP_LEVELS = 64;
// A vector this many levels long keeps its direction to about three degrees.
const DIRECTION_LEVELS = 16;

export function colorMode({ color, colormap }: View): ColorMode {
  if (!color) return "PLAIN";
  if (colormap === "direction") return "DIRECTION";
  return colormap === "rgb" ? "RGB" : "RAMP";
}

/** A ramp's stops as sRGB numbers, from the library that models include. */
export function rampColors({ colormap }: View): number[] {
  const stops = (name = "") => new RegExp(`shoal_${name}\\[8\\] = int\\[8\\]\\((.*)\\)`).exec(colormaps)?.[1];
  return `${stops(colormap) ?? stops("viridis")}`.split(",").map(Number);
}

/** Whether rounding or clamping moves any component by more than the tolerance. Changes beyond `shown` don't count. */
function losesMore({ levels }: Field, tolerance: number, shown: Range): boolean {
  if (!levels) return false;
  const show = (value: number) => Math.min(Math.max(value, Math.min(...shown)), Math.max(...shown));
  const differ = (a: number, b: number) => Math.abs(show(a) - show(b)) > tolerance;
  return levels.some(
    ({ origin, scale, min, max }) => scale > tolerance || differ(min, origin) || differ(max, origin + 255 * scale),
  );
}

export function fitColoring(view: View, field: Field): Coloring {
  const mode = colorMode(view);
  if (mode === "DIRECTION") {
    const tolerance = surveyMagnitudes(field)(0.02) / DIRECTION_LEVELS;
    return { range: [0, 1], tooCoarse: losesMore(field, tolerance, [-Infinity, Infinity]) };
  }
  const range: Range = mode === "RGB" ? [0, 1] : (view.range ?? surveyRange(field));
  const [low, high] = range;
  // A component beyond the end of the range puts the length beyond it too.
  const shown: Range = mode === "RAMP" && field.components > 1 ? [-high, high] : range;
  return { range, tooCoarse: losesMore(field, Math.abs(high - low) / RAMP_LEVELS, shown) };
}
