import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY = process.env.SHOAL_BIN || fileURLToPath(new URL("../../../build/shoal", import.meta.url));

export const modelFile = (header, code) => `/*${JSON.stringify(header)}*/\n${code}\n`;

/** A model file from a header, the bodies of its two functions, and any further code. */
export function particleModel(header, init, update = "", rest = "") {
  const code = `void init(inout Particle p) { ${init} }\nvoid update(inout Particle p) { ${update} }\n${rest}`;
  return modelFile({ fields: { position: "vec3" }, ...header }, code);
}

/** The real daemon on a free port, with a state folder of its own. */
export class Daemon {
  folder = mkdtempSync(join(tmpdir(), "shoal-browser-"));
  port = 0;

  /** Started again, it keeps its port and tokens. */
  async start(...options) {
    const { SHOAL_TOKEN: _, ...env } = process.env;
    const args = ["serve", "--listen", `127.0.0.1:${this.port}`, "--state-dir", this.folder, "--device", "cpu"];
    this.child = spawn(BINARY, [...args, ...options], { env, stdio: ["ignore", "pipe", "pipe"] });
    let log = "";
    this.child.stderr.on("data", (text) => {
      log += text;
    });
    this.ended = once(this.child, "close");
    const line = await Promise.race([
      once(createInterface(this.child.stdout), "line").then(([first]) => first),
      this.ended.then(() => `The daemon ended: ${log}`),
    ]);
    const address = /is listening on (http:\/\/127\.0\.0\.1:(\d+))/.exec(line);
    assert.ok(address, line);
    this.url = address[1];
    this.port = Number(address[2]);
    this.token = options.includes("--no-auth") ? "" : this.read("token");
  }

  async stop() {
    this.child?.kill();
    await this.ended?.catch(() => {});
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  read(file) {
    return readFileSync(join(this.folder, file), "utf8").trim();
  }

  workers() {
    const tasks = `/proc/${this.child.pid}/task`;
    const children = readdirSync(tasks).map((task) => readFileSync(`${tasks}/${task}/children`, "utf8"));
    return children.join(" ").split(" ").filter(Boolean).map(Number);
  }

  /** A request under /v1/ that must succeed. Gives the answer's bytes. */
  async bytes(path, method = "GET", body = undefined) {
    const response = await fetch(`${this.url}/v1/${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.token}`, Connection: "close" },
      body: body?.constructor === Object ? JSON.stringify(body) : body,
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok) assert.fail(`${method} ${path}: ${response.status} ${bytes}`);
    return bytes;
  }

  async text(path) {
    return String(await this.bytes(path));
  }

  async api(method, path, body) {
    const text = String(await this.bytes(path, method, body));
    return text && JSON.parse(text);
  }

  async names() {
    return (await this.api("GET", "sessions")).sessions.map((session) => session.name);
  }

  /** Uploads a model from a header and the bodies of its functions. */
  upload(name, header, init, update = "") {
    return this.api("PUT", `models/${name}`, particleModel(header, init, update));
  }

  /** Sets a float field of a session that has one particle. */
  putField(session, field, values) {
    const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (1, ${values.length})}`.padEnd(117);
    const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1");
    return this.api("PUT", `sessions/${session}/fields/${field}.npy`, new Blob([start, Float32Array.from(values)]));
  }

  /** A paused session, by default of a small flock. */
  create(name, settings = { model: "boids", count: 1024 }) {
    return this.api("POST", "sessions", { name, paused: true, ...settings });
  }
}
