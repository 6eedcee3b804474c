// Reads the `u16` frames of proto/stream.md. The arrays are views on the message, which go to the GPU as they are.
import type { Vec3 } from "./types";

interface FrameHeader {
  seq: number;
  step: number;
  time: number;
  count: number;
  total: number;
  origin: Vec3;
  scale: Vec3;
  escapes: { count: number; offset: number };
  fields?: { name: string; type: "f32" | "i32" | "u32"; components: number; offset: number }[];
}

export interface Field {
  components: number;
  values: Float32Array;
}

export interface Frame extends Omit<FrameHeader, "escapes" | "fields"> {
  quantised: Uint16Array;
  /** Two views on the same records of four words: a point's index, then its x, y and z. */
  escapes: { count: number; words: Uint32Array; floats: Float32Array };
  fields: Map<string, Field>;
}

export const ESCAPED = 65535;

export function decodeFrame(message: ArrayBuffer): Frame {
  const headerBytes = new DataView(message).getUint32(0, true);
  const header: FrameHeader = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, headerBytes)));
  const payload = 4 + headerBytes;

  const fields = new Map<string, Field>();
  for (const { name, type, components, offset } of header.fields ?? []) {
    const values = new Float32Array(message, payload + offset, header.count * components);
    if (type !== "f32") {
      const integers = new (type === "i32" ? Int32Array : Uint32Array)(message, payload + offset, values.length);
      for (let i = 0; i < values.length; i++) values[i] = integers[i] as number;
    }
    fields.set(name, { components, values });
  }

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
