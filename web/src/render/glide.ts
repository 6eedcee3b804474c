/** Frames that come quicker than this are smooth as they are, and those that come slower are not one motion. */
const SHORTEST_GAP_MS = 25;
const LONGEST_GAP_MS = 2500;

/** Times the passage from one frame to the next, so that it ends when the one after is due. */
export class Glide {
  /** How far it has come. At 1 the latest frame is shown as it is. */
  share = 1;
  private from = 0;
  private startMs = -Infinity;
  private gapMs = 0;

  /** Notes a frame, and tells whether frames are far enough apart for two pictures that take `drawingMs` each. */
  arrive(ms: number, drawingMs: number): boolean {
    const gap = ms - this.startMs;
    this.startMs = ms;
    this.gapMs = gap > LONGEST_GAP_MS ? 0 : this.gapMs ? 0.7 * this.gapMs + 0.3 * gap : gap;
    return this.gapMs > Math.max(SHORTEST_GAP_MS, 2 * drawingMs);
  }

  /** A frame that comes early starts below 0, about where the last passage had got to. */
  start(gliding: boolean): void {
    this.share = this.from = gliding ? Math.max(this.share - 1, -0.5) : 1;
  }

  advance(ms: number): void {
    if (this.share < 1) this.share = Math.min(this.from + ((1 - this.from) * (ms - this.startMs)) / this.gapMs, 1);
  }

  /** Jumps to the latest frame, and forgets the pace. */
  stop(): void {
    this.share = 1;
    this.startMs = -Infinity;
  }
}
