import { decodeFrame, type Frame } from "./frame";
import { sessionPath } from "./rest";
import { currentToken } from "./token";
import type { Session } from "./types";

export interface StreamOptions {
  maxPoints: number;
  fields: string[];
  fieldBits: 8 | 32;
}

export interface StreamListener {
  /** No more than two frames arrive until `acknowledge` is called for one of them. */
  frame(frame: Frame, acknowledge: () => void): void;
  session(session: Session): void;
}

function streamUrl(name: string, options: StreamOptions): URL {
  const url = new URL(`${sessionPath(name)}/stream`, location.href);
  url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  const query: Record<string, string | number | null> = {
    format: "u16",
    window: 2,
    max_points: options.maxPoints,
    fields: options.fields.join(","),
    field_bits: options.fieldBits,
    token: currentToken(),
  };
  url.search = Object.entries(query)
    .flatMap(([key, value]) => (value ? [`${key}=${encodeURIComponent(value)}`] : []))
    .join("&");
  return url;
}

/** Streams a session over one WebSocket. Resolves when the socket closes or the signal aborts. */
export function stream(name: string, options: StreamOptions, listener: StreamListener, signal: AbortSignal) {
  const socket = new WebSocket(streamUrl(name, options));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      // Every `change` event is followed by a `session` event with its outcome.
      const event = JSON.parse(data);
      if (event.event === "session") listener.session(event.session);
      return;
    }
    const frame = decodeFrame(data);
    listener.frame(frame, () => {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ack: frame.seq }));
    });
  };
  return new Promise<void>((resolve) => {
    socket.onclose = () => resolve();
    signal.addEventListener("abort", () => {
      socket.close();
      resolve();
    });
  });
}
