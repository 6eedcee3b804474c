import { type PerspectiveCamera, Vector2, WebGLRenderer } from "three";
import type { Frame } from "../api/frame";
import type { Delivery } from "../api/stream";
import type { Session } from "../api/types";
import type { Coloring } from "./coloring";
import { Glide } from "./glide";
import type { ParticleDrawing } from "./particles";
import type { PictureDrawing, RemoteView } from "./pictures";
import { CameraRig, type Extent } from "./rig";
import { Stopwatch } from "./stopwatch";

/** What this viewer alone has chosen. Size and brightness are factors, and orbit is in degrees a second. */
export interface Look {
  size: number;
  brightness: number;
  orbit: number;
  /** Whether to glide from frame to frame. */
  smooth: boolean;
}

/** A part of the canvas, in CSS pixels from its upper left. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** How and where the session is seen. */
export interface Sight {
  rig: CameraRig;
  look: Look;
  glide: Glide;
  /** In CSS pixels, each of which has `ratio` of the display's each way. */
  canvas: Vector2;
  ratio: number;
  /** The part that is not under the controls. */
  free: Area;
}

/** What shows each kind of frame. An image has no particles. */
export interface Drawings {
  particles: ParticleDrawing | null;
  pictures: PictureDrawing;
}

export interface StageEvents {
  /** The camera, the look or the window has changed. */
  sightChanged(): void;
  taken(delivery: Delivery): void;
  drawn(): void;
  pointsDrawn(count: number, ms: number): void;
}

/** A fade smooths less than true motion does, so pictures get one only if they are further apart than two of these. */
const FADE_MS = 22;
/** Drawing in software takes the CPU from decoding, and often from the session, so it glides only over long gaps. */
const SOFTWARE_MS = 100;

function createRenderer(canvas: HTMLCanvasElement): WebGLRenderer {
  const context = canvas.getContext("webgl2", {
    alpha: false,
    antialias: false,
    depth: false,
    powerPreference: "high-performance",
  });
  if (!context?.getExtension("EXT_color_buffer_float") && !context?.getExtension("EXT_color_buffer_half_float")) {
    throw new Error("Drawing needs WebGL 2 with half-float targets, and this browser doesn't offer that.");
  }
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.sortObjects = false;
  return renderer;
}

function drawsInSoftware(gl: WebGL2RenderingContext): boolean {
  const name = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}

/** The canvas and its camera. It redraws only when something has changed, at most once a display frame. */
export class Stage {
  readonly rig: CameraRig;
  readonly software: boolean;
  private readonly sight: Sight;
  private readonly renderer: WebGLRenderer;
  private readonly stopwatch: Stopwatch;
  private readonly resizes = new ResizeObserver(() => this.resize());
  private drawings: Drawings | null = null;
  private extent: Extent | null = null;
  private shown: Delivery | null = null;
  private waiting: Delivery | null = null;
  private pose: object | null = null;
  private stale = true;
  private running = false;
  private lastMs = 0;

  /** The picture makes room for `panel` while that lies along its right side. Throws if the browser can't draw. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly panel: Element,
    private readonly events: StageEvents,
  ) {
    this.renderer = createRenderer(canvas);
    const gl = this.renderer.getContext() as WebGL2RenderingContext;
    this.software = drawsInSoftware(gl);
    this.stopwatch = new Stopwatch(gl);
    this.rig = new CameraRig(canvas);
    this.sight = {
      rig: this.rig,
      look: { size: 1, brightness: 1, orbit: 0, smooth: true },
      glide: new Glide(),
      canvas: new Vector2(1, 1),
      ratio: 1,
      free: { x: 0, y: 0, width: 1, height: 1 },
    };
    canvas.addEventListener("webglcontextrestored", () => {
      this.stale = true;
    });
    this.resizes.observe(canvas);
    this.resizes.observe(panel);
    this.renderer.setAnimationLoop((ms) => this.tick(ms));
  }

  setDrawings(drawings: Drawings | null): void {
    for (const drawing of Object.values(this.drawings ?? {})) drawing?.dispose();
    for (const delivery of [this.shown, this.waiting]) delivery?.release();
    this.drawings = drawings;
    this.extent = this.shown = this.waiting = null;
    this.sight.glide.stop();
    this.canvas.hidden = !drawings;
    this.resize();
  }

  follow(session: Session): void {
    this.drawings?.pictures.follow(session);
    if (this.drawings?.particles?.follow(session)) this.invalidate();
    this.running = session.status === "running";
    if (this.running) return;
    this.stale ||= this.sight.glide.share < 1;
    this.sight.glide.stop();
  }

  setColoring(coloring: Coloring): void {
    for (const drawing of Object.values(this.drawings ?? {})) drawing?.setColoring(coloring);
    this.invalidate();
    this.events.sightChanged();
  }

  /** The frame on the screen. */
  get frame(): Frame | null {
    return this.shown?.frame ?? null;
  }

