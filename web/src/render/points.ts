import {
  Color,
  LinearMipmapLinearFilter,
  type PerspectiveCamera,
  Scene,
  Vector2,
  Vector3,
  Vector4,
  type WebGLRenderer,
} from "three";
import type { Field, Frame } from "../api/frame";
import type { View } from "../api/types";
import { Cloud, SHADOW_POINTS } from "./cloud";
import { colorMode, fitColoring } from "./coloring";
import { rampColors } from "./colormaps";
import { ADDING, halfFloatTarget, pointsObject, screenPass, shader } from "./gl";
import colorChunk from "./shaders/color.glsl";
import finishFragment from "./shaders/finish.frag.glsl";
import lightChunk from "./shaders/light.glsl";
import pointsFragment from "./shaders/points.frag.glsl";
import pointsVertex from "./shaders/points.vert.glsl";
import shadowFragment from "./shaders/shadow.frag.glsl";
import shadowVertex from "./shaders/shadow.vert.glsl";
import type { Drawing, Look } from "./stage";
import { type Extent, surveyExtent } from "./survey";

const SHADOW_SIZE = 96;
const MAX_TARGET_PIXELS = 9e6;
const VALUE_TYPES = { f32: "vec4", u8: "vec4", i32: "ivec4", u32: "uvec4" };
const BLACK = new Color(0);

/** A point's diameter as a share of the cloud's radius. Few points stay apart, and many close up into a surface. */
function fittedSize(count: number, additive: boolean): number {
  const layers = additive ? 0.5 * (count / 4096) ** 0.4 : 0.75 * (count / 4096) ** 0.28;
  return Math.min(2 * Math.sqrt(layers / count), 0.07);
}

/** Draws `"draw": "points"`: into a half-float target first, and from there with occlusion or glow to the canvas. */
export class PointsDrawing implements Drawing {
  private readonly additive: boolean;
  private readonly cloud = new Cloud();
  private readonly picture;
  private readonly shadow = halfFloatTarget(SHADOW_SIZE, { depthBuffer: false });
  private readonly uniforms;
  private readonly points;
  private readonly caster;
  private readonly finish;
  private readonly scene = new Scene();
  private extent: Extent = { centre: new Vector3(), radius: 1 };

  /** `onTooCoarse` is called for each frame whose colour field needs more than its 8 bits. */
  constructor(
    private readonly view: View,
    private readonly onTooCoarse: () => void,
  ) {
    this.additive = view.blend === "additive";
    this.picture = halfFloatTarget(1, {
      depthBuffer: !this.additive,
      generateMipmaps: true,
      minFilter: LinearMipmapLinearFilter,
    });
    this.uniforms = {
      ramp: { value: rampColors(view.colormap) },
      range: { value: new Vector2(0, 1) },
      valueOrigin: { value: new Vector4() },
      valueSpan: { value: new Vector4() },
      components: { value: 1 },
      bounds: { value: new Vector4() },
      diameter: { value: 1 },
      focalLength: { value: 1 },
      pixelSize: { value: 1 },
      exposure: { value: 1 },
      opacity: { value: 1 },
      shadowWeight: { value: 1 },
      shadow: { value: this.shadow.texture },
      picture: { value: this.picture.texture },
    };

    const { uniforms, cloud } = this;
    const defines = {
      [`COLOR_${colorMode(view)}`]: true,
      ADDITIVE: this.additive,
      SHADOW_SIZE: SHADOW_SIZE.toFixed(1),
    };
    const material = (quantised: boolean) =>
      shader(colorChunk + lightChunk + pointsVertex, pointsFragment, {
        uniforms,
        defines: { ...defines, QUANTISED: quantised, VALUE: VALUE_TYPES.f32 },
        ...(this.additive ? ADDING : {}),
      });
    this.points = [pointsObject(cloud.bulk, material(true), cloud.box), pointsObject(cloud.escapes, material(false))];
    this.scene.add(...this.points);
    const casting = shader(lightChunk + shadowVertex, shadowFragment, { uniforms, defines, ...ADDING });
    this.caster = pointsObject(cloud.sample, casting, cloud.box);
    this.finish = screenPass(finishFragment, { uniforms, defines });
  }

