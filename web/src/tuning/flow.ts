// Fits a stream to the link: how many frames, how many at a time, and for pictures how large and how fine.
import type { PictureFormat } from "../api/frame";
import type { Steering } from "../api/stream";
import type { LinkMeter } from "./meters";

/** The rest is for key frames, the controls and whoever else uses the link. */
const LINK_SHARE = 0.7;
/** Should the link be slower than it seemed, its queue holds about this much. */
const QUEUE_MS = 130;
export const MOST_FPS = 60;
const WIDEST_WINDOW = 12;

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

/** A power of √2 at or below what is wanted. It stays put while that wavers, since a change can cost a key frame. */
class Rung {
  private value = 0;

  follow(wanted: number): number {
    if (wanted < 0.85 * this.value || wanted >= 1.7 * this.value)
      this.value = 2 ** (Math.floor(2 * Math.log2(wanted)) / 2);
    return this.value;
  }
}

export class Flow {
  private readonly fps = new Rung();

  constructor(private readonly link: LinkMeter) {}

  /** For frames of this size. The window covers the round trip, and holds no more than the link can carry in time. */
  steering(bytes: number, mostFps = MOST_FPS): Pick<Steering, "fps" | "window"> {
    const { rate, roundTrip } = this.link;
    const transfer = bytes / rate;
    const fps = clamp(Math.round(this.fps.follow(Math.min(900 / transfer, 2 * MOST_FPS))), 2, Math.max(mostFps, 2));
    const needed = Math.ceil((fps * (roundTrip + transfer)) / 1000) + 2;
    return { fps, window: clamp(Math.min(needed, Math.floor((roundTrip + QUEUE_MS) / transfer)), 1, WIDEST_WINDOW) };
  }
}

/** The time that a moving picture may take on the link, and in the making. A still one may take STILL times that. */
const LINK_MS = { vp8: 33, jpeg: 50 };
const MAKING_MS = 50;
const STILL = 8;
/** The most while it moves, and what even a slow server has to draw once it is still. */
export const MOVING_PIXELS = 2 ** 21;
const STILL_PIXELS = 2 ** 20;
const LEAST_SHARE = 1 / 16;
/** Bytes a pixel: what `jpeg` usually takes, and the least and most that `vp8` has use for. */
const JPEG_DENSITY = 0.15;
const VP8_DENSITY = { least: 0.015, most: 0.08 };
/** A key frame overshoots, and so do those that were under way when the bitrate fell. */
const FORGIVEN = 4;
const AMPLE_BITRATE = 24e6;

/** Chooses pictures' size and fineness. */
export class PictureFlow {
  private readonly flow: Flow;
  private readonly bitrate = new Rung();
  private readonly shares = { moving: new Rung(), still: new Rung() };
  private density: number;
  private aimedBytes = 0;
  private overshoots = 0;
  private lastBytes = 0;

  constructor(
    private readonly format: PictureFormat,
    private readonly link: LinkMeter,
  ) {
    this.flow = new Flow(link);
    this.density = format === "jpeg" ? JPEG_DENSITY : VP8_DENSITY.least;
  }

  /** `vp8` takes what it is given, so its frames tell what the picture needs only if they keep taking more. */
  add(bytes: number, pixels: number): void {
    this.lastBytes = bytes;
    this.overshoots = bytes > 1.5 * this.aimedBytes ? this.overshoots + 1 : 0;
    if (this.format === "jpeg") this.density += (bytes / pixels - this.density) / 2;
    else if (this.overshoots > FORGIVEN) this.density += (bytes / pixels - this.density) / 8;
    else this.density += (VP8_DENSITY.least - this.density) / 256;
  }

  /** The share of the full picture's pixels to ask for. `makingMs` gives the server's time for a number of pixels. */
  share(pixels: number, still: boolean, makingMs: (pixels: number) => number): number {
    const patience = still ? STILL : 1;
    const byLink = (patience * LINK_MS[this.format] * LINK_SHARE * this.link.rate) / this.density;
    // Where the points alone take long, fewer pixels gain little.
    const fixed = makingMs(0);
    const byServer = (pixels * Math.max(patience * MAKING_MS - fixed, fixed)) / (makingMs(pixels) - fixed);
    const affordable = still ? Math.max(byServer, STILL_PIXELS) : Math.min(byServer, MOVING_PIXELS);
    const wanted = Math.min(byLink, affordable) / pixels;
    return Math.min(this.shares[still ? "still" : "moving"].follow(clamp(wanted, LEAST_SHARE, 2)), 1);
  }

  steering(pixels: number, still: boolean): Steering {
    const useful = 8 * MOST_FPS * VP8_DENSITY.most * Math.max(pixels, MOVING_PIXELS / 2);
    const bitrate = Math.round(this.bitrate.follow(clamp(8000 * LINK_SHARE * this.link.rate, 1e5, useful)));
    const ample = bitrate >= AMPLE_BITRATE;
    if (this.format === "jpeg")
      return { ...this.flow.steering(this.density * pixels), quality: still || ample ? 88 : 70 };
    const fps = ample ? MOST_FPS : MOST_FPS / 2;
    this.aimedBytes = bitrate / 8 / fps;
    // The window closes at once, well before the picture shrinks.
    const bytes = Math.max(this.aimedBytes, this.density * pixels, this.overshoots > 1 ? this.lastBytes : 0);
    return { ...this.flow.steering(bytes, fps), bitrate };
  }
}
