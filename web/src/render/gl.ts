// Small wrappers that switch off the parts of three.js which the viewer's own shaders make needless.
import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  GLSL3,
  HalfFloatType,
  type Matrix4,
  Mesh,
  OneFactor,
  Points,
  RawShaderMaterial,
  type RenderTargetOptions,
  type ShaderMaterialParameters,
  WebGLRenderTarget,
} from "three";
import screenVertex from "./shaders/screen.vert.glsl";

export const ADDING: ShaderMaterialParameters = {
  blending: CustomBlending,
  blendSrc: OneFactor,
  blendDst: OneFactor,
  depthTest: false,
  depthWrite: false,
};

export function shader(vertex: string, fragment: string, parameters: ShaderMaterialParameters): RawShaderMaterial {
  const precision = "precision highp float;\nprecision highp sampler2D;\n";
  return new RawShaderMaterial({
    glslVersion: GLSL3,
    vertexShader: precision + vertex,
    fragmentShader: precision + fragment,
    ...parameters,
  });
}

export function halfFloatTarget(size: number, options: RenderTargetOptions): WebGLRenderTarget {
  return new WebGLRenderTarget(size, size, { type: HalfFloatType, ...options });
}

/** Points that follow `matrix` as it changes. Culling would walk every position on the CPU. */
export function pointsObject(geometry: BufferGeometry, material: RawShaderMaterial, matrix?: Matrix4) {
  const points = new Points(geometry, material);
  points.frustumCulled = false;
  points.matrixWorldAutoUpdate = false;
  if (matrix) points.matrixWorld = matrix;
  return points;
}

/** One triangle that covers the target. */
export function screenPass(fragment: string, parameters: ShaderMaterialParameters) {
  const corners = new BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
  const material = shader(screenVertex, fragment, { ...parameters, depthTest: false });
  const mesh = new Mesh(new BufferGeometry().setAttribute("position", corners), material);
  mesh.frustumCulled = false;
  return mesh;
}
