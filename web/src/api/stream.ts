import { decodeFrame, type Frame } from "./frame";
import { sessionPath } from "./rest";
import { currentToken } from "./token";
import type { Session } from "./types";

export type StreamOptions =
  { format: "u16"; max_points: number; fields: string; field_bits: 8 | 32 } | { format: "jpeg"; width?: number };

export interface StreamListener {
  /** No more than two frames arrive until `acknowledge` is called for one of them. */
  frame(frame: Frame, acknowledge: () => void): void;
  session(session: Session): void;
}

function streamUrl(name: string, options: StreamOptions): URL {
  const url = new URL(`${sessionPath(name)}/stream`, location.href);
  url.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  const query = { ...options, window: 2, token: currentToken() };
  url.search = Object.entries(query)
    .flatMap(([key, value]) => (value ? [`${key}=${encodeURIComponent(value)}`] : []))
    .join("&");
  return url;
}

/** Streams a session over one WebSocket. Resolves with the close code when the socket closes or the signal aborts. */
export function stream(name: string, options: StreamOptions, listener: StreamListener, signal: AbortSignal) {
  const socket = new WebSocket(streamUrl(name, options));
  socket.binaryType = "arraybuffer";
  const acknowledge = ({ seq }: Frame) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ack: seq }));
  };
  let delivered = Promise.resolve();
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      // Every `change` event is followed by a `session` event with its outcome.
      const event = JSON.parse(data);
      if (event.event === "session") listener.session(event.session);
      return;
    }
    // Pictures are decoded side by side, off this thread, and must still arrive in order.
    delivered = Promise.all([decodeFrame(data), delivered]).then(
      ([frame]) => {
        if (!signal.aborted) listener.frame(frame, () => acknowledge(frame));
      },
      () => socket.close(),
    );
  };
  return new Promise<number>((resolve) => {
    socket.onclose = ({ code }) => resolve(code);
    signal.addEventListener("abort", () => {
      socket.close();
      resolve(1000);
    });
  });
}
