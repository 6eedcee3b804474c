// Joins the files of kernels/draw into the programs that draw particles, and those into layers.
import {
  DepthTexture,
  DoubleSide,
  HalfFloatType,
  type IUniform,
  LessEqualCompare,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  Points,
  RedFormat,
  type ShaderMaterialParameters,
  WebGLRenderTarget,
} from "three";
import color from "../../../kernels/draw/color.glsl";
import density from "../../../kernels/draw/density.glsl";
import finish from "../../../kernels/draw/finish.glsl";
import floor from "../../../kernels/draw/floor.glsl";
import glow from "../../../kernels/draw/glow.glsl";
import light from "../../../kernels/draw/light.glsl";
import mesh from "../../../kernels/draw/mesh.glsl";
import particle from "../../../kernels/draw/particle.glsl";
import points from "../../../kernels/draw/points.glsl";
import screen from "../../../kernels/draw/screen.glsl";
import spheres from "../../../kernels/draw/spheres.glsl";
import strands from "../../../kernels/draw/strands.glsl";
import viewSource from "../../../kernels/draw/view.glsl";
import type { PointFormat, Scene } from "../api/frame";
import type { Hooks } from "../api/types";
import type { Coloring } from "./coloring";
import { ADDING, bareVertices, type Drawable, Layer, shader } from "./gl";
import { hookSource } from "./hooks";
import { type Loading, loaderSource } from "./loader";
import { Batch, type Grids, type MeshShape } from "./shapes";

/** All that the programs depend on. */
export interface Plan extends Loading {
  format: PointFormat;
  form: Scene["form"];
  colorMode: Coloring["mode"] | "CHOSEN";
  shape: MeshShape | null;
  /** The diameter of a point, as a share of the size. */
  girth: number;
}

const SHADOW_SIZE = 1536;
const DENSITY_SIZE = 96;
/** This many points are enough to cast a cloud's soft shadow. */
const DENSITY_POINTS = 32768;
const PROPS = 16;

/** A target takes no memory until it is drawn into. */
export function createTargets() {
  const blurrable = { type: HalfFloatType, generateMipmaps: true, minFilter: LinearMipmapLinearFilter };
  const depthTexture = new DepthTexture(SHADOW_SIZE, SHADOW_SIZE);
  Object.assign(depthTexture, { compareFunction: LessEqualCompare, minFilter: LinearFilter, magFilter: LinearFilter });
  return {
    shadow: new WebGLRenderTarget(SHADOW_SIZE, SHADOW_SIZE, { format: RedFormat, depthTexture }),
    density: new WebGLRenderTarget(DENSITY_SIZE, DENSITY_SIZE, { type: HalfFloatType, depthBuffer: false }),
    picture: new WebGLRenderTarget(1, 1, blurrable),
    glow: new WebGLRenderTarget(1, 1, { ...blurrable, depthBuffer: false }),
  };
}

export type Targets = ReturnType<typeof createTargets>;

type Defines = Record<string, string | number | boolean>;

export class Passes {
  /** In the order of drawing. The last is the canvas. */
  readonly layers: Layer[];
  /** Whether there is a floor or a prop. */
  readonly scenery: boolean;
  private readonly cloud: boolean;
  private readonly defines: Defines;
  private readonly allPoints = bareVertices(0);
  private readonly somePoints = bareVertices(0);
  private readonly props = new Batch([[8, 8]]);
  private readonly batches = new Map<string, Batch>();
  private readonly shapes: Drawable[] = [];
  private readonly copies = { value: 0 };

  constructor(
    private readonly plan: Plan,
    targets: Targets,
    private readonly uniforms: Record<string, IUniform>,
  ) {
    const { header, hooks, form } = plan;
    const hasFloor = typeof header.view.floor === "number";
    const hasProps = hooks?.functions.includes("prop") ?? false;
    this.scenery = hasFloor || hasProps;
    this.cloud = form === "points" && !this.scenery;
    this.defines = this.commonDefines();
    this.props.setCount(PROPS);

    const solids = (casting: boolean) => [
      ...(hasProps ? [this.propsObject(casting)] : []),
      ...(form === "glow" ? [] : [this.particlesObject(casting)]),
    ];
    const sprites = (geometry: typeof this.allPoints, source: string) =>
      new Points(geometry, this.material([source], { SHOAL_POINTS: true }, ADDING));
    this.layers = [];
    if (this.defines.SHOAL_SOLIDS) {
      this.layers.push(
        this.cloud
          ? new Layer(targets.density, [sprites(this.somePoints, density)])
          : new Layer(targets.shadow, solids(true)),
        new Layer(targets.picture, [...solids(false), ...(hasFloor ? [this.screenObject(floor, true)] : [])]),
      );
    }
    if (form === "glow") this.layers.push(new Layer(targets.glow, [sprites(this.allPoints, glow)]));
    this.layers.push(new Layer(null, [this.screenObject(finish, false)]));
  }

