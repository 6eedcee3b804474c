// How particles are coloured, and what that needs from the field that it shows.
import color from "../../../kernels/draw/color.glsl";
import colormaps from "../../../kernels/lib/colormaps.glsl";
import type { Field, Frame, Levels, Points } from "../api/frame";
import type { Header, Paint, Range } from "../api/types";
import { componentCount, fieldType } from "./hooks";

type ColorMode = "PLAIN" | "DIRECTION" | "RGB" | "RAMP";

export const RAMPS = ["viridis", "ember", "ice"];
export const VECTOR_MAPS = ["direction", "rgb"];
const COMPONENTS = [..."xyzw"];

// With fewer levels, a gradient shows bands.
const RAMP_LEVELS = 64;
// A vector this many levels long keeps its direction to about three degrees.
const DIRECTION_LEVELS = 16;
const SAMPLES = 2048;
const TRIM = 0.02;
const STORAGE = { f32: Float32Array, i32: Int32Array, u32: Uint32Array, u8: Uint8Array };

function stops(source: string, name: string): number[] {
  return `${new RegExp(`${name}\\[8\\] = int\\[8\\]\\((.*)\\)`).exec(source)?.[1]}`.split(",").map(Number);
}

/** The hues of `direction` as sRGB numbers, from +x towards +z. */
export const COMPASS = stops(color, "SHOAL_COMPASS");

/** What there is to colour by: each field, which for a vector means its length, and each component, as in `velocity.y`. */
export function colorChoices(header: Header): string[] {
  const { view, fields = {}, images = {} } = header;
  const fits = (name: string) => `${images[name]?.size ?? ""}` === `${images.position?.size ?? ""}`;
  const names = view.texels ? Object.keys(images).filter(fits) : Object.keys(fields);
  return [...new Set([...names, "id"])].flatMap((name) => {
    const count = name === "position" ? 3 : componentCount(fieldType(header, name));
    return [name, ...(count > 1 ? COMPONENTS.slice(0, count).map((axis) => `${name}.${axis}`) : [])];
  });
}

export function mapChoices(header: Header, choice: string): string[] {
  return componentCount(fieldType(header, choice)) >= 3 ? [...RAMPS, ...VECTOR_MAPS] : RAMPS;
}

/** Whether rounding or clamping moves any component by more than the tolerance. Changes beyond `shown` don't count. */
function losesMore(levels: Levels[], tolerance: number, shown: Range): boolean {
  const show = (value: number) => Math.min(Math.max(value, Math.min(...shown)), Math.max(...shown));
  const differ = (a: number, b: number) => Math.abs(show(a) - show(b)) > tolerance;
  return levels.some(
    ({ origin, scale, min, max }) => scale > tolerance || differ(min, origin) || differ(max, origin + 255 * scale),
  );
}

const quantile = (sorted: Float64Array, share: number) => sorted[Math.round(share * (sorted.length - 1))] ?? 0;

/** The header's colours, or those that this viewer has chosen in their place. */
export class Coloring {
  /** Null for the header's, and for a choice that doesn't suit the model. */
  readonly paint: Paint | null;
  readonly field: string;
  /** What a ramp shows. -1 is a vector's length. */
  readonly component: number;
  readonly colormap: string;
  readonly mode: ColorMode;

  constructor(header: Header, wish: Paint | null) {
    const suits =
      wish && colorChoices(header).includes(wish.color) && mapChoices(header, wish.color).includes(wish.colormap);
    this.paint = suits ? wish : null;
    const { color, colormap = "viridis" } = this.paint ?? header.view;
    const [field = "", axis = ""] = color?.split(".") ?? [];
    this.field = field;
    this.component = componentCount(fieldType(header, field)) === 1 ? 0 : COMPONENTS.indexOf(axis);
    this.colormap = colormap;
    this.mode = !field ? "PLAIN" : colormap === "direction" ? "DIRECTION" : colormap === "rgb" ? "RGB" : "RAMP";
  }

  /** The stops as sRGB numbers, from the library that models include. */
  get ramp(): number[] {
    return stops(colormaps, `shoal_${RAMPS.includes(this.colormap) ? this.colormap : RAMPS[0]}`);
  }

  /** Just after a choice, the frames may still lack its field. */
  isIn(frame: Frame | Points): boolean {
    return !this.field || !("fields" in frame) || frame.fields.has(this.field);
  }

  /** The values at the ends of the colour map. The server fits them to the header's field, and for its own pictures. */
  range(frame: Frame | Points): Range {
    const field = "fields" in frame && frame.fields.get(this.field);
    if (this.paint?.range) return this.paint.range;
    if (!this.paint || !field) return frame.scene?.range ?? [0, 1];
    const values = this.magnitudes(frame, field);
    const trim = quantile(values, TRIM) < quantile(values, 1 - TRIM) ? TRIM : 0;
    const [low, high] = [quantile(values, trim), quantile(values, 1 - trim)];
    const margin = low < high ? 0 : Math.abs(low) || 1;
    return [low - margin, high + margin];
  }

  /** Whether the field's exact values would look different from the 8 bits that this frame has. */
  tooCoarse(frame: Points): boolean {
    const { mode, component } = this;
    const field = frame.fields.get(this.field);
    if (!field?.levels) return false;
    const { levels } = field;
    if (mode === "DIRECTION")
      return losesMore(levels, quantile(this.magnitudes(frame, field), TRIM) / DIRECTION_LEVELS, [-Infinity, Infinity]);
    const [low, high] = mode === "RGB" ? [0, 1] : this.range(frame);
    const tolerance = Math.abs(high - low) / RAMP_LEVELS;
    if (component >= 0) return losesMore(levels.slice(component, component + 1), tolerance, [low, high]);
    // A component beyond the end of the range puts the length beyond it too.
    return losesMore(levels, tolerance, mode === "RAMP" ? [-high, high] : [low, high]);
  }

  /** A sorted sample of the finite ones. */
  private magnitudes({ words, count }: Points, { type, components, offset, levels }: Field): Float64Array {
    const stored = new STORAGE[type](words.buffer, offset, count * components);
    const sample = new Float64Array(Math.min(count, SAMPLES)).map((_, i, { length }) => {
      // Jittered, as an even stride would alias on a lattice.
      const first = components * Math.floor(((i + ((i * 0.618034) % 1)) * count) / length);
      const value = (k: number) => (levels?.[k]?.origin ?? 0) + (levels?.[k]?.scale ?? 1) * (stored[first + k] ?? 0);
      if (this.component >= 0) return value(this.component);
      let squares = 0;
      for (let k = 0; k < components; k++) squares += value(k) ** 2;
      return Math.sqrt(squares);
    });
    return sample.filter(Number.isFinite).sort();
  }
}
