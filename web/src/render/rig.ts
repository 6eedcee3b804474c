import { MathUtils, MOUSE, PerspectiveCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Scene } from "../api/frame";
import type { Camera, Vec3 } from "../api/types";

export type Extent = Pick<Scene, "centre" | "radius">;

/** Where the user has put the camera. With "fit" it frames the particles, whatever the session's camera is. */
export type OwnCamera = Camera | "fit";

/** The camera orbits, or it looks straight at an image and can only pan and zoom. */
export type Motion = "orbit" | "flat";

const DEFAULT_FOV = 40;
/** From here, the shorter side of the window spans two units. */
const FLAT_DISTANCE = 1 / Math.tan(MathUtils.degToRad(DEFAULT_FOV / 2));
const FLAT_CAMERA: Camera = { eye: [0, 0, FLAT_DISTANCE], target: [0, 0, 0] };
const FLAT_LIMITS = { minDistance: FLAT_DISTANCE / 256, maxDistance: 4 * FLAT_DISTANCE, maxTargetRadius: 4 };
const NO_LIMITS = { minDistance: 0, maxDistance: Infinity, maxTargetRadius: Infinity };
/** What a model reads in a session that has no camera. */
const UNSET_CAMERA: Camera = { eye: [0, 0, 10], target: [0, 0, 0], fov: 45 };
const FIT_MARGIN = 1.3;
/** A move of this share of the distance to the target is a tenth of a pixel or so. */
const UNSEEN = 1e-4;

/** The viewer's own camera. It starts from the session's, or else keeps the particles framed until it is moved. */
export class CameraRig {
  readonly camera = new PerspectiveCamera();
  /** While something is dragged in the picture, the camera doesn't move by itself. */
  pinned = false;
  /** Called when `own` may have changed, other than by the view's orbit. */
  onMove = () => {};
  private readonly controls: OrbitControls;
  private fov = DEFAULT_FOV;
  private following: "no" | "jump" | "ease" = "jump";
  private held = false;
  private flat = false;
  private moved: "no" | "fit" | "yes" = "no";
  private given: Camera | null = null;
  private freeAspect = 1;
  private posed: Camera | null = null;
  private onSteer: ((camera: Camera) => void) | null = null;

  constructor(canvas: HTMLCanvasElement) {
    this.camera.position.set(0.45, 0.4, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => {
      if (this.held) this.onSteer?.(this.current());
      if (this.moved === "yes" && !this.controls.autoRotate) this.onMove();
    });
    this.controls.addEventListener("start", () => this.takeOver());
    this.controls.addEventListener("end", () => {
      this.held = false;
    });
  }

  get focus(): number {
    return this.controls.getDistance();
  }

  /** Half the height of what is seen at the target. */
  get span(): number {
    return this.focus * Math.tan(MathUtils.degToRad(this.fov / 2));
  }

  /** Null if it is where the session or the model puts it. */
  own(): OwnCamera | null {
    if (this.onSteer || this.moved === "no") return null;
    return this.moved === "fit" ? "fit" : this.current();
  }

  /** An image's magnification, and the point of it that is in the middle, in halves of the window's shorter side. */
  flatView(): { zoom: number; x: number; y: number } {
    const { x, y } = this.controls.target;
    return this.flat ? { zoom: FLAT_DISTANCE / this.focus, x, y } : { zoom: 1, x: 0, y: 0 };
  }

  /** Where the camera is, or null while it waits for particles to frame. Until it has visibly moved, this is one object. */
  pose(): Camera | null {
    const [{ position }, { target }, { posed }] = [this.camera, this.controls, this];
    const near = (point: Vector3, before: Vec3) => point.distanceTo(new Vector3(...before)) <= UNSEEN * this.focus;
    if (this.following === "jump") this.posed = null;
    else if (!posed || !near(position, posed.eye) || !near(target, posed.target))
      this.posed = { eye: position.toArray(), target: target.toArray() };
    return this.posed;
  }

  /**
   * `onSteer` gets each move that the user makes. With `sparePrimary`, the left button and a single finger are left to
   * the model, and the right button and two fingers take their place.
   */
  configure(motion: Motion, sparePrimary: boolean, onSteer: ((camera: Camera) => void) | null): void {
    const { controls } = this;
    this.onSteer = onSteer;
    const flat = motion === "flat";
    Object.assign(controls, flat ? FLAT_LIMITS : NO_LIMITS, { enableRotate: !flat, zoomToCursor: flat });
    // Gliding on would be a move that nobody reports.
    controls.enableDamping = !onSteer && !flat;
    const [button, finger] = flat ? [MOUSE.PAN, TOUCH.PAN] : [MOUSE.ROTATE, TOUCH.ROTATE];
    controls.mouseButtons.LEFT = sparePrimary ? null : button;
    controls.mouseButtons.RIGHT = sparePrimary ? button : MOUSE.PAN;
    controls.touches.ONE = sparePrimary ? null : finger;
    controls.touches.TWO = sparePrimary && !flat ? TOUCH.DOLLY_ROTATE : TOUCH.DOLLY_PAN;
    if (flat === this.flat) return;
    this.flat = flat;
    this.place(this.given);
  }

