// The viewer's rules for choosing, with measurements that no software device would give.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { webModule } from "./support/modules.mjs";

const web = new URL("../../web/", import.meta.url);
const { outputFiles } = webModule("esbuild").buildSync({
  stdin: {
    contents: ["tuning/tuner", "tuning/meters", "tuning/choice", "render/needs"]
      .map((name) => `export * from "./${name}";`)
      .join(""),
    resolveDir: fileURLToPath(new URL("src", web)),
  },
  bundle: true,
  format: "esm",
  loader: { ".glsl": "text" },
  write: false,
});
const source = `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`;
const { Choice, LinkMeter, Needs, Tuner } = await import(source);
globalThis.VideoDecoder = class {};

/** A tuner for uncoloured points in a window of 1920 × 1080. */
function tune(count, megabits, { server = "gpu", software = false } = {}) {
  const header = { view: { draw: "points" } };
  const steering = (scale) => ({ width: Math.round(1920 * scale) });
  const stage = { software, pixels: () => 1920 * 1080, remoteView: () => ({ width: 1920, height: 1080, steering }) };
  const link = new LinkMeter(125 * megabits, megabits > 100 ? 1 : 100);
  const tuner = new Tuner(header, new Needs({ header }), stage, link, { format: null, maxPoints: null }, () => {});
  tuner.follow({ count, alive: count, device: { kind: server }, status: "running" });
  return tuner;
}

const chosen = (...args) => tune(...args).options().content.format;

describe("choice", () => {
  it("positions give way to packed ones, and those to pictures, as the count outgrows the link", () => {
    const at = (megabits, counts) => counts.map((count) => chosen(count, megabits));
    assert.deepEqual(at(10, [4096, 10_000, 2 ** 20]), ["u16", "packed", "vp8"]);
    assert.deepEqual(at(1000, [2 ** 18, 2 ** 20, 2 ** 24]), ["u16", "packed", "vp8"]);
  });

  it("the machine with a GPU draws, and without either a slow link gets a subset", () => {
    assert.equal(chosen(2 ** 16, 1000, { software: true }), "vp8");
    assert.equal(chosen(2 ** 22, 1000, { server: "cpu" }), "packed");
    const { format, max_points } = tune(2 ** 22, 10, { server: "cpu" }).options().content;
    assert.deepEqual([format, max_points], ["u16", 2 ** 14]);
  });

  it("a browser that proves slow leaves the drawing to the server, but not for one slow picture", () => {
    const tuner = tune(2 ** 18, 1000);
    tuner.options();
    tuner.received({ seq: 2, count: 0, journey: { bytes: 1e6, transfer: 8, rate: 125_000, roundTrip: 1 } });
    const after = (ms) => {
      tuner.drawn(2 ** 18, ms);
      return tuner.options().content.format;
    };
    assert.deepEqual([2000, 50, 150].map(after), ["u16", "u16", "vp8"]);
  });

  it("a refused format is replaced", () => {
    const tuner = tune(2 ** 24, 10);
    const after = (undecodable) => {
      tuner.options();
      tuner.refused(undecodable);
      return tuner.options().content.format;
    };
    assert.deepEqual([true, false].map(after), ["jpeg", "u16"]);
  });

  it("pictures fit the link", () => {
    const [slow, home, fast] = [1, 10, 1000].map((megabits) => tune(2 ** 24, megabits).options().steering);
    assert.ok(slow.width < 700 && slow.bitrate < 0.75e6);
    assert.ok(home.width >= 1280 && home.bitrate > 4e6 && home.bitrate < 7.5e6 && home.fps === 30);
    assert.ok((home.window * home.bitrate) / home.fps < 0.25 * 10e6 && home.window > 0.1 * home.fps);
    assert.deepEqual([fast.width, fast.fps], [1920, 60]);
  });

  it("a link that wavers changes nothing, and one that swings is followed ever more rarely", () => {
    const changes = (positionsMs) => {
      const choice = new Choice();
      const picks = Array.from({ length: 600 }, (_, second) => {
        const ways = [
          { format: "u16", ms: positionsMs[second % 2] },
          { format: "vp8", ms: 10 },
        ];
        return choice.pick(ways, 1000 * second).format;
      });
      return picks.filter((format, i) => i > 0 && format !== picks[i - 1]).length;
    };
    assert.equal(changes([20, 60]), 0);
    assert.ok(changes([10, 300]) > 2 && changes([10, 300]) <= 16);
  });
});
