// The GLSL and the uniforms that connect a model's draw hooks to the stream.
import noHooks from "../../../kernels/draw/no_hooks.glsl";
import type { Field } from "../api/frame";
import type { Header, Hooks, Session } from "../api/types";
import frameSource from "./shaders/frame.glsl";

/** The streamed fields that the hooks read, besides the position. */
export function hookFields(hooks: Hooks | null): string[] {
  return hooks?.fields.filter((name) => name !== "position") ?? [];
}

export function readsId(hooks: Hooks | null): boolean {
  return /\.\s*(id|strand)\b/.test(hooks?.code ?? "");
}

export function hookSource(hooks: Hooks | null): string {
  return hooks?.code ?? noHooks;
}

export function fieldType({ view, fields, images }: Header, name: string): string | undefined {
  return view.texels ? ["float", "vec2", "vec3", "vec4"][(images?.[name]?.channels ?? 4) - 1] : fields?.[name];
}

/** Defines what kernels/draw/particle.glsl asks of its host, for frames with these fields. */
export function loaderSource(header: Header, hooks: Hooks | null, fields: Map<string, Field>): string {
  const readers = new Map(
    [...fields].map(([name, { type, components }], i) => [
      name,
      `shoal_${type}(shoal_fields[${i}], shoal_index, ${components}u)`,
    ]),
  );
  const length = hooks && header.strands?.length;
  const lines = [
    `p.id = ${readers.has("id") ? `${readers.get("id")}.x` : "shoal_index"};`,
    "p.position = shoal_position(shoal_index);",
    ...(length ? [`p.strand = p.id / ${length}u;`, `p.vertex = p.id % ${length}u;`] : []),
    ...hookFields(hooks).map((name) => `p.${name} = ${fieldType(header, name)}(${readers.get(name) ?? 0});`),
  ];
  return `${frameSource}
uniform ShoalField shoal_fields[${Math.max(fields.size, 1)}];
Particle shoal_particle(uint shoal_index) { Particle p; ${lines.join(" ")} return p; }
vec4 shoal_color_value(uint shoal_index) { return vec4(${readers.get(header.view.color ?? "") ?? 0}); }`;
}

/** The value of the uniform `params`: arrays are flat and of their full length, and have a count. */
export function paramsUniform({ params = {} }: Header, session: Session): Record<string, unknown> {
  const entries = Object.entries(params).flatMap(([name, { type, default: usual }]): [string, unknown][] => {
    const value = session.params[name] ?? usual;
    const array = /(\d?)\[(\d+)\]/.exec(type);
    if (!array || !Array.isArray(value)) return [[name, value]];
    const given = value.flat();
    const padded = Array.from({ length: Number(array[1] || 1) * Number(array[2]) }, (_, i) => Number(given[i] ?? 0));
    return [
      [name, padded],
      [`${name}_count`, value.length],
    ];
  });
  return Object.fromEntries(entries);
}
