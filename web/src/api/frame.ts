// Reads the `u16` and `jpeg` frames of proto/stream.md. The arrays are views on the message.
import type { Vec3 } from "./types";

const FIELD_ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array, u8: Uint8Array };

type FieldEntry = { name: string; components: number; offset: number } & (
  | { type: "f32" | "i32" | "u32" }
  | ({ type: "u8" } & Record<keyof Levels, number[]>)
);

interface Stamp {
  seq: number;
  step: number;
  time: number;
}

interface PointsHeader extends Stamp {
  format: "u16";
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
  /** Of `values` in the payload, in bytes. */
  offset: number;
  values: Float32Array | Int32Array | Uint32Array | Uint8Array;
  /** One for each component of a `u8` field. */
  levels?: Levels[];
}

export interface PointFrame extends Omit<PointsHeader, "fields"> {
  payload: Uint8Array;
  quantised: Uint16Array;
  fields: Map<string, Field>;
}

export interface PictureFrame extends Stamp {
  format: "jpeg";
  bitmap: ImageBitmap;
}

export type Frame = PointFrame | PictureFrame;

export const ESCAPED = 65535;

function decodeField(entry: FieldEntry, message: ArrayBuffer, payload: number, count: number): Field {
  const { type, components, offset } = entry;
  const values = new FIELD_ARRAYS[type](message, payload + offset, count * components);
  const field = { type, components, offset, values };
  if (entry.type !== "u8") return field;
  const levels = entry.origin.map((origin, k) => ({
    origin,
    scale: entry.scale[k],
    min: entry.min[k],
    max: entry.max[k],
  }));
  return { ...field, levels: levels as Levels[] };
}

export async function decodeFrame(message: ArrayBuffer): Promise<Frame> {
  const headerBytes = new DataView(message).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(message, 4, headerBytes));
  const header: PointsHeader | Omit<PictureFrame, "bitmap"> = JSON.parse(text);
  const start = 4 + headerBytes;
  const payload = new Uint8Array(message, start);
  if (header.format === "jpeg") return { ...header, bitmap: await createImageBitmap(new Blob([payload])) };

  const fields = new Map(header.fields.map((entry) => [entry.name, decodeField(entry, message, start, header.count)]));
  return { ...header, payload, quantised: new Uint16Array(message, start, 3 * header.count), fields };
}
