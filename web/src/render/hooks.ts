// The GLSL and the uniforms that connect a model's draw hooks to the stream.
import noHooks from "../../../kernels/draw/no_hooks.glsl";
import type { Header, Hooks, Session } from "../api/types";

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

/** The type of `id` stands for that of any name that is no field. */
export function fieldType({ view, fields, images }: Header, name: string): string {
  const image = view.texels && images?.[name];
  return (image ? ["float", "vec2", "vec3", "vec4"][(image.channels ?? 4) - 1] : fields?.[name]) ?? "uint";
}

export const componentCount = (type: string) => Number(/\d/.exec(type) ?? 1);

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
