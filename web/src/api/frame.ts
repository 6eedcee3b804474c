// The frames of proto/stream.md, as the receiver hands them to the page.
import type { Camera, Range, Vec3 } from "./types";

export const FORMATS = ["u16", "packed", "vp8", "jpeg"] as const;
export type Format = (typeof FORMATS)[number];
export type PointFormat = "u16" | "packed";
export type PictureFormat = "vp8" | "jpeg";

export const isPicture = (format: Format): format is PictureFormat => format === "vp8" || format === "jpeg";

/** The width of the texture that holds a frame's points, four words a texel. render/shaders/frame.glsl knows it. */
export const ROW_TEXELS = 2048;

export interface Scene {
  form: "points" | "glow" | "spheres" | "mesh" | "strands";
  centre: Vec3;
  radius: number;
  size: number;
  range: Range;
  mesh?: { most: number; girth: number; version?: number };
  texture?: { version: number; repeat: boolean; nearest: boolean };
}

export interface Stamp {
  seq: number;
  step: number;
  time: number;
}

/** A component's level n stands for `origin + scale * n`. Before clamping, its values ran from `min` to `max`. */
export interface Levels {
  origin: number;
  scale: number;
  min: number;
  max: number;
}

export interface Field {
  type: "f32" | "i32" | "u32" | "u8";
  components: number;
  /** In the frame's `words`, in bytes. */
  offset: number;
  /** One for each component of a `u8` field. */
  levels?: Levels[];
}

/**
 * Where a frame's positions lie in its `words`, in bytes. Of the two formats' keys, those of the other are 0.
 * render/shaders/frame.glsl declares the same.
 */
export interface Layout {
  escapes: number;
  /** `u16`: an escaped point's y and z have been set to the number of its record. */
  origin: Vec3;
  scale: Vec3;
  /** `packed`: the cells have been spelled out, a u32 for each sorted point, and the spans, a float for each level. */
  bits: number;
  cell_bits: Vec3;
  sorted: number;
  cells: number;
  remainders: number;
  coordinates: number;
}

export interface Points extends Stamp {
  format: PointFormat;
  scene: Scene;
  count: number;
  total: number;
  /** Whole rows of a texture, which start with the payload. */
  words: Uint32Array<ArrayBuffer>;
  layout: Layout;
  fields: Map<string, Field>;
}

export interface Picture extends Stamp {
  format: PictureFormat;
  scene?: Scene;
  camera?: Camera;
  bitmap: ImageBitmap;
}

/** How a frame came. Times are in milliseconds. */
export interface Journey {
  bytes: number;
  /** What the server took to make it. */
  making: number;
  /** How much later it came than a tiny message would have on an idle link. */
  transfer: number;
  /** The link carries at least this many bytes a millisecond. */
  rate: number;
  decoding: number;
  roundTrip: number;
  /** When the server began to make it, as `Date.now()` counts. */
  born: number;
}

export type Frame = (Points | Picture) & { journey: Journey };
