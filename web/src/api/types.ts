// The parts of docs/api.md and docs/models.md that the viewer reads.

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

export interface View {
  color?: string | null;
  colormap?: string;
  range?: [number, number] | null;
  blend?: "solid" | "additive";
  size?: number | null;
  orbit?: number;
}

export interface Header {
  description?: string | null;
  count: number;
  params?: Record<string, ParamSpec>;
  measures?: Record<string, unknown>;
  view?: View;
}

export interface Model {
  name: string;
  header: Header;
}

export interface Problem {
  code: string;
  message: string;
}

export interface Settings {
  paused: boolean;
  rate: Rate;
  dt: number;
  params: Record<string, ParamValue>;
}

export interface Session extends Settings {
  name: string;
  model: string;
  count: number;
  device: { name: string; kind: "gpu" | "cpu" };
  camera: Camera | null;
  status: "running" | "paused" | "failed";
  step: number;
  error: Problem | null;
  steps_per_second: number;
}

export interface Stats {
  measures: Record<string, number | null>;
}
