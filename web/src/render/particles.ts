import { Vector2, Vector3, type WebGLRenderer } from "three";
import type { Frame, PointFrame } from "../api/frame";
import type { StreamOptions } from "../api/stream";
import type { Header, Hooks, Model, Session } from "../api/types";
import { fitColoring, rampColors } from "./coloring";
import { ShaderError } from "./gl";
import { hookFields, paramsUniform, readsId } from "./hooks";
import { createTargets, type Form, Passes } from "./passes";
import { Payload } from "./payload";
import type { CameraRig } from "./rig";
import { type Grids, type MeshShape, meshLimit, meshShape, refined } from "./shapes";
import type { Area, Drawing, Look } from "./stage";
import { type Extent, surveyExtent } from "./survey";
import { ViewUniform } from "./view";

const MAX_TARGET_PIXELS = 9e6;

export interface ParticleEvents {
  /** The frames that arrive are not precise enough. */
  optionsChanged(): void;
  /** Gives the most meshes that are drawn if there are more particles than that, or else null. */
  pointsForMeshes(limit: number | null): void;
  hooksRefused(message: string): void;
}

/** Draws every view of particles: into half-float targets first, and from there with occlusion or glow to the canvas. */
export class ParticleDrawing implements Drawing {
  private readonly header: Header;
  private readonly mesh: MeshShape | null;
  private readonly payload = new Payload();
  private readonly targets = createTargets();
  private readonly view = new ViewUniform();
  private readonly uniforms;
  private hooks: Hooks | null;
  private passes: Passes | null = null;
  private planKey = "";
  private frame: PointFrame | null = null;
  private extent: Extent = { centre: new Vector3(), radius: 1 };
  private capacity = 0;
  private exact = false;

  constructor(
    private readonly model: Model,
    private readonly events: ParticleEvents,
  ) {
    const { targets } = this;
    const { view } = model.header;
    this.header = model.header;
    this.hooks = model.hooks;
    this.mesh = view.draw === "mesh" ? meshShape(view.mesh) : null;
    this.uniforms = {
      ...this.payload.uniforms,
      params: { value: {} },
      sim: { value: { time: 0, dt: 0, count: 0 } },
      shoal_view: { value: this.view },
      shoal_ramp: { value: rampColors(view) },
      shoal_range: { value: [0, 1] },
      shoal_floor: { value: 0 },
      shoal_brightness: { value: 1 },
      shoal_size: { value: new Vector2() },
      shoal_glow_size: { value: new Vector2() },
      shoal_shadow: { value: targets.shadow.depthTexture },
      shoal_density: { value: targets.density.texture },
      shoal_picture: { value: targets.picture.texture },
      shoal_glow: { value: targets.glow.texture },
    };
  }

  // A hook can magnify any rounding, so it gets exact fields, unless points are standing in for its meshes anyway.
  options(maxPoints: number): StreamOptions {
    const { header, hooks } = this.model;
    const idsDiffer = Boolean(header.population) || this.capacity > maxPoints;
    const fields = new Set([header.view.color, ...hookFields(hooks), readsId(hooks) && idsDiffer && "id"]);
    const standIns = !header.population && this.tooManyForMeshes(Math.min(this.capacity, maxPoints));
    const exact = this.exact || (hookFields(hooks).length > 0 && !standIns);
    const names = [...fields].filter(Boolean).join(",");
    return { format: "u16", max_points: maxPoints, fields: names, field_bits: exact ? 32 : 8 };
  }

  follow(session: Session): boolean {
    const { params, sim } = this.uniforms;
    const [width = 0, height = 0] = this.header.images?.position?.size ?? session.size ?? [];
    this.capacity = this.header.view.texels ? width * height : session.count;
    if (!this.hooks) return false;
    const before = JSON.stringify([params, sim]);
    params.value = paramsUniform(this.header, session);
    Object.assign(sim.value, { dt: session.dt, count: session.count });
    return JSON.stringify([params, sim]) !== before;
  }

  load(frame: Frame): Extent | null {
    if (frame.format !== "u16") return null;
    const { view } = this.header;
    this.frame = frame;
    this.payload.load(frame);
    this.uniforms.sim.value.time = frame.time;
    this.events.pointsForMeshes(this.mesh && this.tooManyForMeshes(frame.count) ? meshLimit(this.mesh) : null);
    if (frame.count === 0) return null;

    const field = frame.fields.get(view.color ?? "");
    const coloring = field && fitColoring(view, field);
    if (coloring) this.uniforms.shoal_range.value = coloring.range;
    // It stays so, or a field on the edge would restart the stream again and again.
    if (coloring?.tooCoarse && !this.exact) {
      this.exact = true;
      this.events.optionsChanged();
    }
    // The outskirts of a glowing cloud are faint, so its core is what to frame and expose for.
    const form = this.form(frame);
    this.extent = surveyExtent(frame, form === "glow" ? 0.75 : 0.98);
    if (form !== "glow" && form !== "points") this.extent.radius += (view.size ?? 0) / 2;
    return this.extent;
  }

