// What has been measured of the link, and of the two machines that could draw. Times are in milliseconds.
import type { Frame } from "../api/frame";
import type { View } from "../api/types";

const quantile = (values: number[], share: number) =>
  [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] as number;

// The time of a smaller or quicker frame is mostly jitter, so it can't show that the link is slow.
const TELLING_BYTES = 4096;
const TELLING_MS = 10;
const RECENT_MS = 2000;
const FEWEST_RATES = 4;

export class LinkMeter {
  private rates: { at: number; rate: number }[] = [];

  /** `rate` is in bytes a millisecond. Both are first guesses. */
  constructor(
    public rate: number,
    public roundTrip: number,
  ) {}

  add({ seq, journey: { bytes, transfer, rate, roundTrip } }: Frame, now: number): void {
    this.roundTrip = roundTrip;
    const least = bytes < TELLING_BYTES || transfer < TELLING_MS ? this.rate : 0;
    // The first frame comes before the clocks have been compared.
    this.rates.push({ at: now, rate: Math.min(Math.max(rate, least), seq === 1 ? this.rate : Infinity) });
    this.rates = this.rates.filter(({ at }, i) => now - at < RECENT_MS || i >= this.rates.length - FEWEST_RATES);
    // A busy machine makes frames late, and nothing makes them early.
    this.rate = quantile(
      this.rates.map((sample) => sample.rate),
      0.75,
    );
  }
}

/** Starts from the way that the viewer's own script came. */
export function guessLink(): LinkMeter {
  const [script] = performance.getEntriesByName(import.meta.url) as PerformanceResourceTiming[];
  if (!script?.transferSize) return new LinkMeter(1000, 100);
  const { transferSize, requestStart, responseStart, responseEnd } = script;
  return new LinkMeter(transferSize / Math.max(responseEnd - responseStart, 1), responseStart - requestStart);
}

/** What a picture costs: once, for each point and for each pixel. */
const HARDWARE = { base: 4, point: 2e-6, pixel: 1e-6 };
const SOFTWARE = { base: 10, point: 4e-4, pixel: 1.5e-4 };
/** A particle's cost in points. Past some count, the dear ones are small on the screen, or are drawn as points. */
const WEIGHTS: Partial<Record<View["draw"], number>> = { spheres: 4, strands: 3, mesh: 16 };
const MOST_WEIGHED = 2 ** 17;
const KEPT_TIMES = 7;

/** How long a machine takes to draw one view: a rough rule, corrected by the times that it has taken. */
export class Pace {
  software = false;
  private readonly ratios: number[] = [];

  constructor(private readonly view: View) {}

  add(ms: number, count: number, pixels: number): void {
    if (this.ratios.push(ms / this.guess(count, pixels)) > KEPT_TIMES) this.ratios.shift();
  }

  // The first time is mostly that of compiling.
  ms(count: number, pixels: number): number {
    return this.guess(count, pixels) * (this.ratios.length > 1 ? quantile(this.ratios, 0.5) : 1);
  }

  private guess(count: number, pixels: number): number {
    const { base, point, pixel } = this.software ? SOFTWARE : HARDWARE;
    const extra = ((WEIGHTS[this.view.draw] ?? 1) - 1) * Math.min(count, MOST_WEIGHED);
    return base + point * (count + extra) + pixel * pixels;
  }
}
