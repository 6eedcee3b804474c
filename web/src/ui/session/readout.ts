import type { Frame } from "../../api/frame";
import { repeat } from "../../timing";
import { el, setText } from "../dom";
import { bitsPerSecond, whole } from "../format";
import type { Traffic } from "../workbench/host";

const SPAN_MS = 2000;
const perSecond = (amount: number) => (1000 * amount) / SPAN_MS;

/** Says what is being streamed, and how it flows. */
export class Readout {
  private readonly format = el("span");
  private readonly flow = el("span");
  readonly element = el("p", { class: "readout" }, this.format, this.flow);
  private arrivals: { at: number; bytes: number }[] = [];
  private shown: { at: number; delay: number }[] = [];

  constructor(signal: AbortSignal) {
    void repeat(500, signal, async () => this.refresh());
  }

  received({ journey }: Frame): void {
    this.arrivals.push({ at: Date.now(), bytes: journey.bytes });
    this.forget();
  }

  showFrame(frame: Frame): void {
    const size = "bitmap" in frame ? `pictures, ${frame.bitmap.width} × ${frame.bitmap.height}` : "positions";
    setText(this.format, `${frame.format} ${size}`);
    // The first frame may be one that was made long ago, for another viewer.
    if (frame.seq > 1) this.shown.push({ at: Date.now(), delay: Date.now() - frame.journey.born });
  }

  clear(): void {
    setText(this.format, "");
    this.shown = [];
  }

  private forget(): void {
    const recent = ({ at }: { at: number }) => Date.now() - at < SPAN_MS;
    this.arrivals = this.arrivals.filter(recent);
    this.shown = this.shown.filter(recent);
  }

  traffic(): Traffic {
    this.forget();
    const { shown, arrivals } = this;
    const bytes = arrivals.reduce((sum, arrival) => sum + arrival.bytes, 0);
    const delay = shown.reduce((sum, frame) => sum + frame.delay, 0) / shown.length;
    return { bytesPerSecond: perSecond(bytes), delayMs: shown.length > 0 ? delay : null };
  }

  private refresh(): void {
    const { bytesPerSecond, delayMs } = this.traffic();
    const frames = perSecond(this.shown.length);
    const parts = [
      `${frames < 10 ? frames : whole(frames)} frames/s`,
      bitsPerSecond(bytesPerSecond),
      `${whole(delayMs ?? 0)} ms behind`,
    ];
    setText(this.flow, delayMs !== null ? parts.join(" · ") : "");
  }
}