  /** `grids` is the shape of a particle, or of a strand. */
  setCount(count: number, grids: Grids): void {
    this.allPoints.setDrawRange(0, count);
    this.somePoints.setDrawRange(0, Math.min(count, DENSITY_POINTS));
    if (this.shapes.length === 0) return;
    const batch = this.batches.get(`${grids}`) ?? new Batch(grids, this.plan.shape?.upload);
    this.batches.set(`${grids}`, batch);
    batch.setCount(count);
    this.copies.value = batch.copies;
    for (const shape of this.shapes) shape.geometry = batch.geometry;
  }

  dispose(): void {
    for (const layer of this.layers) layer.dispose();
    for (const { geometry } of [this.props, ...this.batches.values()]) geometry.dispose();
  }

  private commonDefines(): Defines {
    const { header, hooks, form, fields, shape, girth, colorMode, colorField, glides } = this.plan;
    const { view } = header;
    const hooked = (name: Hooks["functions"][number]) => hooks?.functions.includes(name) ?? false;
    return {
      [`SHOAL_COLOR_${colorMode}`]: true,
      SHOAL_COLOR_COMPONENTS: fields.get(colorField)?.components ?? 1,
      SHOAL_PACKED: this.plan.format === "packed",
      SHOAL_GLIDES: glides,
      SHOAL_HOOK_VERTEX: hooked("vertex"),
      SHOAL_HOOK_SHADE: hooked("shade") && colorMode !== "CHOSEN",
      SHOAL_SOLIDS: form !== "glow" || this.scenery,
      SHOAL_GLOW: form === "glow",
      SHOAL_GRADED: colorMode !== "RGB" && colorMode !== "CHOSEN" && !hooked("vertex"),
      SHOAL_CLOUD: this.cloud,
      SHOAL_HAZE: !this.scenery && form !== "strands",
      SHOAL_PAINTED: form === "mesh" && Boolean(view.texture || shape?.upload?.colored),
      SHOAL_TEXTURED: Boolean(view.texture),
      SHOAL_GIRTH: girth.toFixed(2),
      SHOAL_STRAND_LENGTH: header.strands?.length ?? false,
      SHOAL_SHADOW_SIZE: SHADOW_SIZE.toFixed(1),
      SHOAL_DENSITY_SIZE: DENSITY_SIZE.toFixed(1),
      SHOAL_DENSITY_POINTS: DENSITY_POINTS.toFixed(1),
    };
  }

  private material(sources: string[], defines: Defines, parameters: ShaderMaterialParameters = {}) {
    const common = [hookSource(this.plan.hooks), viewSource, light];
    const loading = [color, particle, loaderSource(this.plan)];
    return shader([...common, ...loading, ...sources], [...common, ...sources], {
      uniforms: { ...this.uniforms, shoal_copies: defines.SHOAL_PROPS ? { value: 0 } : this.copies },
      defines: { ...this.defines, ...defines },
      side: DoubleSide,
      colorWrite: !defines.SHOAL_CASTING,
      ...parameters,
    });
  }

  private particlesObject(casting: boolean): Drawable {
    const { form, shape } = this.plan;
    const defines = { SHOAL_CASTING: casting, SHOAL_POINTS: form === "points" };
    if (form === "points") return new Points(this.allPoints, this.material([points], defines));
    const sources = shape ? [shape.source, mesh] : [form === "strands" ? strands : spheres];
    const object = new Mesh(bareVertices(0), this.material(sources, defines));
    this.shapes.push(object);
    return object;
  }

  private propsObject(casting: boolean): Drawable {
    const defines = { SHOAL_CASTING: casting, SHOAL_PROPS: true, SHOAL_HOOK_SHADE: false };
    return new Mesh(this.props.geometry, this.material([spheres], defines));
  }

  private screenObject(source: string, depthTest: boolean): Drawable {
    const defines = { ...this.defines, SHOAL_HOOK_SHADE: false };
    const fragment = [hookSource(null), viewSource, light, screen, source];
    return new Mesh(bareVertices(3), shader([screen], fragment, { uniforms: this.uniforms, defines, depthTest }));
  }
}