  load(frame: Frame): Extent {
    const color = frame.fields.get(this.view.color ?? "");
    this.cloud.load(frame, color);
    if (color) this.loadColor(color);
    // The outskirts of a glowing cloud are faint, so its core is what to frame and expose for.
    this.extent = surveyExtent(frame, this.additive ? 0.75 : 0.98);
    return this.extent;
  }

  draw(renderer: WebGLRenderer, camera: PerspectiveCamera, look: Look): void {
    this.resize(renderer);
    this.updateUniforms(camera, look);
    renderer.setClearColor(BLACK, 0);
    if (!this.additive) {
      renderer.setRenderTarget(this.shadow);
      renderer.render(this.caster, camera);
    }
    renderer.setRenderTarget(this.picture);
    renderer.render(this.scene, camera);
    renderer.setRenderTarget(null);
    renderer.render(this.finish, camera);
  }

  dispose(): void {
    for (const object of [...this.points, this.caster, this.finish]) object.material.dispose();
    for (const part of [this.cloud, this.picture, this.shadow, this.finish.geometry]) part.dispose();
  }

  private loadColor(field: Field): void {
    const { uniforms } = this;
    const { range, tooCoarse } = fitColoring(this.view, field);
    if (tooCoarse) this.onTooCoarse();
    uniforms.range.value.fromArray(range);
    uniforms.components.value = field.components;
    for (let k = 0; k < field.components; k++) {
      const levels = field.levels?.[k];
      uniforms.valueOrigin.value.setComponent(k, levels?.origin ?? 0);
      uniforms.valueSpan.value.setComponent(k, levels ? 255 * levels.scale : 1);
    }
    for (const { material } of this.points) {
      if (material.defines.VALUE === VALUE_TYPES[field.type]) continue;
      material.defines.VALUE = VALUE_TYPES[field.type];
      material.needsUpdate = true;
    }
  }

  // Solid points have hard edges, so they are drawn at two samples a CSS pixel each way. Glowing ones filter themselves.
  private resize(renderer: WebGLRenderer): void {
    const { x, y } = renderer.getSize(new Vector2());
    const ratio = renderer.getPixelRatio();
    const affordable = Math.min(Math.sqrt(MAX_TARGET_PIXELS / (x * y)), 4096 / Math.max(x, y));
    const samples = this.additive ? ratio : Math.max(ratio, Math.min(2, affordable));
    this.picture.setSize(Math.floor(x * samples), Math.floor(y * samples));
    this.uniforms.pixelSize.value = samples;
  }

  private updateUniforms(camera: PerspectiveCamera, look: Look): void {
    const { uniforms, additive } = this;
    const { centre, radius } = this.extent;
    const { count } = this.cloud;
    const seen = centre.clone().applyMatrix4(camera.matrixWorldInverse);
    const focalLength = (this.picture.height / 2) * (camera.projectionMatrix.elements[5] as number);
    uniforms.bounds.value.set(seen.x, seen.y, seen.z, radius);
    uniforms.focalLength.value = focalLength;
    uniforms.diameter.value = look.size * (this.view.size ?? radius * fittedSize(count, additive));
    // Points too small to show their own shape leave it to the shadow to show the cloud's.
    uniforms.opacity.value = Math.min(2.8 * (count / 16384) ** 0.28, 10);
    uniforms.shadowWeight.value = 1 / Math.min(count, SHADOW_POINTS);

    // Each glowing point adds one unit of light, so this brings the cloud's mean to about 1 at any count. A cloud
    // that is small on the screen is left brighter, as a compact one should be.
    const pixelRadius = (focalLength * radius) / Math.max(seen.length(), radius / 2);
    const filling = 0.4 * Math.min(this.picture.width, this.picture.height);
    const area = Math.PI * pixelRadius ** 1.4 * filling ** 0.6;
    uniforms.exposure.value = look.brightness * (additive ? area / count : 1);
  }
}
