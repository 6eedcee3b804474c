// Everything but a point is a few grids of knots, which the vertex shader puts in place.
import { BufferAttribute, InstancedBufferGeometry } from "three";
import cone from "../../../kernels/draw/mesh_cone.glsl";
import cube from "../../../kernels/draw/mesh_cube.glsl";
import fish from "../../../kernels/draw/mesh_fish.glsl";
import sphere from "../../../kernels/draw/mesh_sphere.glsl";
import type { MeshName } from "../api/types";

/** The cells of each grid, along x and y. */
export type Grids = [number, number][];

/** The header of a mesh's file, which kernels/draw/mesh.glsl explains, and the file. */
export interface MeshShape {
  grids: Grids;
  curved: boolean;
  girth: number;
  source: string;
}

const MESH_TRIANGLES = 2 ** 22;
const FINE_TRIANGLES = 2 ** 21;
const PIXELS_PER_DETAIL = 18;
const INSTANCE_KNOTS = 4096;

export function meshShape(name: MeshName = "cube"): MeshShape {
  const source = { fish, cube, sphere, cone }[name];
  return { ...JSON.parse(source.slice(2, source.indexOf("*/"))), source };
}

const triangles = (grids: Grids) => grids.reduce((sum, [x, y]) => sum + 2 * x * y, 0);

const scaled = (grids: Grids, detail: number): Grids =>
  grids.map(([x, y]) => [Math.floor(detail * x), Math.floor(detail * y)]);

/** More particles than this are drawn as points. It is a power of two, like the viewer's choices for a subset. */
export function meshLimit({ grids }: MeshShape): number {
  return 2 ** Math.floor(Math.log2(MESH_TRIANGLES / triangles(scaled(grids, 1))));
}

/** The grids for meshes that are this many pixels long, as fine as their number allows. */
export function refined({ grids, curved }: MeshShape, count: number, pixels: number): Grids {
  const suits = (detail: number) =>
    curved && detail <= pixels / PIXELS_PER_DETAIL && count * triangles(scaled(grids, detail)) <= FINE_TRIANGLES;
  return scaled(grids, [8, 4, 2].find(suits) ?? 1);
}

/** Many copies of a shape, drawn as instances of a batch of them. */
export class Batch {
  readonly geometry = new InstancedBufferGeometry();
  readonly copies: number;
  private readonly indicesPerCopy: number;

  constructor(grids: Grids) {
    this.copies = Math.ceil(INSTANCE_KNOTS / grids.reduce((sum, [x, y]) => sum + (x + 1) * (y + 1), 0));
    this.indicesPerCopy = 3 * triangles(grids);
    const knots: number[] = [];
    const indices: number[] = [];
    for (let copy = 0; copy < this.copies; copy++) {
      grids.forEach(([columns, rows], grid) => {
        if (columns * rows === 0) return;
        for (let x = 0; x <= columns; x++) {
          for (let y = 0; y <= rows; y++) {
            const [here, left] = [knots.length / 4, knots.length / 4 - rows - 1];
            if (x > 0 && y > 0) indices.push(left - 1, here - 1, here, left - 1, here, left);
            knots.push(x / columns, y / rows, grid, copy);
          }
        }
      });
    }
    this.geometry.setAttribute("shoal_knot", new BufferAttribute(new Float32Array(knots), 4)).setIndex(indices);
  }

  /** The last instance may hold more, which the shader hides. */
  setCount(count: number): void {
    this.geometry.instanceCount = Math.ceil(count / this.copies);
    this.geometry.setDrawRange(0, Math.min(count, this.copies) * this.indicesPerCopy);
  }
}
