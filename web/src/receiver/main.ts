// The Worker that owns the sockets. It receives, times and decodes frames, and hands them to the page without a copy.
import type { Frame } from "../api/frame";
import { Clock, type Times } from "./clock";
import { type Closing, type Opening, type ToPage, type ToReceiver, UNDECODABLE } from "./messages";
import { PictureDecoder, type PictureHeader } from "./pictures";
import { Buffers, decodePoints, type PointsHeader } from "./points";

const PING_MS = 1000;

class Connection {
  private readonly socket: WebSocket;
  private readonly port: MessagePort;
  private readonly clock: Clock;
  private readonly pictures = new PictureDecoder();
  private readonly buffers = new Buffers();
  private readonly pings = setInterval(() => this.ping(), PING_MS);
  /** What the page has set while the socket was opening. */
  private unsent = {};
  private delivered = Promise.resolve();

  constructor({ url, roundTrip, port }: Opening) {
    this.port = port;
    this.clock = new Clock(roundTrip);
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.ping();
    this.socket.onmessage = ({ data }) => (typeof data === "string" ? this.onEvent(data) : this.onFrame(data));
    this.socket.onclose = ({ code, reason }) => this.close({ code, reason });
    port.onmessage = ({ data }: MessageEvent<ToReceiver>) => {
      if ("send" in data) this.send(data.send);
      else if ("spare" in data) this.buffers.give(data.spare);
      else this.close({ code: 1000, reason: "" });
    };
  }

  private post(message: ToPage, ...transfer: Transferable[]): void {
    this.port.postMessage(message, transfer);
  }

  private send(message: object): void {
    Object.assign(this.unsent, message);
    if (this.socket.readyState !== WebSocket.OPEN) return;
    this.socket.send(JSON.stringify(this.unsent));
    this.unsent = {};
  }

  private ping(): void {
    this.send({ ping: Math.floor(performance.now()) });
  }

  private close(closed: Closing): void {
    clearInterval(this.pings);
    this.socket.close();
    this.pictures.close();
    this.post({ closed });
    this.port.close();
  }

  // Every `change` event is followed by a `session` event with its outcome.
  private onEvent(text: string): void {
    const event = JSON.parse(text);
    this.clock.event(event, performance.now());
    if (event.event === "session") this.post({ session: event.session });
  }

  // Pictures are decoded side by side, and must still arrive in order.
  private onFrame(message: ArrayBuffer): void {
    this.delivered = Promise.all([this.decode(message), this.delivered]).then(
      ([frame]) => this.post({ frame }, "bitmap" in frame ? frame.bitmap : frame.words.buffer),
      (error) => this.close({ code: UNDECODABLE, reason: `This browser can't decode the stream: ${error}` }),
    );
  }

  private async decode(message: ArrayBuffer): Promise<Frame> {
    const now = performance.now();
    const headerBytes = new DataView(message).getUint32(0, true);
    const text = new TextDecoder().decode(new Uint8Array(message, 4, headerBytes));
    const header: (PointsHeader | PictureHeader) & Times = JSON.parse(text);
    const journey = this.clock.frame(header, message.byteLength, now);
    const payload = new Uint8Array(message, 4 + headerBytes);
    const content =
      "count" in header ? decodePoints(header, payload, this.buffers) : await this.pictures.decode(header, payload);
    return { ...content, journey: { ...journey, decoding: performance.now() - now } };
  }
}

addEventListener("message", ({ data }: MessageEvent<Opening>) => new Connection(data));
