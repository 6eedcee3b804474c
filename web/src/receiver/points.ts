// Turns `u16` and `packed` payloads into the one layout that the page's shaders read.
import { type Field, type Levels, type Points, ROW_TEXELS, type Scene, type Stamp } from "../api/frame";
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
const ESCAPED = 65535;
const MOST_SPARES = 3;

const padded = (bytes: number) => 4 * Math.ceil(bytes / 4);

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

function describeField({ type, components, origin, scale, min, max }: FieldEntry, offset: number): Field {
  const levels = origin?.map((start, k) => ({ origin: start, scale: scale?.[k], min: min?.[k], max: max?.[k] }));
  return { type, components, offset, levels: levels as Levels[] | undefined };
}

/** Tells an escaped point where its record is, which saves the shader a search. */
function markEscape(levels: Uint16Array, point: number, record: number): void {
  levels[3 * point] = ESCAPED;
  levels[3 * point + 1] = record;
  levels[3 * point + 2] = record >> 16;
}

function decodeU16(header: U16Header, payload: Uint8Array, buffers: Buffers) {
  const { origin, scale, escapes } = header;
  const buffer = buffers.take(payload.length);
  const [words, levels] = [new Uint32Array(buffer), new Uint16Array(buffer)];
  new Uint8Array(buffer).set(payload);
  for (let record = 0; record < escapes.count; record++)
    markEscape(levels, words[escapes.offset / 4 + 4 * record] as number, record);
  const fields = new Map(header.fields.map((entry) => [entry.name, describeField(entry, entry.offset)]));
  return { words, origin, scale, table: { offset: 0, length: 0 }, escapes: escapes.offset, fields };
}

/** The levels of the first `count` points. All that the loop touches is a 32-bit integer. */
function unpackLevels(header: PackedHeader, source: Int32Array, count: number, levels: Uint16Array): void {
  const [cx, cy, cz] = [header.cell_bits[0] | 0, header.cell_bits[1] | 0, header.cell_bits[2] | 0];
  const [rx, ry, rz] = [(header.bits - cx) | 0, (header.bits - cy) | 0, (header.bits - cz) | 0];
  const [highX, highY] = [(1 << cx) - 1, (1 << cy) - 1];
  const [lowX, lowY, lowZ] = [(1 << rx) - 1, (1 << ry) - 1, (1 << rz) - 1];
  const [cxy, rxy, width] = [cx + cy, rx + ry, rx + ry + rz];
  let at = header.remainders.offset >> 2;
  let shift = 0;
  let out = 0;
  // `base` is the number of the word's last bit, less the points that came before.
  for (let i = header.cells.offset >> 2, base = 31; out < 3 * count && i < source.length; i++, base += 32) {
    for (let word = source[i] as number; word !== 0; word &= (word - 1) | 0) {
      const cell = (base-- - Math.clz32(word & -word)) | 0;
      const low = ((source[at] as number) >>> shift) | (((source[at + 1] as number) << 1) << (31 - shift));
      shift += width;
      at += shift >> 5;
      shift &= 31;
      levels[out] = ((cell & highX) << rx) | (low & lowX);
      levels[out + 1] = (((cell >> cx) & highY) << ry) | ((low >> rx) & lowY);
      levels[out + 2] = ((cell >> cxy) << rz) | ((low >> rxy) & lowZ);
      out += 3;
    }
  }
}

/** With 16 bits, the highest level would read as the mark of an escape. The viewer asks for 12. */
function decodePacked(header: PackedHeader, payload: Uint8Array, buffers: Buffers) {
  const { count, escapes, spans } = header;
  const fieldBytes = ({ type, components }: FieldEntry) => count * components * (type === "u8" ? 1 : 4);
  const table = { offset: padded(6 * count), length: 2 ** header.bits };
  const records = table.offset + 12 * table.length;
  let end = records + 16 * escapes.count;
  const buffer = buffers.take(header.fields.reduce((sum, entry) => sum + padded(fieldBytes(entry)), end));
  const [words, levels] = [new Uint32Array(buffer), new Uint16Array(buffer)];
  const source = new Int32Array(payload.buffer, payload.byteOffset, payload.length >> 2);

  const sorted = count - escapes.count;
  unpackLevels(header, source, sorted, levels);
  spans.forEach((alongAxis, axis) => {
    const coordinates = new Float32Array(buffer, table.offset + 4 * axis * table.length, table.length);
    alongAxis.forEach(({ level, origin, scale }, i) => {
      const next = alongAxis[i + 1]?.level ?? table.length;
      for (let k = level; k < next; k++) coordinates[k] = origin + scale * (k - level);
    });
  });
  for (let record = 0; record < escapes.count; record++) {
    markEscape(levels, sorted + record, record);
    for (let axis = 0; axis < 3; axis++)
      words[records / 4 + 4 * record + 1 + axis] = source[escapes.offset / 4 + 3 * record + axis] as number;
  }
  const fields = new Map<string, Field>();
  for (const entry of header.fields) {
    new Uint8Array(buffer, end).set(payload.subarray(entry.offset, entry.offset + fieldBytes(entry)));
    fields.set(entry.name, describeField(entry, end));
    end += padded(fieldBytes(entry));
  }
  const unused: Vec3 = [0, 0, 0];
  return { words, origin: unused, scale: unused, table, escapes: records, fields };
}

export function decodePoints(header: PointsHeader, payload: Uint8Array, buffers: Buffers): Points {
  const { seq, step, time, format, scene, count, total } = header;
  const layout = header.format === "u16" ? decodeU16(header, payload, buffers) : decodePacked(header, payload, buffers);
  return { seq, step, time, format, scene, count, total, ...layout };
}
