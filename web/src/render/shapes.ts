// Everything but a point is a few grids of knots, which the vertex shader puts in place, or an uploaded mesh with a knot
// for each vertex.
import { BufferAttribute, InstancedBufferGeometry, InterleavedBuffer, InterleavedBufferAttribute } from "three";
import cone from "../../../kernels/draw/mesh_cone.glsl";
import cube from "../../../kernels/draw/mesh_cube.glsl";
import file from "../../../kernels/draw/mesh_file.glsl";
import fish from "../../../kernels/draw/mesh_fish.glsl";
import sphere from "../../../kernels/draw/mesh_sphere.glsl";

/** The cells of each grid, along x and y. */
export type Grids = [number, number][];

/** A mesh as `GET .../mesh` gives it. */
interface Upload {
  vertices: Uint8Array;
  indices: Uint32Array;
  colored: boolean;
}

/** The header of a mesh's GLSL file, which kernels/draw/mesh.glsl explains, and the file. */
export interface MeshShape {
  grids: Grids;
  curved: boolean;
  source: string;
  upload?: Upload;
}

const FINE_TRIANGLES = 2 ** 21;
const PIXELS_PER_DETAIL = 18;
const INSTANCE_KNOTS = 4096;
const [HEADER_BYTES, VERTEX_BYTES] = [16, 36];
const BUILT_IN = new Map(Object.entries({ fish, cube, sphere, cone }));

/** Null unless it is built in. */
export function meshShape(name = ""): MeshShape | null {
  const source = BUILT_IN.get(name);
  return source ? { ...JSON.parse(source.slice(2, source.indexOf("*/"))), source } : null;
}

export function uploadedShape(body: ArrayBuffer): MeshShape {
  const [vertexCount = 0, triangleCount = 0, , colored] = new Uint32Array(body, 0, HEADER_BYTES / 4);
  const vertices = new Uint8Array(body, HEADER_BYTES, VERTEX_BYTES * vertexCount);
  const indices = new Uint32Array(body, HEADER_BYTES + vertices.length, 3 * triangleCount);
  return { grids: [], curved: false, source: file, upload: { vertices, indices, colored: colored === 1 } };
}

const triangles = (grids: Grids) => grids.reduce((sum, [x, y]) => sum + 2 * x * y, 0);

const scaled = (grids: Grids, detail: number): Grids =>
  grids.map(([x, y]) => [Math.floor(detail * x), Math.floor(detail * y)]);

/** The grids for meshes that are this many pixels long, as fine as their number allows. */
export function refined({ grids, curved }: MeshShape, count: number, pixels: number): Grids {
  const suits = (detail: number) =>
    curved && detail <= pixels / PIXELS_PER_DETAIL && count * triangles(scaled(grids, detail)) <= FINE_TRIANGLES;
  return scaled(grids, [8, 4, 2].find(suits) ?? 1);
}

/** One copy of a shape. Each knot is four numbers, as kernels/draw/particle.glsl explains them. */
interface Knots {
  knots: ArrayLike<number>;
  indices: ArrayLike<number>;
}

function knotsOf(grids: Grids): Knots {
  const knots: number[] = [];
  const indices: number[] = [];
  grids.forEach(([columns, rows], grid) => {
    if (columns * rows === 0) return;
    for (let x = 0; x <= columns; x++) {
      for (let y = 0; y <= rows; y++) {
        const [here, left] = [knots.length / 4, knots.length / 4 - rows - 1];
        if (x > 0 && y > 0) indices.push(left - 1, here - 1, here, left - 1, here, left);
        knots.push(x / columns, y / rows, grid, 0);
      }
    }
  });
  return { knots, indices };
}

/** Many copies of a shape, drawn as instances of a batch of them. */
export class Batch {
  readonly geometry = new InstancedBufferGeometry();
  readonly copies: number;
  private readonly indicesPerCopy: number;

  constructor(grids: Grids, upload?: Upload) {
    const one = upload
      ? { knots: new Float32Array((4 * upload.vertices.length) / VERTEX_BYTES), indices: upload.indices }
      : knotsOf(grids);
    const [count, length] = [one.knots.length / 4, one.indices.length];
    // An upload may have any number of triangles between a few vertices.
    this.copies = Math.ceil(INSTANCE_KNOTS / Math.max(count, length / 6));
    this.indicesPerCopy = length;
    const knots = new Float32Array(4 * count * this.copies);
    const indices = new Uint32Array(length * this.copies);
    for (let copy = 0; copy < this.copies; copy++) {
      knots.set(one.knots, 4 * count * copy);
      for (let i = 0; i < count; i++) knots[4 * (count * copy + i) + 3] = copy;
      for (let i = 0; i < length; i++) indices[length * copy + i] = count * copy + (one.indices[i] ?? 0);
    }
    this.geometry.setAttribute("shoal_knot", new BufferAttribute(knots, 4)).setIndex(new BufferAttribute(indices, 1));
    if (upload) this.addVertices(upload.vertices);
  }

  /** The last instance may hold more, which the shader hides. */
  setCount(count: number): void {
    this.geometry.instanceCount = Math.ceil(count / this.copies);
    this.geometry.setDrawRange(0, Math.min(count, this.copies) * this.indicesPerCopy);
  }

  // A buffer has one type here, so the colours need one of their own.
  private addVertices(vertices: Uint8Array): void {
    const bytes = new Uint8Array(vertices.length * this.copies);
    for (let copy = 0; copy < this.copies; copy++) bytes.set(vertices, vertices.length * copy);
    const floats = new InterleavedBuffer(new Float32Array(bytes.buffer), VERTEX_BYTES / 4);
    const colors = new Uint32Array(floats.count);
    const words = new Uint32Array(bytes.buffer);
    for (let i = 0; i < colors.length; i++) colors[i] = words[floats.stride * (i + 1) - 1] ?? 0;
    this.geometry
      .setAttribute("shoal_file_position", new InterleavedBufferAttribute(floats, 3, 0))
      .setAttribute("shoal_file_normal", new InterleavedBufferAttribute(floats, 3, 3))
      .setAttribute("shoal_file_uv", new InterleavedBufferAttribute(floats, 2, 6))
      .setAttribute("shoal_file_color", new BufferAttribute(new Uint8Array(colors.buffer), 4, true));
  }
}
