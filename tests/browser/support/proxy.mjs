import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

/** A reverse proxy that serves a local port under a sub-path, and whose connections can be cut. */
export async function startProxy(port, prefix) {
  const sockets = new Set();
  let down = false;
  const track = (socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    if (down) socket.destroy();
    return socket;
  };

  const server = createServer((incoming, response) => {
    if (!incoming.url.startsWith(`${prefix}/`)) return response.writeHead(404).end();
    const { method, headers } = incoming;
    const target = { host: "127.0.0.1", port, path: incoming.url.slice(prefix.length), method, headers, agent: false };
    const outgoing = request(target, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  });
  server.on("connection", track);
  server.on("upgrade", ({ url, headers }, socket) => {
    if (!url.startsWith(`${prefix}/`)) return socket.destroy();
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = track(connect(port, "127.0.0.1"));
    upstream.write(`GET ${url.slice(prefix.length)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const setDown = (value) => {
    down = value;
    if (down) for (const socket of sockets) socket.destroy();
  };
  const close = () => {
    setDown(true);
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}${prefix}`, setDown, close };
}
