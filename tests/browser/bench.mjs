// Times the viewer against the real daemon. It exits with 1 if a figure misses its limit.
// Usage: bench.mjs [TEXT], to run the rows whose names hold that text. $SHOAL_DEVICE names a device other than the CPU.
// The row "memory" takes ten minutes, and runs only when it is named.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Daemon, particleModel } from "./support/daemon.mjs";
import { startLink } from "./support/link.mjs";
import { swirl } from "./support/scene.mjs";
import { spied, spy } from "./support/spy.mjs";
import { eventually, launchChromium } from "./support/suite.mjs";
import { openUnwatched } from "./support/unwatched.mjs";
import { megabytes, processesOf, threadMs } from "./support/usage.mjs";

const WINDOW = { width: 480, height: 360 };
const SETTLE_MS = 5000;
const RUN_MS = 10_000;
const MEMORY_MINUTES = 10;

const daemon = new Daemon();
const quantile = (values, share) => Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
const address = (base, format) => `${base}/#token=${daemon.token}&session=bench&format=${format}`;
const setPaused = (paused) => daemon.api("PATCH", "sessions/bench", { paused });

/** Notes when each step comes to the screen. */
function watchClock() {
  globalThis.shown = [];
  const note = () => {
    const step = /\d+/.exec(document.querySelector(".clock strong")?.textContent.replaceAll(",", ""))?.[0];
    if (step && Number(step) !== shown.at(-1)?.step) shown.push({ step: Number(step), at: Date.now() });
  };
  new MutationObserver(note).observe(document, { subtree: true, childList: true });
}

const awaitStep = (page, step) => page.waitForFunction((wanted) => shown.at(-1)?.step === wanted, step);

async function open(page, base, format) {
  await spy(page);
  await page.addInitScript(watchClock);
  await page.goto(address(base, format));
  await awaitStep(page, 0);
}

/** Each figure is [what, value, limit]. */
async function receiving(page, format) {
  // Drawing is the GPU's part, and in software it would take seconds.
  await page.addInitScript(() => {
    const gl = WebGL2RenderingContext.prototype;
    gl.drawArrays = gl.generateMipmap = () => {};
    const request = requestAnimationFrame;
    globalThis.ticks = [];
    globalThis.requestAnimationFrame = (callback) =>
      request((ms) => {
        const start = performance.now();
        callback(ms);
        ticks.push(performance.now() - start);
      });
  });
  await page.setViewportSize({ width: 1280, height: 720 });
  await open(page, daemon.url, format);
  const renderers = await processesOf(browser, "renderer");
  const [main, worker] = [[], []];
  for (let step = 1; step <= 24; step++) {
    // The browser decodes pictures in its own pool of threads.
    const cpuMs = () => threadMs(renderers, /^(DedicatedWorker|ThreadPool|Media)/);
    const before = cpuMs();
    await daemon.api("POST", "sessions/bench/step");
    await awaitStep(page, step);
    worker.push(cpuMs() - before);
    main.push(await page.evaluate("Math.max(...ticks.splice(0))"));
    await sleep(100);
  }
  const frames = (await spied(page)).frames.slice(4);
  const decoding = frames.map((frame) => frame.decoding);
  return [
    ["MB a frame", frames[0].bytes / 1e6],
    ...(frames[0].width ? [["pixels wide", frames.at(-1).width]] : []),
    ["ms to decode", quantile(decoding, 0.5), frames[0].width ? Infinity : 10],
    ["at best", quantile(decoding, 0)],
    ["ms of CPU to receive and decode", quantile(worker.slice(4), 0.5)],
    ["ms of the main thread", quantile(main.slice(4), 0.5)],
    ["at best", quantile(main.slice(4), 0)],
  ];
}

