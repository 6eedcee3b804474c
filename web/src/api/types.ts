// The parts of docs/api.md and of the model header that the viewer reads.

export type Vec3 = [number, number, number];
export type ParamValue = number | boolean | ParamValue[];
export type Rate = number | "max";

export interface Camera {
  eye: Vec3;
  target: Vec3;
  fov?: number;
}

export interface ParamSpec {
  type: string;
  default: ParamValue;
  min?: number | null;
  max?: number | null;
  description?: string | null;
}

export type Size = [number, number];

export type Range = [number, number];

/** Whether the daemon takes these as the ends of a colour map. */
export const isRange = (ends: number[]): ends is Range =>
  ends.length === 2 && ends.every((end) => Math.abs(end) < 1e38) && ends[0] !== ends[1];

/** A viewer's own colours. `color` is a field, or a component such as `velocity.y`. */
export interface Paint {
  color: string;
  colormap: string;
  range: Range | null;
}

export interface HandleSpec {
  radius?: number | string;
  new?: number[];
}

export interface View {
  draw: "points" | "spheres" | "mesh" | "strands" | "image" | "none";
  mesh?: string;
  texture?: string;
  image?: string;
  texels?: boolean;
  color?: string | null;
  colormap?: string;
  range?: Range | null;
  blend?: "solid" | "additive";
  size?: number | null;
  floor?: number | null;
  orbit?: number;
  handles?: Record<string, HandleSpec>;
}

export const drawsParticles = ({ draw }: View) => draw !== "image" && draw !== "none";

export interface ImageSpec {
  size?: number[] | null;
  channels?: number;
  filter?: string;
}

export interface Header {
  description?: string | null;
  count?: number;
  size?: Size;
  fields?: Record<string, string>;
  images?: Record<string, ImageSpec>;
  strands?: { length: number };
  population?: object;
  params?: Record<string, ParamSpec>;
  measures?: Record<string, unknown>;
  view: View;
}

export interface Hooks {
  code: string;
  functions: ("vertex" | "shade" | "prop")[];
  fields: string[];
}

export type InputName = "pointer" | "keys" | "camera";

export interface Model {
  name: string;
  header: Header;
  hooks: Hooks | null;
  inputs: InputName[];
}

export interface Access {
  access: "full" | "view";
  view_token?: string | null;
}

export interface Problem {
  code: string;
  message: string;
}

export interface Pointer {
  x: number;
  y: number;
  down: boolean;
}

export interface Settings {
  paused: boolean;
  rate: Rate;
  dt: number;
  params: Record<string, ParamValue>;
  camera: Camera | null;
  pointer: Pointer;
  keys: number[];
}

export interface Session extends Settings {
  name: string;
  model: string;
  source_hash: string;
  count: number;
  alive: number;
  size: Size | null;
  device: { name: string; kind: "gpu" | "cpu" };
  status: "running" | "paused" | "failed";
  step: number;
  error: Problem | null;
  warning?: string | null;
  recovering?: boolean;
  steps_per_second: number;
}

export interface Stats {
  measures: Record<string, number | null>;
}
