import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { box, brightness, difference, green, pixelAt, red, screen } from "./support/picture.mjs";
import {
  AFAR,
  assertAt,
  assertPicture,
  BY_TINT,
  chooseFormat,
  drag,
  FRONT,
  MIDDLE_X,
  MIDDLE_Y,
  setControl,
  showModel,
  TINTED,
  UNIT,
} from "./support/scene.mjs";
import { lastFrame, spied, spy } from "./support/spy.mjs";
import { assertNear, assertShows, eventually, PLAIN_HOST, SMALL, suite } from "./support/suite.mjs";

/** A red ball on the left and a green one on the upper right, which rise by a unit a step. */
const PAIR = particleModel(
  { count: 2, fields: TINTED, view: { ...BY_TINT, size: 2, camera: FRONT } },
  "p.position = p.id == 0u ? vec3(-5, 0, 0) : vec3(5, 2, 0); p.tint[p.id] = 1.0;",
  "p.position.y += 1.0;",
);

const BALL = "p.position = random_in_ball(); p.tint = p.position;";
const HEAP = "p.position = vec3(4, 1.5, 4) * random_in_ball() + vec3(0, 2, 0); p.tint = p.position;";
const OVER_FLOOR = { floor: 0, camera: { eye: [6, 7, 12], target: [0, 1.5, 0], fov: 40 } };
const HOOKS = `vec4 prop(int i) { return vec4(4, 2, 3, i == 0 ? 1.5 : 0.0); }
  void vertex(Particle p, inout Vertex v) { v.size *= 0.6 + 0.2 * p.tint.y + 0.3 * float(p.id % 2u); }
  vec3 shade(Surface s) { return s.lit.gbr; }`;
const tinted = (count, view, init, rest, more) =>
  particleModel({ count, fields: TINTED, view: { color: "tint", ...view }, ...more }, init, "", rest);

const VIEWS = {
  "solid points": tinted(8000, { colormap: "direction" }, BALL),
  "glowing points": tinted(20000, { blend: "additive", colormap: "ember" }, `${BALL} p.position *= random();`),
  "points over a floor": tinted(3000, OVER_FLOOR, HEAP),
  "spheres with every hook": tinted(150, { draw: "spheres", size: 0.8, ...OVER_FLOOR }, HEAP, HOOKS),
  meshes: tinted(200, { draw: "mesh", mesh: "fish", colormap: "ice" }, BALL),
  "meshes over a floor": tinted(60, { draw: "mesh", size: 0.8, ...OVER_FLOOR }, HEAP),
  strands: tinted(
    1600,
    {},
    "float a = float(p.strand), t = float(p.vertex) / 7.0; p.tint = p.position = vec3(cos(a), 0, sin(a)) * (a / 200.0 + t * t) - vec3(0, 2.0 * t, 0);",
    "",
    { strands: { length: 8 } },
  ),
  texels: modelFile(
    {
      size: [24, 24],
      images: { position: { init: "place" } },
      passes: [{ pixels: "place", into: "position" }],
      view: { draw: "spheres", texels: true, color: "position" },
    },
    "vec4 place(vec2 at) { return vec4(at.x, 2.0 * sin(0.4 * at.x) * cos(0.3 * at.y), at.y, 1); }",
  ),
};

/** The picture once frames of this format have come at the full size. */
async function settled(page, format, height = SMALL.height) {
  await page
    .locator("header")
    .getByText(format === "u16" ? "u16 positions" : new RegExp(`^${format} pictures, \\d+ × ${height}$`))
    .waitFor();
  return screen(page);
}

function assertAlike(one, other, tolerance = 1) {
  const { mean, worst, contrast } = difference(one, other);
  assert.ok(contrast > 60, "The picture is blank");
  assert.ok(mean < 1.5 * tolerance && worst < 32 * tolerance, `They differ by ${mean} levels, and ${worst} at worst`);
  return { mean, worst };
}