/** From the start of the navigation, with nothing cached, until the first frame's pixels can be read. */
async function opening(_page, format) {
  const times = [];
  for (let run = 0; run < 5; run++) {
    const page = await browser.newPage({ viewport: WINDOW });
    await page.addInitScript(() => {
      const note = () => {
        if (globalThis.firstMs || !/\d/.test(document.querySelector(".clock strong")?.textContent)) return;
        const gl = document.querySelector("canvas").getContext("webgl2");
        globalThis.takenMs = performance.now();
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        globalThis.firstMs = performance.now();
      };
      new MutationObserver(note).observe(document, { subtree: true, childList: true });
    });
    await open(page, daemon.url, format);
    times.push(await page.evaluate("[firstMs, takenMs]"));
    await page.close();
  }
  const column = (i) => times.map((pair) => pair[i]);
  return [
    ["ms to the first picture", quantile(column(0), 0.5), 1000],
    ["at best", quantile(column(0), 0)],
    ["at worst", quantile(column(0), 1)],
    ["ms until its drawing is queued", quantile(column(1), 0.5)],
  ];
}

/** Compares the second and third minute with the last two, each just after a collection of garbage. */
async function lasting(page, format) {
  await page.close();
  const send = await openUnwatched(browser, address(daemon.url, format), { width: 240, height: 180 });
  const shownStep = async () => {
    const expression = 'document.querySelector(".clock strong").textContent.replace(/\\D/g, "")';
    return Number((await send("Runtime.evaluate", { expression })).result.value);
  };
  await daemon.api("PATCH", "sessions/bench", { paused: false, rate: 30 });
  const gauges = {
    "MB of script heap": async () => (await send("Runtime.getHeapUsage")).usedSize / 1e6,
    "DOM nodes": async () => (await send("Memory.getDOMCounters")).nodes,
    "MB of the page's process": async () => megabytes(await processesOf(browser, "renderer")),
    "MB of the GPU process": async () => megabytes(await processesOf(browser, "GPU")),
    "MB of the daemon and its worker": () => megabytes([daemon.child.pid, ...daemon.workers()]),
  };
  const samples = [];
  for (let i = 0; i < 4 * MEMORY_MINUTES; i++) {
    await sleep(15_000);
    await send("HeapProfiler.collectGarbage");
    samples.push(await Promise.all(Object.values(gauges).map((gauge) => gauge())));
  }
  const { step } = await setPaused(true);
  await eventually(async () => assert.equal(await shownStep(), step));
  const figures = Object.keys(gauges).flatMap((what, i) => {
    const values = samples.map((sample) => sample[i]);
    const [early, late] = [values.slice(4, 12), values.slice(-8)].map((part) => quantile(part, 0.5));
    return [
      [what, early],
      ["at the end", late, 1.1 * early],
    ];
  });
  return [["steps", step], ...figures];
}

/** A step's age counts from when the daemon was first seen to have it, and ends when it comes to the screen. */
async function following(page, format) {
  const link = await startLink(daemon.port);
  try {
    const opened = Date.now();
    await open(page, link.url, format);
    const first = (await page.evaluate("shown[0].at")) - opened;
    await setPaused(false);
    await sleep(SETTLE_MS);
    const [start, bytesBefore, seen] = [Date.now(), link.down.bytes, []];
    for (; Date.now() < start + RUN_MS; await sleep(20))
      seen.push({ step: (await daemon.api("GET", "sessions/bench")).step, at: Date.now() });
    const megabits = (link.down.bytes - bytesBefore) / RUN_MS / 125;
    const { step: last } = await setPaused(true);
    const paused = Date.now();
    await awaitStep(page, last);

    const steps = await page.evaluate("shown");
    const timed = steps.filter(({ step }) => step > seen[0].step && step <= seen.at(-1).step);
    const ages = timed.map(({ step, at }) => at - seen.find((sample) => sample.step >= step).at);
    const { frames, opened: sockets } = await spied(page);
    const frame = frames.findLast(({ step }) => step < last);
    return [
      [frame.count ? `points as ${frame.format}` : `rows as ${frame.format}`, frame.count ?? frame.height],
      ["sockets", sockets.length],
      ["ms to the first picture", first],
      ["frames/s", (1000 * timed.length) / RUN_MS],
      ["Mbit/s", megabits],
      ["ms behind", quantile(ages, 0.5)],
      ["at worst", quantile(ages, 1), 500],
      ["ms to the last step", steps.at(-1).at - paused, 500],
    ];
  } finally {
    link.close();
  }
}

