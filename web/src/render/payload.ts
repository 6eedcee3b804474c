import { DataTexture, RGBAIntegerFormat, UnsignedIntType } from "three";
import type { Field, PointFrame } from "../api/frame";

// shaders/frame.glsl knows this width.
const ROW_TEXELS = 2048;
const ROW_WORDS = 4 * ROW_TEXELS;

function describe({ offset, levels }: Field) {
  const each = (key: "origin" | "scale") => [0, 1, 2, 3].map((k) => levels?.[k]?.[key] ?? 0);
  return { offset, origin: each("origin"), scale: each("scale") };
}

/** A frame's payload on the GPU, as it came. Shaders can thus read any number of fields, of any particle. */
export class Payload {
  private words = new Uint32Array();
  readonly uniforms = {
    shoal_payload: { value: new DataTexture() },
    shoal_origin: { value: [0, 0, 0] },
    shoal_scale: { value: [0, 0, 0] },
    shoal_escapes: { value: 0 },
    shoal_fields: { value: [] as ReturnType<typeof describe>[] },
  };

  load({ payload, origin, scale, escapes, fields }: PointFrame): void {
    const { uniforms } = this;
    this.reserve(Math.floor(payload.length / 4 / ROW_WORDS) + 1);
    new Uint8Array(this.words.buffer).set(payload);
    // An escaped point is told where its record is, which saves the shader a search.
    const levels = new Uint16Array(this.words.buffer);
    for (let record = 0; record < escapes.count; record++) {
      const point = this.words[escapes.offset / 4 + 4 * record] as number;
      levels[3 * point + 1] = record & 0xffff;
      levels[3 * point + 2] = record >> 16;
    }
    uniforms.shoal_payload.value.needsUpdate = true;
    uniforms.shoal_origin.value = origin;
    uniforms.shoal_scale.value = scale;
    uniforms.shoal_escapes.value = escapes.offset;
    uniforms.shoal_fields.value = [...fields.values()].map(describe);
  }

  dispose(): void {
    this.uniforms.shoal_payload.value.dispose();
  }

  // With room to spare, as populations and escape lists change their size in every frame.
  private reserve(rows: number): void {
    const held = this.words.length / ROW_WORDS;
    if (rows <= held && 4 * rows > held) return;
    const roomy = Math.ceil(1.2 * rows);
    this.dispose();
    this.words = new Uint32Array(roomy * ROW_WORDS);
    const texture = new DataTexture(this.words, ROW_TEXELS, roomy, RGBAIntegerFormat, UnsignedIntType);
    this.uniforms.shoal_payload.value = texture;
  }
}
