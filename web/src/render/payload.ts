import { DataTexture, RGBAIntegerFormat, UnsignedIntType } from "three";
import { type Field, type Points, ROW_TEXELS } from "../api/frame";

function describe({ offset, levels }: Field) {
  const each = (key: "origin" | "scale") => [0, 1, 2, 3].map((k) => levels?.[k]?.[key] ?? 0);
  return { offset, origin: each("origin"), scale: each("scale") };
}

/** A frame's words on the GPU, as they came. Shaders can thus read any number of fields, of any particle. */
export class Payload {
  readonly uniforms = {
    shoal_payload: { value: new DataTexture() },
    shoal_layout: { value: {} },
    shoal_fields: { value: [] as ReturnType<typeof describe>[] },
  };

  load({ words, layout, fields }: Points): void {
    const { uniforms } = this;
    const texture = uniforms.shoal_payload;
    const rows = words.length / (4 * ROW_TEXELS);
    if (texture.value.width !== ROW_TEXELS || texture.value.height !== rows) {
      this.dispose();
      texture.value = new DataTexture(null, ROW_TEXELS, rows, RGBAIntegerFormat, UnsignedIntType);
    }
    texture.value.image.data = words;
    texture.value.needsUpdate = true;
    uniforms.shoal_layout.value = layout;
    uniforms.shoal_fields.value = [...fields.values()].map(describe);
  }

  dispose(): void {
    this.uniforms.shoal_payload.value.dispose();
  }
}
