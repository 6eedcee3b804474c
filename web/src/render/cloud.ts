import { BufferAttribute, BufferGeometry, DynamicDrawUsage, Matrix4, type TypedArray } from "three";
import { ESCAPED, FIELD_ARRAYS, type Field, type Frame } from "../api/frame";
import { sampleIndices } from "./survey";

/** This many points are enough to cast the cloud's soft shadow. */
export const SHADOW_POINTS = 32768;

function attribute(array: TypedArray, components: number, normalised = false): BufferAttribute {
  return new BufferAttribute(array, components, normalised).setUsage(DynamicDrawUsage);
}

function valueAttribute({ type, components }: Field, array: TypedArray): BufferAttribute {
  return attribute(array, components, type === "u8");
}

function refill(geometry: BufferGeometry, name: string, array: TypedArray): void {
  const target = geometry.getAttribute(name) as BufferAttribute;
  target.array = array;
  target.needsUpdate = true;
}

/** A frame's points on the GPU. Buffers are replaced only when their shape changes or the escapes outgrow theirs. */
export class Cloud {
  /** Positions are 0 to 1 within `box`. Escaped points are still in it, at (1, 1, 1). */
  readonly bulk = new BufferGeometry();
  /** An indexed sample that shares the bulk's buffer. */
  readonly sample = new BufferGeometry();
  /** Exact positions. */
  readonly escapes = new BufferGeometry();
  readonly box = new Matrix4();
  count = 0;
  private colorType: Field["type"] | undefined;
  private escapeCapacity = 0;

  load(frame: Frame, color: Field | undefined): void {
    if (frame.count !== this.count || color?.type !== this.colorType) this.allocateBulk(frame, color);
    refill(this.bulk, "position", frame.quantised);
    if (color) refill(this.bulk, "value", color.values);
    const [x, y, z] = frame.scale;
    this.box.makeScale(x * ESCAPED, y * ESCAPED, z * ESCAPED).setPosition(...frame.origin);
    this.loadEscapes(frame, color);
  }

  dispose(): void {
    for (const geometry of [this.bulk, this.sample, this.escapes]) geometry.dispose();
  }

  private allocateBulk(frame: Frame, color: Field | undefined): void {
    this.bulk.dispose();
    this.sample.dispose();
    this.count = frame.count;
    this.colorType = color?.type;
    this.escapeCapacity = 0;
    const position = attribute(frame.quantised, 3, true);
    this.bulk.setAttribute("position", position);
    if (color) this.bulk.setAttribute("value", valueAttribute(color, color.values));
    this.sample.setAttribute("position", position);
    this.sample.setIndex(new BufferAttribute(sampleIndices(frame.count, SHADOW_POINTS), 1));
  }

  private loadEscapes({ escapes }: Frame, color: Field | undefined): void {
    if (escapes.count >= this.escapeCapacity) {
      this.escapes.dispose();
      this.escapeCapacity = Math.max(1024, 2 * escapes.count);
      this.escapes.setAttribute("position", attribute(new Float32Array(3 * this.escapeCapacity), 3));
      if (color) {
        const values = new FIELD_ARRAYS[color.type](color.components * this.escapeCapacity);
        this.escapes.setAttribute("value", valueAttribute(color, values));
      }
    }
    this.escapes.setDrawRange(0, escapes.count);
    if (escapes.count === 0) return;

    const positions = this.escapes.getAttribute("position").array;
    for (let i = 0; i < escapes.count; i++) {
      for (let axis = 0; axis < 3; axis++) positions[3 * i + axis] = escapes.floats[4 * i + 1 + axis] as number;
    }
    refill(this.escapes, "position", positions);
    if (!color) return;

    const { components } = color;
    const values = this.escapes.getAttribute("value").array;
    for (let i = 0; i < escapes.count; i++) {
      const from = (escapes.words[4 * i] as number) * components;
      for (let k = 0; k < components; k++) values[components * i + k] = color.values[from + k] as number;
    }
    refill(this.escapes, "value", values);
  }
}
