// Reads the `u16` frames of proto/stream.md. The arrays are views on the message, which go to the GPU as they are.
import type { Vec3 } from "./types";

export const FIELD_ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array, u8: Uint8Array };

type FieldEntry = { name: string; components: number; offset: number } & (
  | { type: "f32" | "i32" | "u32" }
  | ({ type: "u8" } & Record<keyof Levels, number[]>)
);

interface FrameHeader {
  seq: number;
  step: number;
  time: number;
  count: number;
  total: number;
  origin: Vec3;
  scale: Vec3;
  escapes: { count: number; offset: number };
  fields: FieldEntry[];
}

/** A component's level n stands for `origin + scale * n`. Before clamping, its values ran from `min` to `max`. */
interface Levels {
  origin: number;
  scale: number;
  min: number;
  max: number;
}

export interface Field {
  type: keyof typeof FIELD_ARRAYS;
  components: number;
  values: Float32Array | Int32Array | Uint32Array | Uint8Array;
  /** One for each component of a `u8` field. */
  levels?: Levels[];
}

export interface Frame extends Omit<FrameHeader, "escapes" | "fields"> {
  quantised: Uint16Array;
  /** Two views on the same records of four words: a point's index, then its x, y and z. */
  escapes: { count: number; words: Uint32Array; floats: Float32Array };
  fields: Map<string, Field>;
}

export const ESCAPED = 65535;

function decodeField(entry: FieldEntry, message: ArrayBuffer, payload: number, count: number): Field {
  const { type, components, offset } = entry;
  const field = { type, components, values: new FIELD_ARRAYS[type](message, payload + offset, count * components) };
  if (entry.type !== "u8") return field;
  const levels = entry.origin.map((origin, k) => ({
    origin,
    scale: entry.scale[k],
    min: entry.min[k],
    max: entry.max[k],
  }));
  return { ...field, levels: levels as Levels[] };
}

export function decodeFrame(message: ArrayBuffer): Frame {
  const headerBytes = new DataView(message).getUint32(0, true);
  const header: FrameHeader = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, headerBytes)));
  const payload = 4 + headerBytes;

  const fields = new Map(
    header.fields.map((entry) => [entry.name, decodeField(entry, message, payload, header.count)]),
  );
  const { count, offset } = header.escapes;
  return {
    ...header,
    quantised: new Uint16Array(message, payload, 3 * header.count),
    escapes: {
      count,
      words: new Uint32Array(message, payload + offset, 4 * count),
      floats: new Float32Array(message, payload + offset, 4 * count),
    },
    fields,
  };
}