  /** The camera that the particles on the screen were drawn with, or null. The server's pictures lag behind the rig. */
  viewpoint(): PerspectiveCamera | null {
    const { frame, rig } = this;
    if (!frame || !this.drawings?.particles) return null;
    if (!("bitmap" in frame && frame.camera)) return rig.camera;
    const camera = rig.camera.clone();
    camera.position.set(...frame.camera.eye);
    camera.lookAt(...frame.camera.target);
    camera.updateMatrixWorld();
    return camera;
  }

  /** Queues a frame in place of any that is still waiting. A hidden tab acknowledges none, which halts its stream. */
  show(delivery: Delivery): void {
    if (!document.hidden) this.waiting?.acknowledge();
    this.waiting?.release();
    this.waiting = delivery;
  }

  setLook(change: Partial<Look>): void {
    Object.assign(this.sight.look, change);
    this.invalidate();
    this.events.sightChanged();
  }

  /** Where the model's pointer is measured. */
  pictureArea(): Area {
    return this.drawings && !this.drawings.particles ? this.drawings.pictures.area(this.sight) : this.sight.free;
  }

  pixels(): number {
    return this.canvas.width * this.canvas.height;
  }

  remoteView(): RemoteView {
    return this.drawings?.pictures.view(this.sight) ?? { width: 1, height: 1, steering: () => ({}) };
  }

  /** The picture as a PNG. The canvas keeps no pixels once they are shown, so it is drawn again. */
  screenshot(): Promise<Blob | null> {
    this.draw();
    return new Promise((resolve) => (this.shown ? this.canvas.toBlob(resolve) : resolve(null)));
  }

  dispose(): void {
    this.resizes.disconnect();
    this.rig.dispose();
    this.setDrawings(null);
    this.renderer.setAnimationLoop(null);
    this.renderer.dispose();
    // Browsers allow only a few contexts, and would free this one only when they collect it.
    this.renderer.forceContextLoss();
  }

  /** A picture of particles stays as it is until the server sends another. */
  invalidate(): void {
    this.stale ||= this.shown !== null && ("words" in this.shown.frame || !this.drawings?.particles);
  }

  private resize(): void {
    const { sight } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    // A panel that is hidden, or spans a phone's width, starts near the left edge.
    const { left } = this.panel.getBoundingClientRect();
    sight.free = { x: 0, y: 0, width: left > width / 3 ? left : width, height };
    sight.canvas.set(width, height);
    sight.ratio = Math.min(devicePixelRatio, 2);
    this.renderer.setDrawingBufferSize(width, height, sight.ratio);
    this.rig.setViewport(width, height, width - sight.free.width);
    // Resizing clears the canvas, and the next tick would come after that blank has been shown.
    this.draw();
    this.events.sightChanged();
  }

  private tick(ms: number): void {
    const seconds = Math.min(Math.max(ms - this.lastMs, 1) / 1000, 0.5);
    this.lastMs = ms;
    const free = !this.stopwatch.busy;
    const { glide } = this.sight;
    this.stale ||= glide.share < 1;
    glide.advance(ms);
    if (free && this.waiting) this.take(this.waiting, ms);
    if (!this.shown) return;
    this.rig.advance(seconds, this.extent, this.sight.look.orbit);
    const pose = this.rig.pose();
    if (pose !== this.pose) {
      this.pose = pose;
      this.invalidate();
      this.events.sightChanged();
    }
    if (free && this.stale) this.draw();
  }

  private take(delivery: Delivery, ms: number): void {
    const { frame } = delivery;
    const { glide, look } = this.sight;
    const last = this.shown?.frame;
    const follows = this.running && last?.format === frame.format && frame.step > last.step;
    const drawingMs = ("bitmap" in frame ? FADE_MS : this.stopwatch.lastMs) + (this.software ? SOFTWARE_MS : 0);
    const mayGlide = follows && glide.arrive(ms, drawingMs) && look.smooth;
    const { pictures, particles } = this.drawings ?? {};
    glide.start(Boolean("bitmap" in frame ? pictures?.load(frame, mayGlide) : particles?.load(frame, mayGlide)));
    this.extent = "count" in frame && frame.count === 0 ? null : (frame.scene ?? null);
    this.shown?.release();
    this.shown = delivery;
    this.waiting = null;
    this.stale = true;
    this.events.taken(delivery);
  }

  private draw(): void {
    const { drawings, renderer, sight, stopwatch } = this;
    const frame = this.shown?.frame;
    if (!frame || !drawings) return;
    this.stale = false;
    if ("bitmap" in frame) drawings.pictures.draw(renderer, sight);
    else {
      const report = (ms: number) => this.events.pointsDrawn(frame.count, ms);
      stopwatch.time(() => drawings.particles?.draw(renderer, sight), report);
    }
    this.events.drawn();
  }
}
