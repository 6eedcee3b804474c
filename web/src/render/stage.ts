import { type PerspectiveCamera, WebGLRenderer } from "three";
import type { Frame } from "../api/frame";
import type { Camera } from "../api/types";
import { CameraRig } from "./rig";
import type { Extent } from "./survey";

/** What this viewer alone has chosen. Size and brightness are factors, and orbit is in degrees a second. */
export interface Look {
  size: number;
  brightness: number;
  orbit: number;
}

/** One way to draw a session's frames. */
export interface Drawing {
  load(frame: Frame): Extent;
  draw(renderer: WebGLRenderer, camera: PerspectiveCamera, look: Look): void;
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
  private readonly rig: CameraRig;
  private readonly resizes = new ResizeObserver(() => this.resize());
  private drawing: Drawing | null = null;
  private extent: Extent | null = null;
  private waiting: { frame: Frame; onTaken: () => void } | null = null;
  private stale = true;
  private lastMs = 0;

  /** The picture makes room for `panel` while that lies along its right side. Throws if the browser can't draw. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly panel: Element,
  ) {
    const invalidate = () => {
      this.stale = true;
    };
    this.renderer = createRenderer(canvas);
    this.rig = new CameraRig(canvas, invalidate);
    canvas.addEventListener("webglcontextrestored", invalidate);
    this.resizes.observe(canvas);
    this.resizes.observe(panel);
    this.renderer.setAnimationLoop((ms) => this.tick(ms));
  }

  setDrawing(drawing: Drawing): void {
    this.drawing?.dispose();
    this.drawing = drawing;
    this.extent = null;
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

  setCamera(camera: Camera | null): void {
    this.rig.place(camera);
    this.stale = true;
  }

  fit(): void {
    this.rig.fit();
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
    this.rig.setViewport(width, height, left > width / 3 ? width - left : 0);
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
      this.stale = true;
    }
    if (!this.extent) return;
    const closing = this.rig.advance(seconds, this.extent, this.look.orbit);
    if (closing || this.stale || this.look.orbit !== 0) this.draw();
  }

  private draw(): void {
    if (!this.extent) return;
    this.stale = false;
    this.drawing?.draw(this.renderer, this.rig.camera, this.look);
  }
}
