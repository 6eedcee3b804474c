import { type Format, type Frame, isPicture, type PictureFormat, type PointFormat } from "../api/frame";
import type { StreamOptions } from "../api/stream";
import { drawsParticles, type Header, type Session } from "../api/types";
import type { Needs } from "../render/needs";
import type { Stage } from "../render/stage";
import { type Candidate, Choice, type Way } from "./choice";
import { Flow, MOST_FPS, MOVING_PIXELS, PictureFlow } from "./flow";
import { type LinkMeter, Pace } from "./meters";

/** What the user has chosen. Null leaves it to the viewer. */
export interface Wish {
  format: Format | null;
  maxPoints: number | null;
}

export const POINT_LIMITS = [2 ** 14, 2 ** 16, 2 ** 18, 2 ** 20, 2 ** 22];
const MOST_POINTS = 2 ** 22;
/** For a user who chooses a format of points, and no number. */
const USUAL_POINTS = 2 ** 20;
/** A paused session whose view has rested this long gets a larger and finer picture. */
const REST_MS = 600;

/** The formats that can show this model in this browser, best first. */
export function formatsFor({ view, strands }: Header): Format[] {
  const points: Format[] = strands ? ["u16"] : ["u16", "packed"];
  const pictures: Format[] = "VideoDecoder" in globalThis ? ["vp8", "jpeg"] : ["jpeg"];
  return drawsParticles(view) ? [...points, ...pictures] : pictures;
}

/** Decides what to stream of one model, from what is wished and what has been measured. */
export class Tuner {
  private readonly browser: Pace;
  private readonly server: Pace;
  private readonly pointFlow: Flow;
  private readonly pictureFlows: Record<PictureFormat, PictureFlow>;
  private formats: Format[];
  private choice = new Choice();
  private way: Way | null = null;
  /** A way is judged only once it has brought a frame. */
  private tried = false;
  private alive = 0;
  private capacity = 0;
  private running = false;
  private resting = false;
  private restTimer = 0;

  /** `onChange` is called whenever `options` may have a new answer. */
  constructor(
    private readonly header: Header,
    private readonly needs: Needs,
    private readonly stage: Pick<Stage, "software" | "pixels" | "remoteView">,
    private readonly link: LinkMeter,
    private wish: Wish,
    private readonly onChange: () => void,
  ) {
    this.formats = formatsFor(header);
    this.browser = new Pace(header.view);
    this.browser.software = stage.software;
    this.server = new Pace(header.view);
    this.pointFlow = new Flow(link);
    this.pictureFlows = { vp8: new PictureFlow("vp8", link), jpeg: new PictureFlow("jpeg", link) };
  }

  setWish(wish: Wish): void {
    this.wish = wish;
    this.choice = new Choice();
    this.way = null;
    this.onChange();
  }

