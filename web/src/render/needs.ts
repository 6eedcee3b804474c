import type { Frame, PointFormat } from "../api/frame";
import type { Content } from "../api/stream";
import type { Model } from "../api/types";
import { tooCoarse } from "./coloring";
import { fieldType, hookFields, readsId } from "./hooks";

/** Which fields the browser needs to draw a model's points, and how finely. */
export class Needs {
  /** It stays so, or a field on the edge would restart the stream again and again. */
  private exact = false;
  private mostMeshes = Infinity;

  constructor(private readonly model: Model) {}

  learn(frame: Frame): void {
    this.mostMeshes = frame.scene?.mesh?.most ?? Infinity;
    if ("count" in frame && frame.count > 0) this.exact ||= tooCoarse(this.model.header.view, frame);
  }

  // A hook can magnify any rounding, so it gets exact fields, unless points are standing in for its meshes anyway.
  content(format: PointFormat, maxPoints: number, capacity: number): Content {
    const { header, hooks } = this.model;
    const idsDiffer = format === "packed" || Boolean(header.population) || capacity > maxPoints;
    const fields = new Set([header.view.color, ...hookFields(hooks), readsId(hooks) && idsDiffer && "id"]);
    const standIns = !header.population && Math.min(capacity, maxPoints) > this.mostMeshes;
    const exact = this.exact || (hookFields(hooks).length > 0 && !standIns);
    return { format, max_points: maxPoints, fields: [...fields].filter(Boolean).join(","), field_bits: exact ? 32 : 8 };
  }

  /** For each point. */
  fieldBytes({ fields, field_bits }: Content): number {
    const types = fields ? fields.split(",").map((name) => fieldType(this.model.header, name) ?? "uint") : [];
    const bytes = (type: string) => Number(/\d/.exec(type) ?? 1) * (field_bits === 8 && /^[fv]/.test(type) ? 1 : 4);
    return types.reduce((sum, type) => sum + bytes(type), 0);
  }
}
