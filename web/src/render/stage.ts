import { WebGLRenderer } from "three";
import type { Frame } from "../api/frame";
import type { StreamOptions } from "../api/stream";
import type { Session } from "../api/types";
import { CameraRig } from "./rig";
import type { Extent } from "./survey";

/** What this viewer alone has chosen. Size and brightness are factors, and orbit is in degrees a second. */
export interface Look {
  size: number;
  brightness: number;
  orbit: number;
}

/** A part of the canvas, in CSS pixels from its upper left. */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One way to draw a session's frames. */
export interface Drawing {
  /** The stream that it needs. */
  options(maxPoints: number): StreamOptions;
  /** Returns whether the session has changed in a way that shows. */
  follow(session: Session): boolean;
  /** Returns where the particles are, if there are any. */
  load(frame: Frame): Extent | null;
  /** Where the picture lies, given the part of the canvas that is not under the controls. */
  area(free: Area): Area;
  draw(renderer: WebGLRenderer, rig: CameraRig, look: Look, free: Area): void;
  dispose(): void;
}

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

/** The canvas and its camera. It redraws only when something has changed, at most once a display frame. */
export class Stage {
  private readonly look: Look = { size: 1, brightness: 1, orbit: 0 };
  private readonly renderer: WebGLRenderer;
  readonly rig: CameraRig;
  private readonly resizes = new ResizeObserver(() => this.resize());
  private drawing: Drawing | null = null;
  private extent: Extent | null = null;
  private loaded = false;
  private free: Area = { x: 0, y: 0, width: 1, height: 1 };
  private waiting: { frame: Frame; onTaken: () => void } | null = null;
  private stale = true;
  private lastMs = 0;

  /** The picture makes room for `panel` while that lies along its right side. Throws if the browser can't draw. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly panel: Element,
  ) {
    const invalidate = () => this.invalidate();
    this.renderer = createRenderer(canvas);
    this.rig = new CameraRig(canvas, invalidate);
    canvas.addEventListener("webglcontextrestored", invalidate);
    this.resizes.observe(canvas);
    this.resizes.observe(panel);
    this.renderer.setAnimationLoop((ms) => this.tick(ms));
  }

  setDrawing(drawing: Drawing | null): void {
    this.drawing?.dispose();
    this.drawing = drawing;
    this.extent = null;
    this.loaded = false;
    this.waiting = null;
  }

  /** Queues a frame in place of any that is still waiting. A hidden tab takes none, which halts its stream. */
  show(frame: Frame, onTaken: () => void): void {
    this.waiting = { frame, onTaken };
  }

  setLook(change: Partial<Look>): void {
    Object.assign(this.look, change);
    this.stale = true;
  }

  invalidate(): void {
    this.stale = true;
  }

  pictureArea(): Area {
    return this.drawing?.area(this.free) ?? this.free;
  }

  dispose(): void {
    this.resizes.disconnect();
    this.rig.dispose();
    this.drawing?.dispose();
    this.renderer.setAnimationLoop(null);
    this.renderer.dispose();
    // Browsers allow only a few contexts, and would free this one only when they collect it.
    this.renderer.forceContextLoss();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === 0 || height === 0) return;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    // A panel that is hidden, or spans a phone's width, starts near the left edge.
    const { left } = this.panel.getBoundingClientRect();
    this.free = { x: 0, y: 0, width: left > width / 3 ? left : width, height };
    this.rig.setViewport(width, height, width - this.free.width);
    // Resizing clears the canvas, and the next tick would come after that blank has been shown.
    this.draw();
  }

  private tick(ms: number): void {
    const seconds = Math.min(Math.max(ms - this.lastMs, 1) / 1000, 0.5);
    this.lastMs = ms;
    if (this.waiting && this.drawing) {
      this.extent = this.drawing.load(this.waiting.frame);
      this.waiting.onTaken();
      this.waiting = null;
      this.loaded = true;
      this.stale = true;
    }
    if (!this.loaded) return;
    const closing = this.rig.advance(seconds, this.extent, this.look.orbit);
    if (closing || this.stale || this.look.orbit !== 0) this.draw();
  }

  private draw(): void {
    if (!this.loaded) return;
    this.stale = false;
    this.drawing?.draw(this.renderer, this.rig, this.look, this.free);
  }
}
