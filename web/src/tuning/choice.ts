// Picks one of the ways to watch a session, and keeps to it.
import type { Format } from "../api/frame";

export interface Way {
  format: Format;
  /** For points. */
  maxPoints?: number;
}

export interface Candidate extends Way {
  /** What a frame would take, on the link or in drawing, whichever is slower. */
  ms: number;
  /** Whether it leaves out points that the user hasn't asked to leave out. */
  partial: boolean;
}

// Quicker than these is as good as these.
const SMOOTH_MS = 33;
const PARTIAL_MS = 100;
/** A way must be this many times as quick to replace the current one, or to be worth leaving points out. */
const MARGIN = 2;
const FIRST_BAR_MS = 4000;
const LAST_BAR_MS = 256_000;

const keyOf = ({ format, maxPoints }: Way) => `${format} ${maxPoints}`;

export class Choice {
  private current = "";
  private readonly bars = new Map<string, { until: number; ms: number }>();

  /** Among equals, the earlier candidate wins. A way that is left is barred, for twice as long each time. */
  pick(candidates: Candidate[], now: number): Way {
    const score = (way: Candidate) => {
      const ms = keyOf(way) === this.current ? way.ms / MARGIN : way.ms;
      return way.partial ? MARGIN * Math.max(ms, PARTIAL_MS) : Math.max(ms, SMOOTH_MS);
    };
    const open = candidates.filter((way) => (this.bars.get(keyOf(way))?.until ?? 0) <= now);
    const best = (open.length > 0 ? open : candidates).reduce((a, b) => (score(b) < score(a) ? b : a));
    if (keyOf(best) !== this.current) this.leave(now);
    this.current = keyOf(best);
    return best;
  }

  leave(now: number): void {
    const ms = Math.min(2 * (this.bars.get(this.current)?.ms ?? FIRST_BAR_MS / 2), LAST_BAR_MS);
    if (this.current) this.bars.set(this.current, { until: now + ms, ms });
    this.current = "";
  }
}
