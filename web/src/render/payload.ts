import { DataTexture, RGBAIntegerFormat, UnsignedIntType } from "three";
import { type Field, type Points, ROW_TEXELS } from "../api/frame";

function describe({ offset, levels }: Field) {
  const each = (key: "origin" | "scale") => [0, 1, 2, 3].map((k) => levels?.[k]?.[key] ?? 0);
  return { offset, origin: each("origin"), scale: each("scale") };
}

/**
 * The words of a frame, and of the one before, on the GPU as they came. Shaders can thus read any number of fields, of any
 * particle.
 */
export class Payload {
  readonly uniforms = {
    shoal_payload: { value: new DataTexture() },
    shoal_past_payload: { value: null as DataTexture | null },
    shoal_past_count: { value: 0 },
    shoal_layouts: { value: [] as Points["layout"][] },
    shoal_fields: { value: [] as ReturnType<typeof describe>[] },
  };
  private spare = new DataTexture();

  /** `past` is the frame that was loaded last, if it is to be kept. */
  load(frame: Points, past: Points | null): void {
    const { uniforms } = this;
    const { words, layout, fields } = frame;
    const texture = uniforms.shoal_payload;
    if (past) [texture.value, this.spare] = [this.spare, texture.value];
    const rows = words.length / (4 * ROW_TEXELS);
    if (texture.value.width !== ROW_TEXELS || texture.value.height !== rows) {
      texture.value.dispose();
      texture.value = new DataTexture(null, ROW_TEXELS, rows, RGBAIntegerFormat, UnsignedIntType);
    }
    texture.value.image.data = words;
    texture.value.needsUpdate = true;
    uniforms.shoal_past_payload.value = past ? this.spare : texture.value;
    uniforms.shoal_past_count.value = past?.count ?? 0;
    uniforms.shoal_layouts.value = [layout, past?.layout ?? layout];
    uniforms.shoal_fields.value = [...fields].flatMap(([name, field]) =>
      [field, past?.fields.get(name) ?? field].map(describe),
    );
  }

  dispose(): void {
    this.uniforms.shoal_payload.value.dispose();
    this.spare.dispose();
  }
}
