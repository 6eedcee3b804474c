import type { Frame, PointFormat } from "../api/frame";
import type { Content } from "../api/stream";
import type { Model } from "../api/types";
import { Coloring } from "./coloring";
import { componentCount, fieldType, hookFields, readsId } from "./hooks";

/** Which fields the browser needs to draw a model's points, and how finely. */
export class Needs {
  /** It stays so, or a field on the edge would restart the stream again and again. */
  private exact = false;
  private mostMeshes = Infinity;

  constructor(
    private readonly model: Model,
    private coloring = new Coloring(model.header, null),
  ) {}

  setColoring(coloring: Coloring): void {
    this.exact &&= coloring.field === this.coloring.field;
    this.coloring = coloring;
  }

  learn(frame: Frame): void {
    this.mostMeshes = frame.scene?.mesh?.most ?? Infinity;
    if ("count" in frame && frame.count > 0) this.exact ||= this.coloring.tooCoarse(frame);
  }

  // A hook can magnify any rounding, so it gets exact fields, unless points are standing in for its meshes anyway.
  content(format: PointFormat, maxPoints: number, capacity: number): Content {
    const { header, hooks } = this.model;
    const idsDiffer = format === "packed" || Boolean(header.population) || capacity > maxPoints;
    // Gliding finds a population's particles in the frame before by their ids.
    const ids = (readsId(hooks) && idsDiffer) || (format === "u16" && header.population);
    const fields = new Set([this.coloring.field, ...hookFields(hooks), ids && "id"]);
    const standIns = !header.population && Math.min(capacity, maxPoints) > this.mostMeshes;
    const exact = this.exact || (hookFields(hooks).length > 0 && !standIns);
    return { format, max_points: maxPoints, fields: [...fields].filter(Boolean).join(","), field_bits: exact ? 32 : 8 };
  }

  /** For each point. */
  fieldBytes({ fields, field_bits }: Content): number {
    const types = fields ? fields.split(",").map((name) => fieldType(this.model.header, name)) : [];
    const bytes = (type: string) => componentCount(type) * (field_bits === 8 && /^[fv]/.test(type) ? 1 : 4);
    return types.reduce((sum, type) => sum + bytes(type), 0);
  }
}
