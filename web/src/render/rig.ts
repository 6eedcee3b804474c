import { MathUtils, MOUSE, PerspectiveCamera, TOUCH, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Scene } from "../api/frame";
import type { Camera, Vec3 } from "../api/types";

export type Extent = Pick<Scene, "centre" | "radius">;

const DEFAULT_FOV = 40;
/** What a model reads in a session that has no camera. */
const UNSET_CAMERA: Camera = { eye: [0, 0, 10], target: [0, 0, 0], fov: 45 };
const FIT_MARGIN = 1.3;
/** A move of this share of the distance to the target is a tenth of a pixel or so. */
const UNSEEN = 1e-4;

/** The viewer's own camera. It starts from the session's, or else keeps the particles framed until it is moved. */
export class CameraRig {
  readonly camera = new PerspectiveCamera();
  private readonly controls: OrbitControls;
  private fov = DEFAULT_FOV;
  private following: "no" | "jump" | "ease" = "jump";
  private held = false;
  private freeAspect = 1;
  private posed: Camera | null = null;
  private onSteer: ((camera: Camera) => void) | null = null;

  constructor(canvas: HTMLCanvasElement) {
    this.camera.position.set(0.45, 0.4, 1);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.addEventListener("change", () => {
      const { position } = this.camera;
      if (this.held) this.onSteer?.({ eye: position.toArray(), target: this.controls.target.toArray(), fov: this.fov });
    });
    this.controls.addEventListener("start", () => {
      this.following = "no";
      this.held = true;
    });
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
   * the model, and the right button and two fingers orbit.
   */
  configure(enabled: boolean, sparePrimary: boolean, onSteer: ((camera: Camera) => void) | null): void {
    const { controls } = this;
    this.onSteer = onSteer;
    controls.enabled = enabled;
    // Gliding on would be a move that nobody reports.
    controls.enableDamping = !onSteer;
    controls.mouseButtons.LEFT = sparePrimary ? null : MOUSE.ROTATE;
    controls.mouseButtons.RIGHT = sparePrimary ? MOUSE.ROTATE : MOUSE.PAN;
    controls.touches.ONE = sparePrimary ? null : TOUCH.ROTATE;
    controls.touches.TWO = sparePrimary ? TOUCH.DOLLY_ROTATE : TOUCH.DOLLY_PAN;
  }

  place(given: Camera | null): void {
    const camera = given ?? (this.onSteer && UNSET_CAMERA);
    this.following = camera ? "no" : "jump";
    this.fov = camera?.fov ?? DEFAULT_FOV;
    if (camera) {
      this.camera.position.set(...camera.eye);
      this.controls.target.set(...camera.target);
    }
    this.posed = null;
    this.project();
  }

  fit(): void {
    this.following = "ease";
  }

  /** Centres the picture in what is left of the canvas when `covered` pixels on its right are hidden. */
  setViewport(width: number, height: number, covered: number): void {
    this.freeAspect = (width - covered) / height;
    this.camera.setViewOffset(width, height, covered / 2, 0, width, height);
    this.project();
  }

  /** Moves the camera on by some seconds. */
  advance(seconds: number, extent: Extent | null, degreesPerSecond: number): void {
    if (this.following !== "no" && extent) this.follow(extent, seconds);
    this.controls.autoRotate = degreesPerSecond !== 0 && !this.held;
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
