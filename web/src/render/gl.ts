// Small wrappers that switch off the parts of three.js which the viewer's own shaders make needless.
import {
  BufferGeometry,
  Camera,
  CustomBlending,
  GLSL3,
  type Mesh,
  OneFactor,
  type Points,
  RawShaderMaterial,
  Scene,
  type ShaderMaterialParameters,
  type WebGLRenderer,
  type WebGLRenderTarget,
} from "three";

export const ADDING: ShaderMaterialParameters = {
  blending: CustomBlending,
  blendSrc: OneFactor,
  blendDst: OneFactor,
  depthTest: false,
  depthWrite: false,
};

const PRECISION = "precision highp float;\nprecision highp int;\nprecision highp sampler2D;";
const NO_CAMERA = new Camera();

export function shader(vertex: string[], fragment: string[], parameters: ShaderMaterialParameters): RawShaderMaterial {
  return new RawShaderMaterial({
    glslVersion: GLSL3,
    vertexShader: [PRECISION, "#define SHOAL_VERTEX_STAGE", ...vertex].join("\n"),
    fragmentShader: [PRECISION, "#define SHOAL_FRAGMENT_STAGE", ...fragment].join("\n"),
    ...parameters,
  });
}

/** Vertices that have nothing but their number. */
export function bareVertices(count: number): BufferGeometry {
  const geometry = new BufferGeometry();
  geometry.setDrawRange(0, count);
  return geometry;
}

export class ShaderError extends Error {}

/** The compiler's first complaint and the line that it is about, whose number would mean nothing to the reader. */
function throwShaderError(gl: WebGLRenderingContext, program: WebGLProgram, ...shaders: WebGLShader[]): never {
  const failed = shaders.find((stage) => !gl.getShaderParameter(stage, gl.COMPILE_STATUS));
  const log = (failed ? gl.getShaderInfoLog(failed) : gl.getProgramInfoLog(program)) ?? "";
  const [, line, complaint] = /ERROR: \d+:(\d+): (.*)/.exec(log) ?? [];
  const code = failed && gl.getShaderSource(failed)?.split("\n")[Number(line) - 1];
  throw new ShaderError(code ? `${code.trim()}\n${complaint}` : log.trim());
}

export type Drawable = Mesh<BufferGeometry, RawShaderMaterial> | Points<BufferGeometry, RawShaderMaterial>;

/** What is drawn into one target, in order. It owns the materials. */
export class Layer {
  private readonly scene = new Scene();
  private checked = false;

  /** The target is the canvas if null. */
  constructor(
    readonly target: WebGLRenderTarget | null,
    private readonly objects: Drawable[],
  ) {
    for (const object of objects) {
      object.frustumCulled = false;
      this.scene.add(object);
    }
  }

  /** Throws a ShaderError before it draws with a program that doesn't compile. */
  draw(renderer: WebGLRenderer): void {
    renderer.setRenderTarget(this.target);
    if (!this.checked) {
      renderer.debug.onShaderError = throwShaderError;
      renderer.compile(this.scene, NO_CAMERA);
      for (const program of renderer.info.programs ?? []) program.getUniforms();
      this.checked = true;
    }
    renderer.setClearColor(0, 0);
    renderer.render(this.scene, NO_CAMERA);
  }

  dispose(): void {
    for (const { material } of this.objects) material.dispose();
  }
}
