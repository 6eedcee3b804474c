import type { Link } from "../../api/live";
import { type Camera, drawsParticles, type InputName, type Model, type Pointer, type Session } from "../../api/types";
import type { OwnCamera } from "../../render/rig";
import type { Stage } from "../../render/stage";
import type { Writer } from "../controls/writer";
import { isWithin } from "../dom";

// For this long after a move, the session's camera may be an echo of an earlier one.
const ECHO_MS = 1500;
const POINTER_LIMIT = 10;

/** Gives the pointer, the keys and the camera to a model that reads them, and keeps the view on the session's camera. */
export class Input {
  private inputs: InputName[] = [];
  private live = false;
  private allowed = false;
  private pointer: Pointer = { x: 0, y: 0, down: false };
  private readonly keys = new Set<number>();
  private used = new Set<InputName>();
  /** A second finger has come down, so both now move the camera. */
  private pinching = false;
  private cameraText = "";
  private steeredMs = -ECHO_MS;

  /** `kept` is where the camera starts, in place of the session's. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly stage: Stage,
    private readonly writer: Writer,
    private kept: OwnCamera | null,
    signal: AbortSignal,
  ) {
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      canvas.addEventListener(type, (event) => this.onPointer(event), { signal });
    }
    for (const type of ["keydown", "keyup"] as const) addEventListener(type, (event) => this.onKey(event), { signal });
    // A button that was clicked would keep the focus, and take the model's keys.
    addEventListener(
      "click",
      ({ detail }) => {
        if (detail > 0 && this.sends("keys")) document.querySelector<HTMLElement>("button:focus")?.blur();
      },
      { signal },
    );
    addEventListener("blur", () => this.release(), { signal });
    signal.addEventListener("abort", () => this.release());
  }

  setModel({ header, inputs }: Model): void {
    this.release();
    this.inputs = inputs;
    const pointing = inputs.includes("pointer");
    const steering = inputs.includes("camera");
    const motion = steering || drawsParticles(header.view) ? "orbit" : "flat";
    const sparing = pointing && this.allowed;
    this.stage.rig.configure(motion, sparing, steering ? (camera) => this.steer(camera) : null);
    this.canvas.dataset.drag = sparing ? "pointer" : "camera";
  }

  /** Comes before the model. */
  setAccess(mayChange: boolean): void {
    this.allowed = mayChange;
  }

  setLink(link: Link): void {
    this.live = link === "live";
    if (link === "missing") this.cameraText = "";
    if (!this.live) return;
    // A release may have been lost with the connection.
    const { used } = this;
    this.used = new Set();
    if (used.has("pointer")) this.point(this.pointer);
    if (used.has("keys")) this.sendKeys();
  }

  /** The view moves only when the session's camera does, so new source leaves it where it is. */
  follow(session: Session): void {
    const text = JSON.stringify(session.camera);
    if (text === this.cameraText || performance.now() - this.steeredMs < ECHO_MS) return;
    if (this.writer.expected(session).camera !== session.camera) return;
    this.cameraText = text;
    this.stage.rig.place(session.camera);
    if (this.kept) this.stage.rig.restore(this.kept);
    this.kept = null;
  }

  private sends(input: InputName): boolean {
    return this.live && this.allowed && this.inputs.includes(input);
  }

  private steer(camera: Camera): void {
    if (!this.sends("camera")) return;
    this.steeredMs = performance.now();
    this.cameraText = "";
    this.writer.write({ camera });
  }

  private onPointer(event: PointerEvent): void {
    if (!this.inputs.includes("pointer")) return;
    if (event.type === "pointerdown") this.pinching = !event.isPrimary;
    if (this.pinching && this.pointer.down) this.point({ ...this.pointer, down: false });
    if (!event.isPrimary || (this.pinching && event.pointerType === "touch")) return;
    const { x, y, width, height } = this.stage.pictureArea();
    const limit = (share: number) => Math.min(Math.max(share, -POINTER_LIMIT), POINTER_LIMIT);
    const down = event.type !== "pointercancel" && (event.buttons & 1) === 1;
    if (event.type === "pointerdown") this.canvas.setPointerCapture(event.pointerId);
    if (event.type === "pointercancel") this.point({ ...this.pointer, down });
    else this.point({ x: limit((event.clientX - x) / width), y: limit(1 - (event.clientY - y) / height), down });
  }

  private point(pointer: Pointer): void {
    const pressOrRelease = pointer.down !== this.pointer.down;
    this.pointer = pointer;
    if (!this.sends("pointer")) return;
    this.used.add("pointer");
    // Merged into the release, the end of a stroke would not be drawn.
    if (pressOrRelease && !pointer.down) this.writer.seal();
    if (pressOrRelease) this.writer.writeEvent({ pointer });
    else this.writer.write({ pointer });
  }

  private onKey(event: KeyboardEvent): void {
    const { keyCode } = event;
    if (event.type === "keyup") {
      if (this.keys.delete(keyCode)) this.sendKeys();
      return;
    }
    if (!this.sends("keys") || event.metaKey || keyCode > 255 || isWithin(event, "input, select, button, a, dialog"))
      return;
    // The browser keeps its own shortcuts, and Tab still reaches the controls.
    if (!event.ctrlKey && !event.altKey && !/^(Tab|F\d+)$/.test(event.key)) event.preventDefault();
    if (this.keys.has(keyCode)) return;
    this.keys.add(keyCode);
    this.sendKeys();
  }

  private sendKeys(): void {
    if (!this.sends("keys")) return;
    this.used.add("keys");
    this.writer.writeEvent({ keys: [...this.keys] });
  }

  private release(): void {
    if (this.pointer.down) this.point({ ...this.pointer, down: false });
    if (this.keys.size === 0) return;
    this.keys.clear();
    this.sendKeys();
  }
}
