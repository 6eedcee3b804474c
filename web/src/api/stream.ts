// The page's end of a stream. The socket itself belongs to the Worker in ../receiver.
import type { Closing, Opening, ToPage, ToReceiver } from "../receiver/messages";
import type { Format, Frame } from "./frame";
import { sessionPath } from "./rest";
import { currentToken } from "./token";
import type { Camera, Range, Session } from "./types";

/** The options that last as long as the socket. */
export interface Content {
  format: Format;
  max_points?: number;
  fields?: string;
  field_bits?: 8 | 32;
}

/** The options that can change on an open socket. Null stands for the default. */
export interface Steering {
  fps: number;
  window: number;
  width?: number | null;
  height?: number;
  bitrate?: number;
  quality?: number;
  camera?: Camera | null;
  size?: number;
  brightness?: number;
  color?: string | null;
  colormap?: string | null;
  range?: Range | null;
}

export interface StreamOptions {
  content: Content;
  steering: Steering;
  /** In milliseconds, as far as it is known. */
  roundTrip: number;
}

export interface Delivery {
  frame: Frame;
  /** No more than `window` frames arrive until this is called for one of them. */
  acknowledge(): void;
  /** Gives up the frame's memory. */
  release(): void;
}

export interface StreamListener {
  frame(delivery: Delivery): void;
  session(session: Session): void;
}

const LOST = 1006;

function startReceiver(): Worker {
  const worker = new Worker("receiver.js");
  // It may have failed to load while the daemon was away.
  worker.onerror = () => {
    receiver = null;
  };
  return worker;
}

let receiver: Worker | null = startReceiver();

function streamUrl(name: string, { content, steering }: StreamOptions): string {
  const url = new URL(`${sessionPath(name)}/stream`, location.href);
  url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  const text = (value: unknown) => encodeURIComponent(typeof value === "string" ? value : JSON.stringify(value));
  url.search = Object.entries({ ...content, ...steering, token: currentToken() })
    .flatMap(([key, value]) => (value ? [`${key}=${text(value)}`] : []))
    .join("&");
  return url.href;
}

/** Streams a session over one WebSocket, until that closes or the signal aborts. */
export class Stream {
  readonly closed: Promise<Closing>;
  private readonly port: MessagePort;
  private steering: Steering;

  constructor(name: string, options: StreamOptions, listener: StreamListener, signal: AbortSignal) {
    const { port1, port2: port } = new MessageChannel();
    this.port = port1;
    this.steering = options.steering;
    receiver ??= startReceiver();
    receiver.postMessage({ url: streamUrl(name, options), roundTrip: options.roundTrip, port } satisfies Opening, [
      port,
    ]);
    this.closed = new Promise((resolve) => {
      const end = (code: number) => {
        this.post({ close: true });
        resolve({ code, reason: "" });
      };
      signal.addEventListener("abort", () => end(1000));
      receiver?.addEventListener("error", () => end(LOST), { signal });
      port1.onmessage = ({ data }: MessageEvent<ToPage>) => {
        if ("closed" in data) resolve(data.closed);
        else if ("frame" in data && signal.aborted) this.release(data.frame);
        else if ("frame" in data) listener.frame(this.delivery(data.frame));
        else if (!signal.aborted) listener.session(data.session);
      };
    });
  }

  /** Sends what has changed. */
  steer(steering: Steering): void {
    const before = new Map(Object.entries(this.steering));
    const changes = Object.entries(steering).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(before.get(key)),
    );
    this.steering = steering;
    if (changes.length > 0) this.post({ send: Object.fromEntries(changes) });
  }

  private delivery(frame: Frame): Delivery {
    return { frame, acknowledge: () => this.post({ send: { ack: frame.seq } }), release: () => this.release(frame) };
  }

  private release(frame: Frame): void {
    if ("bitmap" in frame) frame.bitmap.close();
    else this.post({ spare: frame.words.buffer }, frame.words.buffer);
  }

  private post(message: ToReceiver, ...transfer: Transferable[]): void {
    this.port.postMessage(message, transfer);
  }
}
