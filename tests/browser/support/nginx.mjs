import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "./suite.mjs";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real nginx on loopback that serves a local port under a sub-path, and takes uploads of up to 1 MB. */
export async function startNginx(upstream, prefix) {
  const folder = mkdtempSync(join(tmpdir(), "shoal-nginx-"));
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid pid; events {}
    http {
      access_log off; ${temporary.join(" ")}
      map $http_upgrade $connection_upgrade { default upgrade; "" close; }
      server {
        listen 127.0.0.1:${port};
        location / { return 404; }
        location "${prefix}/" {
          proxy_pass http://127.0.0.1:${upstream}/;
          proxy_http_version 1.1;
          proxy_set_header Host $http_host;
          proxy_set_header Upgrade $http_upgrade;
          proxy_set_header Connection $connection_upgrade;
        }
      }
    }`;
  writeFileSync(join(folder, "nginx.conf"), config);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "errors"], { env, stdio: "ignore" });
  await once(child, "spawn");
  const ended = once(child, "close");
  const close = async () => {
    child.kill();
    await ended;
    rmSync(folder, { recursive: true });
  };
  await eventually(() => fetch(`http://127.0.0.1:${port}/`, { method: "HEAD" }));
  return { port, close };
}