  /** The picture has moved. */
  stir(): void {
    this.resting = false;
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => {
      this.resting = true;
      this.onChange();
    }, REST_MS);
    this.onChange();
  }

  dispose(): void {
    clearTimeout(this.restTimer);
  }

  follow({ alive, count, device, paused, status }: Session): void {
    this.alive = alive;
    this.capacity = this.header.view.texels ? alive : count;
    this.server.software = device.kind === "cpu";
    const ran = this.running;
    this.running = status === "running" && !paused;
    // The last step comes sooner at the size of a moving picture.
    if (ran && !this.running) this.stir();
    else this.onChange();
  }

  received(frame: Frame): void {
    const { journey } = frame;
    this.link.add(frame, performance.now());
    this.tried = true;
    this.needs.learn(frame);
    if ("bitmap" in frame) {
      const pixels = frame.bitmap.width * frame.bitmap.height;
      this.server.add(journey.making, this.alive, pixels);
      this.pictureFlows[frame.format].add(journey.bytes, pixels);
    }
    if (frame.seq === 1 || !this.resting) this.stir();
    else this.onChange();
  }

  drawn(count: number, ms: number): void {
    this.browser.add(ms, count, this.stage.pixels());
    this.onChange();
  }

  /** The current way doesn't work, for now or, if it is `undecodable`, at all. */
  refused(undecodable: boolean): void {
    if (undecodable) this.formats = this.formats.filter((format) => format !== "vp8");
    this.choice.leave(performance.now());
    this.way = null;
  }

  options(): StreamOptions {
    if (!this.way || this.tried) {
      const way = this.choice.pick(this.candidates(), performance.now());
      this.tried &&= way.format === this.way?.format && way.maxPoints === this.way.maxPoints;
      this.way = way;
    }
    const { format, maxPoints = 0 } = this.way;
    const { roundTrip } = this.link;
    if (isPicture(format)) return { content: { format }, steering: this.pictureSteering(format), roundTrip };
    const content = this.needs.content(format, maxPoints, this.capacity);
    // With two frames to each picture that it draws, a slow browser finds a fresh one.
    const fps = Math.min(Math.ceil(2000 / this.drawingMs(maxPoints)), MOST_FPS);
    return { content, steering: this.pointFlow.steering(this.bytes(format, maxPoints), fps), roundTrip };
  }

  private candidates(): Candidate[] {
    const { maxPoints } = this.wish;
    const wished = this.formats.find((format) => format === this.wish.format);
    const formats = wished ? [wished] : this.formats;
    const picture = formats.find(isPicture);
    const asPoints = (limit: number, partial: boolean) =>
      formats.flatMap((format) =>
        isPicture(format) ? [] : [{ format, maxPoints: limit, partial, ms: this.pointsMs(format, limit) }],
      );
    if (picture && formats.every(isPicture)) return [{ format: picture, ms: 0, partial: false }];
    if (!picture || maxPoints) return asPoints(maxPoints ?? USUAL_POINTS, false);

    // A server that keeps up only by drawing fewer pixels is not the quicker for that.
    const pixels = Math.min(this.stage.pixels(), MOVING_PIXELS);
    const subsets = POINT_LIMITS.filter((limit) => limit < this.capacity).reverse();
    return [
      ...(this.capacity <= MOST_POINTS ? asPoints(MOST_POINTS, false) : []),
      { format: picture, ms: this.server.ms(this.alive, pixels), partial: false },
      ...subsets.flatMap((limit) => asPoints(limit, true)),
    ];
  }

  private count(maxPoints: number): number {
    return this.alive > maxPoints ? this.alive / Math.ceil(this.capacity / maxPoints) : this.alive;
  }

  private bytes(format: PointFormat, maxPoints: number): number {
    const count = Math.max(this.count(maxPoints), 1);
    // Sorting saves a point about one of its 36 bits each time that the count doubles.
    const position = format === "u16" ? 6 : (38.5 - Math.log2(count)) / 8;
    return count * (position + this.needs.fieldBytes(this.needs.content(format, maxPoints, this.capacity)));
  }

  private drawingMs(maxPoints: number): number {
    return this.browser.ms(this.count(maxPoints), this.stage.pixels());
  }

  private pointsMs(format: PointFormat, maxPoints: number): number {
    return Math.max(this.bytes(format, maxPoints) / this.link.rate, this.drawingMs(maxPoints));
  }

  // An image is computed at its own size, whatever is sent of it.
  private picturePixels(format: PictureFormat, still: boolean): number {
    const { width, height } = this.stage.remoteView();
    const makingMs = (pixels: number) => (drawsParticles(this.header.view) ? this.server.ms(this.alive, pixels) : 0);
    return width * height * this.pictureFlows[format].share(width * height, still, makingMs);
  }

  private pictureSteering(format: PictureFormat) {
    const still = this.resting && this.tried && !this.running;
    const { width, height, steering } = this.stage.remoteView();
    const pixels = this.picturePixels(format, still);
    const scale = Math.sqrt(pixels / (width * height));
    return { ...this.pictureFlows[format].steering(pixels, still), ...steering(scale) };
  }
}
