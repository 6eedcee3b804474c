// Readies `u16` and `packed` payloads for shaders, which can read any point but can't search or count.
import { type Field, type Layout, type Levels, type Points, ROW_TEXELS, type Scene, type Stamp } from "../api/frame";
import type { Vec3 } from "../api/types";

type FieldEntry = Omit<Field, "levels"> & { name: string } & Partial<Record<keyof Levels, number[]>>;

interface CommonHeader extends Stamp {
  scene: Scene;
  count: number;
  total: number;
  escapes: { count: number; offset: number };
  fields: FieldEntry[];
}

interface U16Header extends CommonHeader {
  format: "u16";
  origin: Vec3;
  scale: Vec3;
}

interface PackedHeader extends CommonHeader {
  format: "packed";
  bits: number;
  spans: { level: number; origin: number; scale: number }[][];
  cell_bits: Vec3;
  cells: { offset: number };
  remainders: { offset: number };
}

export type PointsHeader = U16Header | PackedHeader;

const ROW_BYTES = 16 * ROW_TEXELS;
const MOST_SPARES = 3;

const ZEROS: Vec3 = [0, 0, 0];
const UNUSED = {
  origin: ZEROS,
  scale: ZEROS,
  bits: 0,
  cell_bits: ZEROS,
  sorted: 0,
  cells: 0,
  remainders: 0,
  coordinates: 0,
};

/** The buffers of one stream. Fresh memory costs more than decoding does, so the page gives them back. */
export class Buffers {
  private rows = 0;
  private spares: ArrayBuffer[] = [];

  // With room to spare, as populations and escape lists change in every frame, and a new size needs a new texture.
  take(bytes: number): ArrayBuffer {
    const rows = Math.floor(bytes / ROW_BYTES) + 1;
    if (rows > this.rows || 2 * rows < this.rows) {
      this.rows = Math.ceil(1.1 * rows);
      this.spares = [];
    }
    return this.spares.pop() ?? new ArrayBuffer(this.rows * ROW_BYTES);
  }

  give(buffer: ArrayBuffer): void {
    if (buffer.byteLength === this.rows * ROW_BYTES && this.spares.length < MOST_SPARES) this.spares.push(buffer);
  }
}

function describeField({ type, components, offset, origin, scale, min, max }: FieldEntry): Field {
  const levels = origin?.map((start, k) => ({ origin: start, scale: scale?.[k], min: min?.[k], max: max?.[k] }));
  return { type, components, offset, levels: levels as Levels[] | undefined };
}

function readyU16({ origin, scale, escapes }: U16Header, words: Uint32Array): Layout {
  const levels = new Uint16Array(words.buffer);
  for (let record = 0; record < escapes.count; record++) {
    const point = words[escapes.offset / 4 + 4 * record] as number;
    levels[3 * point + 1] = record & 0xffff;
    levels[3 * point + 2] = record >> 16;
  }
  return { ...UNUSED, origin, scale, escapes: escapes.offset };
}

function spellOutCells(bits: Int32Array, cells: Int32Array): void {
  for (let i = 0, point = 0; point < cells.length && i < bits.length; i++) {
    const last = 32 * i + 31;
    for (let word = bits[i] as number; word !== 0; point++) {
      const lowest = word & -word;
      cells[point] = last - Math.clz32(lowest) - point;
      word ^= lowest;
    }
  }
}

/** `coordinates` is where there is room after the payload. */
function readyPacked(header: PackedHeader, { buffer }: Uint32Array, coordinates: number): Layout {
  const { bits, cell_bits, escapes, remainders } = header;
  const [sorted, levels] = [header.count - escapes.count, 2 ** bits];
  header.spans.forEach((spans, axis) => {
    const table = new Float32Array(buffer, coordinates + 4 * axis * levels, levels);
    spans.forEach(({ level, origin, scale }, i) => {
      for (let k = level; k < (spans[i + 1]?.level ?? levels); k++) table[k] = origin + scale * (k - level);
    });
  });
  const cells = coordinates + 12 * levels;
  spellOutCells(new Int32Array(buffer, header.cells.offset), new Int32Array(buffer, cells, sorted));
  return {
    ...UNUSED,
    bits,
    cell_bits,
    sorted,
    cells,
    remainders: remainders.offset,
    coordinates,
    escapes: escapes.offset,
  };
}

export function decodePoints(header: PointsHeader, payload: Uint8Array, buffers: Buffers): Points {
  const { seq, step, time, format, scene, count, total } = header;
  const end = 4 * Math.ceil(payload.length / 4);
  const words = new Uint32Array(buffers.take(header.format === "u16" ? end : end + 12 * 2 ** header.bits + 4 * count));
  new Uint8Array(words.buffer).set(payload);
  const layout = header.format === "u16" ? readyU16(header, words) : readyPacked(header, words, end);
  const fields = new Map(header.fields.map((entry) => [entry.name, describeField(entry)]));
  return { seq, step, time, format, scene, count, total, words, layout, fields };
}