const NOISE = '/*{ "size": [480, 360] }*/ vec4 pixel(vec2 at) { return vec4(random(), random(), random(), 1); }';
// Its hook needs 1.1 MB a frame, and yet software can draw it.
const LADEN = particleModel(
  { count: 2 ** 14, fields: { position: "vec3", a: "vec4", b: "vec4", c: "vec4", d: "vec4" } },
  "p.position = random_in_ball(); p.a = p.b = p.c = p.d = vec4(abs(p.position), 1);",
  "p.position.xz *= mat2(0.9998, 0.02, -0.02, 0.9998);",
  "void vertex(Particle p, inout Vertex v) { v.color = (p.a + p.b + p.c + p.d).rgb / 4.0; }",
);
const HANDLED = particleModel(
  {
    count: 1024,
    params: { spot: { type: "vec3", default: [0, 0, 0] } },
    measures: { height: { max: "p.position.y" } },
    view: { color: "position", blend: "additive", handles: { spot: {} } },
  },
  "p.position = random_in_ball();",
  "p.position.xy *= mat2(cos(0.02), sin(0.02), -sin(0.02), cos(0.02));",
);
// A model is a file, or the settings of a session.
const ROWS = [
  ["open 2^12 points", swirl(2 ** 12), opening, ""],
  ["open attractors", { model: "attractors", count: 2 ** 14 }, opening, ""],
  ["open boids", { model: "boids", count: 2 ** 10 }, opening, ""],
  ["open reaction", { model: "reaction" }, opening, ""],
  ["receive 2^20 as packed", swirl(2 ** 20), receiving, "packed"],
  ["receive 2^20 as u16", swirl(2 ** 20), receiving, "u16"],
  ["receive 2^20 as vp8", swirl(2 ** 20), receiving, "vp8"],
  ["receive 2^20 as jpeg", swirl(2 ** 20), receiving, "jpeg"],
  ["slow link, 2^12 points", swirl(2 ** 12), following, ""],
  ["slow link, 1.1 MB a frame", LADEN, following, ""],
  ["slow link, 1.1 MB a frame, as jpeg", LADEN, following, "jpeg"],
  ["slow link, 2^18 points", swirl(2 ** 18), following, ""],
  ["slow link, an image of noise", NOISE, following, ""],
  ...(process.argv[2] === "memory" ? [["memory", HANDLED, lasting, "u16"]] : []),
];

await daemon.start("--device", process.env.SHOAL_DEVICE || "cpu");
const browser = await launchChromium();
try {
  for (const [name, model, measure, format] of ROWS.filter(([title]) => title.includes(process.argv[2] ?? ""))) {
    if (typeof model === "string") await daemon.api("PUT", "models/bench", model);
    await daemon.create("bench", typeof model === "string" ? { model: "bench" } : model);
    const page = await browser.newPage({ viewport: WINDOW });
    const figures = await measure(page, format);
    await page.close();
    await daemon.api("DELETE", "sessions/bench");
    const text = ([what, value, limit]) =>
      `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${what}${value >= limit ? ` (OVER ${Math.round(limit)})` : ""}`;
    console.log(`${name}: ${figures.map(text).join(", ")}`);
    if (figures.some(([, value, limit]) => value >= limit)) process.exitCode = 1;
  }
} finally {
  await Promise.all([browser.close(), daemon.remove()]);
}
