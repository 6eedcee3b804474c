import { Matrix3, Vector3, Vector4 } from "three";
import type { CameraRig, Extent } from "./rig";

// The light moves with the camera, so things are lit from the upper left on every side.
const TO_LIGHT = new Vector3(-0.6, 0.68, 0.42).normalize();
const TO_LIGHT_OVER_FLOOR = new Vector3(-0.66, 0.7, 0.28).normalize();
const UP = new Vector3(0, 1, 0);

/** The value of the uniform that kernels/draw/view.glsl declares and explains. */
export class ViewUniform {
  readonly eye = new Vector3();
  readonly up = new Vector3();
  readonly camera = new Matrix3();
  readonly light = new Matrix3();
  readonly lens = new Vector4();
  readonly centre = new Vector3();
  focus = 1;
  pixel = 1;
  samples = 1;
  radius = 1;
  size = 1;
  count = 0;

  /** In an `upright` scene, such as one with a floor, the light keeps its height when the camera climbs. */
  aim({ camera, focus }: CameraRig, { centre, radius }: Extent, upright: boolean): void {
    const projection = camera.projectionMatrix.elements;
    this.eye.copy(camera.position);
    this.camera.setFromMatrix4(camera.matrixWorld);
    this.lens.set(projection[0], projection[5], -projection[8], -projection[9]);
    this.centre.set(...centre).sub(this.eye);
    this.radius = radius;
    // The near plane follows the focus, and a target far beyond the particles must not push it past them.
    this.focus = Math.min(focus, 10 * Math.max(this.centre.length(), radius)) || radius;

    const right = new Vector3().setFromMatrix3Column(this.camera, 0);
    this.up.copy(upright ? UP : new Vector3().setFromMatrix3Column(this.camera, 1));
    const { x, y, z } = upright ? TO_LIGHT_OVER_FLOOR : TO_LIGHT;
    const back = right.clone().cross(this.up).multiplyScalar(z);
    const toLight = back.addScaledVector(right, x).addScaledVector(this.up, y).normalize();
    const across = this.up.clone().cross(toLight).normalize();
    this.light.fromArray([...across, ...toLight.clone().cross(across), ...toLight]);
  }
}
