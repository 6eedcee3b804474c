import type { Journey } from "../api/frame";

export interface Times {
  sent_ms: number;
  cost_ms: number;
}

// Enough to see an empty queue now and then, and few enough to follow a clock that drifts or a route that changes.
const KEPT = 30;

const KEPT_FRAMES = 8;
const GRAIN_MS = 0.5;

function keep<T>(values: T[], value: T, most = KEPT): void {
  if (values.push(value) > most) values.shift();
}

/** Sets the daemon's time stamps against this machine's clock, which tells a slow link from a slow server. */
export class Clock {
  /** For small messages, the time of arrival here less the time of sending there. */
  private readonly lags: number[] = [];
  private readonly trips: number[] = [];
  private readonly frames: { sent_ms: number; before: number }[] = [];
  private bytes = 0;

  /** `trip` is a first guess at the round trip, as the first pong waits behind the first frame. */
  constructor(trip: number) {
    this.trips.push(trip);
  }

  event({ sent_ms, ping }: { sent_ms?: number; ping?: number }, now: number): void {
    if (sent_ms !== undefined) keep(this.lags, now - sent_ms);
    if (ping !== undefined) keep(this.trips, now - ping);
  }

  frame({ sent_ms, cost_ms }: Times, bytes: number, now: number): Omit<Journey, "decoding"> {
    const roundTrip = Math.min(...this.trips);
    const lag = Math.min(...this.lags, now - sent_ms);
    const transfer = now - sent_ms - lag;
    keep(this.frames, { sent_ms, before: this.bytes }, KEPT_FRAMES);
    this.bytes += bytes;
    // The longer the way, the less sure the lag.
    const grain = Math.max(GRAIN_MS, roundTrip / 10);
    // A frame that had to queue says little alone, so each run of frames up to this one is timed.
    const rates = this.frames.map((first) => (this.bytes - first.before) / Math.max(now - first.sent_ms - lag, grain));
    const born = Date.now() - transfer - roundTrip / 2 - cost_ms;
    return { bytes, making: cost_ms, transfer, rate: Math.max(...rates), roundTrip, born };
  }
}
