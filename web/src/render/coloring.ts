// What a view's colours need from the field that they show.
import colormaps from "../../../kernels/lib/colormaps.glsl";
import type { Levels, Points } from "../api/frame";
import type { View } from "../api/types";

type Range = [number, number];

type ColorMode = "PLAIN" | "DIRECTION" | "RGB" | "RAMP";

// With fewer levels, a gradient shows bands.
const RAMP_LEVELS = 64;
// A vector this many levels long keeps its direction to about three degrees.
const DIRECTION_LEVELS = 16;
const SAMPLES = 1024;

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
function losesMore(levels: Levels[], tolerance: number, shown: Range): boolean {
  const show = (value: number) => Math.min(Math.max(value, Math.min(...shown)), Math.max(...shown));
  const differ = (a: number, b: number) => Math.abs(show(a) - show(b)) > tolerance;
  return levels.some(
    ({ origin, scale, min, max }) => scale > tolerance || differ(min, origin) || differ(max, origin + 255 * scale),
  );
}

/** The length that all but 2% of these vectors exceed. */
function shortLength(bytes: Uint8Array, levels: Levels[], count: number): number {
  const lengths = new Float32Array(Math.min(count, SAMPLES)).map((_, i, { length }) => {
    // Jittered, as an even stride would alias on a lattice.
    const first = levels.length * Math.floor(((i + ((i * 0.618034) % 1)) * count) / length);
    return Math.hypot(...levels.map(({ origin, scale }, k) => origin + scale * (bytes[first + k] as number)));
  });
  return lengths.sort()[Math.round(0.02 * (lengths.length - 1))] ?? 0;
}

/** Whether the colour field's exact values would look different from the 8 bits that this frame has. */
export function tooCoarse(view: View, { fields, words, count, scene }: Points): boolean {
  const { levels, offset } = fields.get(view.color ?? "") ?? {};
  const mode = colorMode(view);
  if (!levels) return false;
  if (mode === "DIRECTION") {
    const tolerance = shortLength(new Uint8Array(words.buffer, offset), levels, count) / DIRECTION_LEVELS;
    return losesMore(levels, tolerance, [-Infinity, Infinity]);
  }
  const [low, high] = mode === "RGB" ? [0, 1] : scene.range;
  // A component beyond the end of the range puts the length beyond it too.
  const shown: Range = mode === "RAMP" && levels.length > 1 ? [-high, high] : [low, high];
  return losesMore(levels, Math.abs(high - low) / RAMP_LEVELS, shown);
}