suite("formats", (test) => {
  for (const format of ["packed", "vp8", "jpeg"]) {
    test(`${format} shows particles in their places and colours, step by step`, async (context) => {
      const page = await showModel(context, PAIR, { format });
      await assertShows(page, new RegExp(`^${format} p`));
      await assertPicture(page, (pixels) => {
        assertAt(pixels.filter(red), -5, 0, 2);
        assertAt(pixels.filter(green), 5, 2, 2);
      });
      for (const step of [1, 2, 3]) {
        await context.daemon.api("POST", "sessions/scene/step");
        await assertShows(page, `step ${step}`);
      }
      await context.daemon.api("PATCH", "sessions/scene", { camera: { eye: [0, 0, -20] } });
      await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 2.5, 1.5, 1));
    });
  }

  test("packed gives each point its own fields and id, in far groups and among outliers", async (context) => {
    // Two sheets 10^4 apart. The hook brings all together, and turns red any point whose fields are another's.
    const init = `p.home = vec3(float(p.id % 100u) / 8.0 - 9.0, float(p.id / 100u % 50u) / 8.0 + (p.id < 5000u ? 1.0 : -7.0), 0);
      p.away = p.id == 7u ? 1e6 : p.id < 5000u ? 0.0 : 1e4;
      if (p.id == 7u) p.home = vec3(8, 4, 0);
      p.position = p.home + vec3(0, 0, p.away);
      p.serial = int(p.id);`;
    const hook = `void vertex(Particle p, inout Vertex v) {
      bool own = distance(p.position - vec3(0, 0, p.away), p.home) < 0.02 && p.serial == int(p.id);
      v.color = own ? vec3(0, 1, 0) : vec3(1, 0, 0);
      v.size = p.id == 7u ? 2.0 : 0.25;
      v.offset.z = -p.away / v.size;
    }`;
    const fields = { position: "vec3", home: "vec3", away: "float", serial: "int" };
    const file = particleModel({ count: 10000, fields, view: { camera: AFAR } }, init, "", hook);
    const page = await showModel(context, file, { format: "packed" });
    await assertPicture(page, (pixels) => {
      const sheets = pixels.filter((pixel) => green(pixel) && pixel.x < MIDDLE_X + 5 * UNIT);
      assertAt(sheets, -2.81, 0.06, 12.6, 14.4);
      assert.ok(sheets.length > 140 * UNIT ** 2);
      assertAt(
        pixels.filter((pixel) => green(pixel) && pixel.x > MIDDLE_X + 5 * UNIT),
        8,
        4,
        2,
        2,
      );
      assert.equal(pixels.filter(red).length, 0);
    });
  });

  for (const format of ["vp8", "jpeg"]) {
    test(`${format} keeps an image's colours, at an odd size`, async (context) => {
      const colors = [
        [0, 0.25, 0],
        [0.8, 0.5, 0.25],
        [0.1, 0.3, 0.9],
        [1, 1, 1],
      ];
      const code = `vec4 pixel(vec2 at) { return vec4(vec3[](${colors.map((c) => `vec3(${c})`)})[int(4.0 * at.x / sim.size.x)], 1); }`;
      const page = await showModel(context, modelFile({ size: [201, 99] }, code), { format });
      await assertShows(page, `${format} pictures, 201 × 99`);
      await assertPicture(page, (pixels) => {
        for (const [i, color] of colors.entries()) {
          const { r, g, b } = pixelAt(pixels, ((i + 0.5) * SMALL.width) / 4, MIDDLE_Y);
          for (const [k, level] of [r, g, b].entries()) assertNear(level, 255 * color[k], 4);
        }
      });
    });
  }

  test("pictures are vp8, or jpeg on a plain-http origin, which has no VideoDecoder", async (context) => {
    const file = modelFile({ size: [64, 48] }, "vec4 pixel(vec2 at) { return vec4(1, 0, 0, 1); }");
    await assertShows(await showModel(context, file, { format: null }), "vp8 pictures");
    const base = `http://${PLAIN_HOST}:${context.daemon.port}`;
    const page = await context.watch("scene", { base, format: "vp8" });
    assert.equal(await page.evaluate("typeof VideoDecoder"), "undefined");
    await assertShows(page, "jpeg pictures");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 0, 0, SMALL.width / UNIT));
    assert.deepEqual(await page.getByLabel("format").locator("option").allTextContents(), [
      "automatic",
      "jpeg pictures",
    ]);
  });

  for (const [title, file] of Object.entries(VIEWS)) {
    test(`${title} look the same from the server as in the browser`, async (context) => {
      const local = await showModel(context, file);
      const remote = await context.watch("scene", { format: "jpeg" });
      const found = await eventually(async () =>
        assertAlike(await settled(local, "u16"), await settled(remote, "jpeg")),
      );
      context.t.diagnostic(JSON.stringify(found));
    });
  }

  for (const [shape, viewport] of Object.entries({
    wide: { width: 900, height: 400 },
    upright: { width: 340, height: 560 },
  })) {
    test(`a change of format keeps the view in a window that is ${shape}`, async (context) => {
      const page = await showModel(context, VIEWS["meshes over a floor"], { viewport, reducedMotion: "reduce" });
      const before = await screen(page);
      await drag(page, 70, 20);
      await drag(page, 30, -20, "right");
      await setControl(page, "View", "particle size", 1.3);
      let local = before;
      await eventually(async () => {
        const [earlier, now] = [local, await screen(page)];
        local = now;
        assert.ok(difference(before, now).mean > 3 && difference(earlier, now).worst < 1);
      });
      await chooseFormat(page, "vp8 pictures");
      assert.match(page.url(), /format=vp8/);
      await eventually(async () => assertAlike(local, await settled(page, "vp8", viewport.height), 1.5));
      await chooseFormat(page, "u16 positions");
      await eventually(async () => assertAlike(local, await settled(page, "u16"), 0.2));
    });
  }

  test("a viewer steers its own pictures while paused, and another's stay as they are", async (context) => {
    const other = await showModel(context, PAIR, { format: "vp8", prepare: spy });
    const page = await context.watch("scene", {
      format: "vp8",
      prepare: spy,
      token: context.daemon.read("view-token"),
    });
    // A drag of the window's height is a full turn.
    await drag(page, SMALL.height / 2, 0);
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, 0, 2));
    await drag(page, 0, 3 * UNIT, "right");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, -3, 2));
    await setControl(page, "View", "particle size", 1.5);
    const bright = await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), 5, -3, 3);
      return brightness(pixels.filter(red));
    });
    await setControl(page, "View", "brightness", 0.3);
    await assertPicture(page, (pixels) => assert.ok(brightness(pixels.filter(red)) < 0.8 * bright));
    await page.mouse.move(MIDDLE_X, MIDDLE_Y);
    await page.mouse.wheel(0, 1000);
    await assertPicture(page, (pixels) => assert.ok(box(pixels.filter(red)).width < 2.4 * UNIT));
    await page.getByRole("button", { name: "Fit" }).click();
    await assertPicture(page, (pixels) => {
      assertNear(box(pixels).x, MIDDLE_X, 4);
      assertNear(box(pixels).y, MIDDLE_Y, 6);
    });
    await page.setViewportSize({ width: 400, height: 300 });
    await assertShows(page, "vp8 pictures, 400 × 300");

    // Once the camera is at rest, nothing more is asked for or sent.
    await eventually(async () => {
      const before = await spied(page);
      await sleep(1000);
      assert.deepEqual(await spied(page), before);
    });
    assert.equal((await spied(page)).opened.length, 1);
    await assertPicture(other, (pixels) => assertAt(pixels.filter(red), -5, 0, 2));
    assert.equal((await lastFrame(other)).width, SMALL.width);
    assert.deepEqual((await context.daemon.api("GET", "sessions/scene")).camera, FRONT);
  });
});
