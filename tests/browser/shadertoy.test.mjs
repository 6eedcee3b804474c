import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";
import { launchChromium } from "./support/chromium.mjs";
import { Daemon } from "./support/daemon.mjs";
import { decodePng } from "./support/picture.mjs";
import { playInPage } from "./support/player.mjs";

const SIZE = [64, 32];
const DT = 0.25;

const rules = (version) => readFileSync(new URL(`../api/models/webgl${version}_rules.glsl`, import.meta.url), "utf8");

/** A pass as the editor exports it. An input is `[id, filter, wrap]`. */
function tab(type, id, body, ...inputs) {
  return {
    type,
    code: `void mainImage(out vec4 colour, in vec2 pixel) { vec2 uv = pixel / iResolution.xy; ${body} }`,
    outputs: [{ id, channel: 0 }],
    inputs: inputs.map(([from, filter = "nearest", wrap = "clamp"], channel) => {
      return { channel, id: from, type: from === KEYBOARD ? "keyboard" : "buffer", sampler: { filter, wrap } };
    }),
  };
}

const [A, B, C, D, IMAGE, KEYBOARD] = ["4dXGR8", "XsXGR8", "4sXGR8", "XdfGR8", "4dfGRr", "4dXGRr"];
const exported = (...renderpass) => JSON.stringify([{ renderpass }]);

const STROKE = [
  {},
  { pointer: { x: 0.2, y: 0.3, down: true }, keys: [8] },
  { pointer: { x: 0.6, y: 0.8, down: true }, keys: [8, 40] },
  { pointer: { x: 0.6, y: 0.8, down: false }, keys: [40] },
  { pointer: { x: 0.9, y: 0.1, down: false }, keys: [8] },
  { pointer: { x: 0.7, y: 0.4, down: true } },
  {},
];

const SCENES = {
  "buffers, their order and their samplers": exported(
    tab(
      "image",
      IMAGE,
      "colour = mix(texture(iChannel0, uv), textureLod(iChannel1, uv, 2.0), 0.5);",
      [D],
      [B, "mipmap"],
    ),
    { type: "common", code: "float ring(vec2 at, float time) { return sin(20.0 * length(at - 0.5) - time); }" },
    tab("buffer", C, "colour = texture(iChannel0, uv + 0.3).gbra;", [A, "linear", "repeat"]),
    tab("buffer", A, "colour = 0.6 * texture(iChannel0, uv * 1.1) + vec4(ring(uv, iTime), uv * 0.3, 1);", [
      C,
      "linear",
    ]),
    tab("buffer", B, "if (uv.x < 0.2 * iTime) discard; colour = texture(iChannel0, uv);", [A]),
    tab("buffer", D, "colour = abs(texture(iChannel0, uv) - texture(iChannel1, uv));", [B], [C]),
  ),
  // Each frame writes four rows.
  "the mouse and the keyboard, frame by frame": exported(
    tab("image", IMAGE, "colour = texture(iChannel0, uv);", [A]),
    tab(
      "buffer",
      A,
      `ivec2 at = ivec2(pixel);
      colour = at.y / 4 != iFrame ? texture(iChannel0, uv)
        : at.y % 4 < 3 ? texelFetch(iChannel1, ivec2(at.x, at.y % 4), 0) : vec4(0.5 + iMouse[at.x % 4] / 100.0);`,
      [A],
      [KEYBOARD],
    ),
  ),
  "a Sandbox shader's trails": `precision highp float;
    uniform float time; uniform vec2 mouse, resolution; uniform sampler2D backbuffer; varying vec2 surfacePosition;
    void main() {
      vec2 uv = gl_FragCoord.xy / resolution;
      if (abs(surfacePosition.x - 0.3 * time) < 0.03) discard;
      gl_FragColor = 0.8 * texture2D(backbuffer, uv + 0.02) + vec4(0.03 / distance(uv, mouse), 0.2 * surfacePosition, 0);
    }`,
};

async function playInShoal(daemon, source, inputs) {
  await daemon.api("PUT", "models/toy", source);
  await daemon.create("toy", { model: "toy", size: SIZE, dt: DT });
  for (const input of inputs.slice(1)) {
    if (Object.keys(input).length) await daemon.api("PATCH", "sessions/toy", input);
    await daemon.api("POST", "sessions/toy/step", {});
  }
  const png = await daemon.bytes("sessions/toy/frame.png");
  await daemon.api("DELETE", "sessions/toy");
  return png;
}

describe("shaders from other sites", () => {
  const daemon = new Daemon();
  let browser;
  let page;
  before(async () => {
    await daemon.start();
    browser = await launchChromium();
    page = await browser.newPage();
  });
  after(() => Promise.all([browser?.close(), daemon.remove()]));

  /** Fails unless Shoal and WebGL draw the same, and gives WebGL's bytes of red, green, blue and alpha. */
  async function drawBoth(source, inputs) {
    const settings = { source, size: SIZE, dt: DT, steps: inputs.length - 1, inputs };
    const theirs = decodePng(Buffer.from(await page.evaluate(playInPage, settings), "base64")).data;
    const ours = decodePng(await playInShoal(daemon, source, inputs)).data;
    assert.equal(ours.length, theirs.length);
    assert.equal(ours.filter((level, i) => Math.abs(level - theirs[i]) > 3).length, 0);
    return theirs;
  }

  for (const version of [1, 2]) {
    it(`the rules of WebGL ${version} hold in the browser as in Shoal`, async () => {
      const levels = await drawBoth(rules(version), [{}, {}]);
      assert.ok(levels.every((level, i) => level === 255 * (i % 2)));
    });
  }

  for (const [title, source] of Object.entries(SCENES)) {
    it(`${title} match WebGL's`, async () => {
      assert.ok(new Set(await drawBoth(source, STROKE)).size >= 8);
    });
  }
});
