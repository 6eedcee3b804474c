// Defines what kernels/draw/particle.glsl asks of its host.
import type { Field } from "../api/frame";
import type { Header, Hooks } from "../api/types";
import { fieldType, hookFields } from "./hooks";
import frameSource from "./shaders/frame.glsl";
import glideSource from "./shaders/glide.glsl";

export interface Loading {
  header: Header;
  hooks: Hooks | null;
  /** Those of the frames. */
  fields: Map<string, Field>;
  colorField: string;
  /** Whether particles are drawn between two frames. */
  glides: boolean;
}

const fieldAt = ({ fields }: Loading, name: string) =>
  `shoal_fields[${2 * [...fields.keys()].indexOf(name)} + shoal_past]`;

function storedSource(loading: Loading): string {
  const { header, hooks, fields, colorField } = loading;
  const read = (name: string) => {
    const field = fields.get(name);
    return field ? `shoal_${field.type}(${fieldAt(loading, name)}, shoal_index, ${field.components}u)` : "0";
  };
  const length = hooks && header.strands?.length;
  const lines = [
    `p.id = ${fields.has("id") ? `${read("id")}.x` : "shoal_index"};`,
    "p.position = shoal_position(shoal_index);",
    ...(length ? [`p.strand = p.id / ${length}u;`, `p.vertex = p.id % ${length}u;`] : []),
    ...hookFields(hooks).map((name) => `p.${name} = ${fieldType(header, name)}(${read(name)});`),
  ];
  return `uniform ShoalField shoal_fields[${2 * Math.max(fields.size, 1)}];
Particle shoal_stored(uint shoal_index) { Particle p; ${lines.join(" ")} return p; }
vec4 shoal_stored_color(uint shoal_index) { return vec4(${read(colorField)}); }`;
}

const STILL_SOURCE = `Particle shoal_particle(uint index) { return shoal_stored(index); }
vec4 shoal_color_value(uint index) { return shoal_stored_color(index); }`;

function glidingSource(loading: Loading): string {
  const { header, hooks, fields, colorField } = loading;
  const isFloat = (name: string) => /^[fv]/.test(fieldType(header, name));
  const moving = ["position", ...hookFields(hooks).filter(isFloat)];
  const part = fields.get(colorField)?.components === 1 ? ".x" : "";
  return `${glideSource}
vec4 shoal_glided_color;
Particle shoal_particle(uint index) {
  Particle p = shoal_stored(index);
  shoal_glided_color = shoal_stored_color(index);
  if (shoal_glide >= 1.0) return p;
  shoal_past = 1;
  uint before = ${header.population && fields.has("id") ? `shoal_find(${fieldAt(loading, "id")}, p.id)` : "index"};
  Particle q = shoal_stored(before == SHOAL_NOWHERE ? 0u : before);
  vec4 color = shoal_stored_color(before == SHOAL_NOWHERE ? 0u : before);
  shoal_past = 0;
  if (before == SHOAL_NOWHERE || shoal_leaps(q.position, p.position)) return p;
  ${moving.map((name) => `p.${name} = shoal_between(q.${name}, p.${name});`).join(" ")}
  ${isFloat(colorField) ? `shoal_glided_color${part} = shoal_between(color${part}, shoal_glided_color${part});` : ""}
  return p;
}
vec4 shoal_color_value(uint index) { return shoal_glided_color; }`;
}

export function loaderSource(loading: Loading): string {
  return [frameSource, storedSource(loading), loading.glides ? glidingSource(loading) : STILL_SOURCE].join("\n");
}
