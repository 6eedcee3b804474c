import { once } from "node:events";
import { connect, createServer } from "node:net";

const SEGMENT_BYTES = 4096;

/** One direction of a link, shared by all its connections: a queue that drains at a fixed rate, and then a delay. */
class Lane {
  /** When the queue will be empty. */
  freeAt = 0;
  travelling = [];
  /** The bytes delivered, and the longest that any has queued, in milliseconds. */
  bytes = 0;
  longestWait = 0;

  constructor(shape) {
    this.shape = shape;
  }

  /** While the queue is full the sender is not read, as its TCP would back off. */
  carry(from, to) {
    from.on("data", (data) => {
      for (let at = 0; at < data.length; at += SEGMENT_BYTES) this.push(to, data.subarray(at, at + SEGMENT_BYTES));
      const excess = this.freeAt - performance.now() - this.shape.queueMs;
      if (excess > 0) setTimeout(() => from.resume(), excess, from.pause());
    });
    from.on("error", () => {}).on("close", () => this.push(to, null));
  }

  push(to, data) {
    const now = performance.now();
    this.freeAt = Math.max(this.freeAt, now) + (8000 * (data?.length ?? 0)) / this.shape.bitrate;
    this.longestWait = Math.max(this.longestWait, this.freeAt - now);
    if (this.travelling.push({ to, data, due: this.freeAt + this.shape.roundTripMs / 2 }) === 1) this.deliver();
  }

  deliver() {
    while (this.travelling[0]?.due <= performance.now()) {
      const { to, data } = this.travelling.shift();
      this.bytes += data?.length ?? 0;
      if (!data) to.end();
      else if (to.writable) to.write(data);
    }
    if (this.travelling[0]) setTimeout(() => this.deliver(), this.travelling[0].due - performance.now());
  }
}

/** A home connection, with a router that buffers too much. */
export const HOME = { bitrate: 10e6, roundTripMs: 100, queueMs: 600 };

/** A TCP proxy to a local port, over a slow link. Its `shape` may be changed at any time. */
export async function startLink(port, initial = HOME) {
  const shape = { ...initial };
  const [up, down] = [new Lane(shape), new Lane(shape)];
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const socket of [client, upstream]) sockets.add(socket.on("error", () => {}));
    // The handshake takes a round trip.
    setTimeout(() => up.carry(client, upstream), shape.roundTripMs);
    down.carry(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    for (const socket of sockets) socket.destroy();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, shape, down, close };
}
