import { Vector2, type WebGLRenderer } from "three";
import type { Points } from "../api/frame";
import type { Header, Hooks, Model, Session } from "../api/types";
import { Coloring, VECTOR_MAPS } from "./coloring";
import { ShaderError } from "./gl";
import { paramsUniform } from "./hooks";
import { createTargets, Passes } from "./passes";
import { Payload } from "./payload";
import { type Grids, type MeshShape, meshShape, refined } from "./shapes";
import type { Skin } from "./skin";
import type { Sight } from "./stage";
import { ViewUniform } from "./view";

const MAX_TARGET_PIXELS = 9e6;

const layoutOf = ({ format, fields }: Points) =>
  JSON.stringify([format, ...[...fields].map(([name, { type, components }]) => [name, type, components])]);

/** Draws every view of particles: into half-float targets first, and from there with occlusion or glow to the canvas. */
export class ParticleDrawing {
  private readonly header: Header;
  private readonly builtIn: MeshShape | null;
  private readonly payload = new Payload();
  private readonly targets = createTargets();
  private readonly view = new ViewUniform();
  private readonly uniforms;
  private hooks: Hooks | null;
  private passes: Passes | null = null;
  private planKey = "";
  private frame: Points | null = null;
  private pastTime = 0;
  /** It stays so once it has been, as a change needs new programs. */
  private glides = false;
  private wanted: Coloring;
  private coloring: Coloring;

  constructor(
    model: Model,
    private readonly skin: Skin,
    private readonly onHooksRefused: (message: string) => void,
  ) {
    const { targets } = this;
    const { view } = model.header;
    this.header = model.header;
    this.hooks = model.hooks;
    this.wanted = this.coloring = new Coloring(model.header, null);
    this.builtIn = view.draw === "mesh" ? meshShape(view.mesh) : null;
    this.uniforms = {
      ...this.payload.uniforms,
      params: { value: {} },
      sim: { value: { time: 0, dt: 0, count: 0 } },
      shoal_view: { value: this.view },
      shoal_glide: { value: 1 },
      shoal_ramp: { value: this.coloring.ramp },
      shoal_component: { value: 0 },
      shoal_map: { value: 0 },
      shoal_range: { value: [0, 1] },
      shoal_floor: { value: 0 },
      shoal_brightness: { value: 1 },
      shoal_size: { value: new Vector2() },
      shoal_glow_size: { value: new Vector2() },
      shoal_shadow: { value: targets.shadow.depthTexture },
      shoal_density: { value: targets.density.texture },
      shoal_picture: { value: targets.picture.texture },
      shoal_texture: skin.texture,
      shoal_glow: { value: targets.glow.texture },
    };
  }

  /** Returns whether the session has changed in a way that shows. */
  follow(session: Session): boolean {
    const { params, sim } = this.uniforms;
    if (!this.hooks) return false;
    const before = JSON.stringify([params, sim]);
    params.value = paramsUniform(this.header, session);
    Object.assign(sim.value, { dt: session.dt, count: session.count });
    return JSON.stringify([params, sim]) !== before;
  }

  setColoring(coloring: Coloring): void {
    this.wanted = coloring;
    this.recolor();
  }

  /** Returns whether it will glide from the frame before, which takes the same particles in both. */
  load(frame: Points, mayGlide: boolean): boolean {
    const last = this.frame;
    const alike = mayGlide && last && frame.format === "u16" && layoutOf(last) === layoutOf(frame);
    const same = alike && (this.header.population || (last.total === frame.total && last.count === frame.count));
    const past = same ? last : null;
    this.frame = frame;
    this.pastTime = past?.time ?? frame.time;
    this.glides ||= past !== null;
    this.payload.load(frame, past);
    this.skin.follow(frame.scene);
    this.recolor();
    return past !== null;
  }

  draw(renderer: WebGLRenderer, sight: Sight): void {
    if (!this.frame) return;
    try {
      this.drawFrame(this.frame, renderer, sight);
    } catch (error) {
      if (!(error instanceof ShaderError && this.hooks)) throw error;
      this.hooks = null;
      this.onHooksRefused(error.message);
      this.draw(renderer, sight);
    }
  }

  dispose(): void {
    for (const part of [this.passes, this.payload, this.skin, ...Object.values(this.targets)]) part?.dispose();
  }

  private get mesh(): MeshShape | null {
    return this.builtIn ?? this.skin.shape;
  }

  private recolor(): void {
    const { frame, wanted, uniforms } = this;
    if (!frame || !wanted.isIn(frame)) return;
    this.coloring = wanted;
    uniforms.shoal_ramp.value = wanted.ramp;
    uniforms.shoal_range.value = wanted.range(frame);
    uniforms.shoal_component.value = wanted.component;
    uniforms.shoal_map.value = VECTOR_MAPS.indexOf(wanted.colormap) + 1;
  }

  private passesFor(frame: Points): Passes {
    const { header, hooks, coloring } = this;
    const { format, fields, scene } = frame;
    const form = this.skin.form(scene);
    const colorMode = coloring.paint ? ("CHOSEN" as const) : coloring.mode;
    const choices = { form, colorMode, colorField: coloring.field, glides: this.glides && format === "u16" };
    const key = JSON.stringify([layoutOf(frame), choices, hooks !== null, scene.mesh]);
    if (this.passes && key === this.planKey) return this.passes;
    this.passes?.dispose();
    this.planKey = key;
    const plan = { ...choices, header, hooks, format, fields, shape: this.mesh, girth: scene.mesh?.girth ?? 1 };
    this.passes = new Passes(plan, this.targets, this.uniforms);
    return this.passes;
  }

  private drawFrame(frame: Points, renderer: WebGLRenderer, { rig, look, glide }: Sight): void {
    const { view, uniforms, header } = this;
    const passes = this.passesFor(frame);
    const { scene } = frame;
    const canvas = renderer.getSize(uniforms.shoal_size.value);
    this.resize(canvas, renderer.getPixelRatio());

    // Props and the floor need shadows where the particles are few, or all in one place.
    const radius = Math.max(scene.radius, passes.scenery ? 0.7 * rig.span : 0);
    view.aim(rig, { ...scene, radius }, passes.scenery);
    view.count = frame.count;
    view.size = look.size * scene.size;
    uniforms.shoal_floor.value = (header.view.floor ?? 0) - view.eye.y;
    uniforms.shoal_brightness.value = look.brightness;
    uniforms.shoal_glide.value = glide.share;
    uniforms.sim.value.time = frame.time - (1 - glide.share) * (frame.time - this.pastTime);

    const length = scene.form === "strands" ? (header.strands?.length ?? 2) : 1;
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
}