  /** Takes the session's camera. */
  place(given: Camera | null): void {
    this.given = given;
    this.put(this.flat ? FLAT_CAMERA : (given ?? (this.onSteer && UNSET_CAMERA)));
    this.setMoved("no");
  }

  /** Goes back to what `own` gave. */
  restore(own: OwnCamera): void {
    if (this.onSteer || (this.flat && own === "fit")) return;
    if (own === "fit") this.following = "jump";
    else if (!this.flat) this.put(own);
    else
      this.put({
        eye: [own.target[0], own.target[1], Math.abs(own.eye[2])],
        target: [own.target[0], own.target[1], 0],
      });
    this.setMoved(own === "fit" ? "fit" : "yes");
  }

  fit(): void {
    if (this.flat) this.put(FLAT_CAMERA);
    else this.following = "ease";
    this.setMoved(this.given && !this.flat ? "fit" : "no");
  }

  /** Moves as a drag of so many pixels to the right and down would. */
  nudge(right: number, down: number, pan: boolean): void {
    const { controls } = this;
    const turn = (2 * Math.PI) / 720;
    this.byUser(() => {
      if (pan || this.flat) return controls.pan(right, down);
      controls.rotateLeft(turn * right);
      controls.rotateUp(turn * down);
    });
  }

  zoom(factor: number): void {
    this.byUser(() => this.controls.dollyOut(factor));
  }

  /** Centres the picture in what is left of the canvas when `covered` pixels on its right are hidden. */
  setViewport(width: number, height: number, covered: number): void {
    this.freeAspect = (width - covered) / height;
    this.camera.setViewOffset(width, height, covered / 2, 0, width, height);
    this.project();
  }

  /** Moves the camera on by some seconds. */
  advance(seconds: number, extent: Extent | null, degreesPerSecond: number): void {
    if (this.following !== "no" && extent && !this.pinned) this.follow(extent, seconds);
    this.controls.autoRotate = degreesPerSecond !== 0 && !this.held && !this.pinned;
    // OrbitControls counts in turns a minute.
    this.controls.autoRotateSpeed = degreesPerSecond / 6;
    // By time and not by frame, so that the camera comes to rest as soon on a slow machine.
    this.controls.dampingFactor = 1 - Math.exp(-12 * seconds);
    this.controls.update(seconds);
    this.camera.updateMatrixWorld();
  }

  dispose(): void {
    this.controls.dispose();
  }

  private current(): Camera {
    return { eye: this.camera.position.toArray(), target: this.controls.target.toArray(), fov: this.fov };
  }

  private put(camera: Camera | null): void {
    this.following = camera ? "no" : "jump";
    this.fov = camera?.fov ?? DEFAULT_FOV;
    if (camera) {
      this.camera.position.set(...camera.eye);
      this.controls.target.set(...camera.target);
    }
    this.posed = null;
    this.project();
  }

  private setMoved(moved: typeof this.moved): void {
    this.moved = moved;
    this.onMove();
  }

  private takeOver(): void {
    this.following = "no";
    this.held = true;
    // Or each update within this move would add a turn of its own.
    this.controls.autoRotate = false;
    this.setMoved("yes");
  }

  private byUser(move: () => void): void {
    const { held } = this;
    this.takeOver();
    move();
    this.held = held;
  }

  // In an upright area the angle spans the width, so that a phone shows all that a desktop does.
  private project(): void {
    const halfHeight = Math.tan(MathUtils.degToRad(this.fov / 2)) / Math.min(this.freeAspect, 1);
    this.camera.fov = MathUtils.radToDeg(2 * Math.atan(halfHeight));
    this.camera.updateProjectionMatrix();
  }

  private follow(extent: Extent, seconds: number): void {
    const [centre, radius] = [new Vector3(...extent.centre), extent.radius];
    const { target } = this.controls;
    const offset = new Vector3().subVectors(this.camera.position, target);
    const wanted = (FIT_MARGIN * radius) / Math.sin(MathUtils.degToRad(this.fov / 2));
    const gap = Math.abs(Math.log(wanted / offset.length())) + target.distanceTo(centre) / radius;
    const share = this.following === "jump" || gap > 20 ? 1 : 1 - Math.exp(-4 * seconds);
    this.following = "ease";
    if (gap < 2e-3) return;

    target.lerp(centre, share);
    if (offset.lengthSq() === 0) offset.set(0, 0, 1);
    offset.multiplyScalar((wanted / offset.length()) ** share);
    this.camera.position.addVectors(target, offset);
  }
}