  area(free: Area): Area {
    return free;
  }

  draw(renderer: WebGLRenderer, rig: CameraRig, look: Look): void {
    if (!this.frame) return;
    try {
      this.drawFrame(this.frame, renderer, rig, look);
    } catch (error) {
      if (!(error instanceof ShaderError && this.hooks)) throw error;
      this.hooks = null;
      this.events.hooksRefused(error.message);
      this.draw(renderer, rig, look);
    }
  }

  dispose(): void {
    for (const part of [this.passes, this.payload, ...Object.values(this.targets)]) part?.dispose();
  }

  private tooManyForMeshes(count: number): boolean {
    return this.mesh !== null && count > meshLimit(this.mesh);
  }

  private form({ count }: PointFrame): Form {
    const { draw, blend } = this.header.view;
    if (draw === "spheres" || draw === "strands" || (draw === "mesh" && !this.tooManyForMeshes(count))) return draw;
    return blend === "additive" ? "glow" : "points";
  }

  private passesFor(frame: PointFrame): Passes {
    const { header, hooks } = this;
    const { fields } = frame;
    const form = this.form(frame);
    const layout = [...fields].map(([name, { type, components }]) => [name, type, components]);
    const key = JSON.stringify([form, layout, hooks !== null]);
    if (this.passes && key === this.planKey) return this.passes;
    this.passes?.dispose();
    this.planKey = key;
    this.passes = new Passes({ header, hooks, form, fields }, this.targets, this.uniforms);
    return this.passes;
  }

  private drawFrame(frame: PointFrame, renderer: WebGLRenderer, rig: CameraRig, look: Look): void {
    const { view, uniforms, header } = this;
    const passes = this.passesFor(frame);
    const form = this.form(frame);
    const canvas = renderer.getSize(uniforms.shoal_size.value);
    this.resize(canvas, renderer.getPixelRatio());

    // Props and the floor need shadows where the particles are few, or all in one place.
    const radius = Math.max(this.extent.radius, passes.scenery ? 0.7 * rig.span : 0);
    view.aim(rig, { ...this.extent, radius }, passes.scenery);
    view.count = frame.count;
    view.size = look.size * (header.view.size ?? this.extent.radius * this.fittedSize(frame));
    uniforms.shoal_floor.value = (header.view.floor ?? 0) - view.eye.y;
    uniforms.shoal_brightness.value = look.brightness;

    const length = form === "strands" ? (header.strands?.length ?? 2) : 1;
    passes.setCount(frame.count / length, this.grids(length, canvas.y));
    for (const layer of passes.layers) {
      const { height } = layer.target === this.targets.glow ? layer.target : this.targets.picture;
      view.samples = height / canvas.y;
      view.pixel = 2 / (view.lens.y * height);
      layer.draw(renderer);
    }
  }

  // Solids have hard edges, so they are drawn at two samples a CSS pixel each way. Glowing points filter themselves.
  private resize({ x, y }: Vector2, ratio: number): void {
    const { picture, glow } = this.targets;
    const affordable = Math.min(Math.sqrt(MAX_TARGET_PIXELS / (x * y)), 4096 / Math.max(x, y));
    const samples = Math.max(ratio, Math.min(2, affordable));
    picture.setSize(Math.floor(x * samples), Math.floor(y * samples));
    glow.setSize(Math.floor(x * ratio), Math.floor(y * ratio));
    this.uniforms.shoal_glow_size.value.set(glow.width, glow.height);
  }

  private grids(strandLength: number, canvasHeight: number): Grids {
    const { size, lens, centre, radius, count } = this.view;
    if (!this.mesh) return [[Math.max(strandLength - 1, 1), 1]];
    const nearest = Math.max(centre.length() - radius, size);
    return refined(this.mesh, count, (size * lens.y * canvasHeight) / (2 * nearest));
  }

  /** A particle's size as a share of the cloud's radius. Few points stay apart, and many close up into a surface. */
  private fittedSize({ count: living, total }: PointFrame): number {
    const { view, strands, population } = this.header;
    // A population's particles would otherwise swell and shrink as it changes.
    const count = population && total > 0 ? (this.capacity * living) / total : Math.max(living, 1);
    if (view.draw === "strands") return Math.min(0.4 * Math.sqrt((strands?.length ?? 1) / count), 0.03);
    if (view.draw !== "points") return Math.min(0.75 / Math.cbrt(count), 0.3) / Math.sqrt(this.mesh?.girth ?? 1);
    const layers = view.blend === "additive" ? 0.5 * (count / 4096) ** 0.4 : 0.75 * (count / 4096) ** 0.28;
    return Math.min(2 * Math.sqrt(layers / count), 0.07);
  }
}
