import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { box, brightness, green, red } from "./support/picture.mjs";
import {
  assertAt,
  assertPicture,
  BY_TINT,
  drag,
  FRONT,
  limitPoints,
  MIDDLE_X,
  MIDDLE_Y,
  showModel,
  TINTED,
  UNIT,
} from "./support/scene.mjs";
import { assertNear, assertShows, DESKTOP, SMALL, suite } from "./support/suite.mjs";

const show = (context, header, init, update) => showModel(context, particleModel(header, init, update));

/** A red point on the left and a green one on the upper right, which rise by a unit a step. */
function showPair(context, view) {
  const header = { count: 2, fields: TINTED, view: { ...BY_TINT, size: 2, camera: FRONT, ...view } };
  const init = "p.position = p.id == 0u ? vec3(-5, 0, 0) : vec3(5, 2, 0); p.tint[p.id] = 1.0;";
  return show(context, header, init, "p.position.y += 1.0;");
}

function assertFramed(pixels) {
  const { x, y, height } = box(pixels);
  assertNear(x, MIDDLE_X, 25);
  assertNear(y, MIDDLE_Y, 25);
  assertNear(height, 0.78 * SMALL.height, 0.17 * SMALL.height);
}

suite("picture", (test) => {
  test("points have the header's place, size and colour, and follow steps and the camera", async (context) => {
    const page = await showPair(context);
    await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), -5, 0, 2);
      assertAt(pixels.filter(green), 5, 2, 2);
    });
    await context.daemon.api("POST", "sessions/scene/step", { steps: 3 });
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -5, 3, 2));
    await context.daemon.api("PATCH", "sessions/scene", { camera: { eye: [0, 0, -20] } });
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 2.5, 1.5, 1));
  });

  test("the mouse orbits, zooms and pans, and leaves the session's camera alone", async (context) => {
    const page = await showPair(context);
    // A drag of the window's height is a full turn.
    await drag(page, SMALL.height / 2, 0);
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, 0, 2));
    await drag(page, 0, 3 * UNIT, "right");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, -3, 2));
    await page.mouse.wheel(0, 1000);
    await assertPicture(page, (pixels) => assert.ok(box(pixels.filter(red)).width < 1.6 * UNIT));
    assert.deepEqual((await context.daemon.api("GET", "sessions/scene")).camera, FRONT);
  });

  test("the header's orbit turns the camera", async (context) => {
    const page = await showPair(context, { orbit: 90 });
    await assertPicture(page, (pixels) => assert.ok(box(pixels.filter(red)).x > box(pixels.filter(green)).x));
  });

  test("fit ignores outliers, which are drawn in their true places", async (context) => {
    const init = `p.position = vec3(50, 0, 0) + random_in_ball(); p.tint.g = 1.0;
      if (p.id == 7u) p.position.x = 1e30;
      if (p.id == 1234u) { p.position = vec3(1e6 + 4.0, 3, 0); p.tint = vec3(1, 0, 0); }`;
    const page = await show(context, { count: 4096, fields: TINTED, view: { ...BY_TINT, size: 0.1 } }, init);
    await assertPicture(page, (pixels) => {
      assertFramed(pixels.filter(green));
      assert.equal(pixels.filter(red).length, 0);
    });

    const camera = { eye: [1e6 + 3.5, 3.25, 1], target: [1e6 + 3.5, 3.25, 0], fov: 90 };
    await context.daemon.api("PATCH", "sessions/scene", { camera });
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, -2.5, 1));
    await page.getByRole("button", { name: "Fit" }).click();
    await assertPicture(page, (pixels) => assertFramed(pixels.filter(green)));
  });

  test("a colour map spans an integer field's values, or the header's range", async (context) => {
    const fields = { position: "vec3", rank: "int" };
    const init = "p.rank = int(p.id) - 1; p.position.x = 6.0 * float(p.rank);";
    const yellow = ({ r, g, b }) => Math.min(r, g) > 1.2 * b;
    for (const [range, yellowWidth] of [
      [undefined, 2],
      [[-1, 0], 8],
    ]) {
      const view = { color: "rank", size: 2, camera: FRONT, range };
      const page = await show(context, { count: 3, fields, view }, init);
      await assertPicture(page, (pixels) => assertAt(pixels.filter(yellow), 7 - yellowWidth / 2, 0, yellowWidth));
      await context.daemon.api("DELETE", "sessions/scene");
    }
  });

  test("a cloud fills the window, in many colours and lit from one side", async (context) => {
    const header = { count: 16384, fields: TINTED, view: { color: "tint", colormap: "direction" } };
    const page = await show(context, header, "p.position = random_in_ball(); p.tint = random_on_sphere();");
    await assertPicture(page, (pixels) => {
      assertFramed(pixels);
      assert.ok(pixels.filter(({ r, b }) => r > 1.5 * b).length > 1000);
      assert.ok(pixels.filter(({ r, b }) => b > 1.5 * r).length > 1000);
      const towardsLight = ({ x, y }) => x + y < MIDDLE_X + MIDDLE_Y;
      const shaded = pixels.filter((pixel) => !towardsLight(pixel));
      assert.ok(brightness(pixels.filter(towardsLight)) > 1.2 * brightness(shaded));
    });
  });

  test("the picture is centred beside the controls while they are open", async ({ daemon, watch }) => {
    await daemon.upload("ball", { count: 4096 }, "p.position = random_on_sphere();");
    await daemon.create("ball", { model: "ball" });
    const page = await watch("ball", { viewport: DESKTOP });
    const { x: free } = await page.getByRole("complementary", { name: "Controls" }).boundingBox();
    await assertPicture(page, (pixels) => {
      assertNear(box(pixels).x, free / 2, 15);
      assert.ok(box(pixels).width < 0.9 * free);
    });
    await page.getByRole("button", { name: "Controls" }).click();
    await assertPicture(page, (pixels) => assertNear(box(pixels).x, DESKTOP.width / 2, 15));

    await page.setViewportSize(SMALL);
    await page.getByRole("button", { name: "Controls" }).click();
    await assertPicture(page, assertFramed);
  });

  test("a glowing cloud keeps its brightness and its core at any count, and tells of a subset", async (context) => {
    const init = "p.position = 8.0 * random() * random_on_sphere();";
    await context.daemon.upload("glow", { view: { blend: "additive", colormap: "ice", camera: FRONT } }, init);
    const rings = [];
    let page;
    for (const count of [20_000, 200_000]) {
      await context.daemon.create(`glow-${count}`, { model: "glow", count });
      page = await context.watch(`glow-${count}`);
      await assertPicture(page, (pixels) => {
        const ring = (radius) =>
          brightness(pixels.filter(({ x, y }) => Math.abs(Math.hypot(x - MIDDLE_X, y - MIDDLE_Y) - radius) < 3));
        assert.ok(ring(4) > 1.1 * ring(20) && ring(20) > 1.3 * ring(70));
        rings.push(ring(30));
      });
    }
    assertNear(rings[1] / rings[0], 1, 0.15);

    assert.equal(await page.getByText("Drawing").count(), 0);
    await limitPoints(page, "65,536");
    await assertShows(page, "Drawing 50,000 of 200,000");
  });

  test("streaming allocates no GPU memory", async ({ daemon, watch }) => {
    const countAllocations = () => {
      const gl = WebGL2RenderingContext.prototype;
      globalThis.allocations = 0;
      for (const name of ["bufferData", "texImage2D", "texStorage2D", "renderbufferStorage"]) {
        const original = gl[name];
        gl[name] = function (...args) {
          globalThis.allocations++;
          return original.apply(this, args);
        };
      }
    };
    await daemon.create("flock");
    const page = await watch("flock", { prepare: (fresh) => fresh.addInitScript(countAllocations) });
    const atFirstFrame = await page.evaluate("allocations");
    assert.ok(atFirstFrame > 0);
    for (let step = 1; step <= 4; step++) {
      await daemon.api("POST", "sessions/flock/step");
      await assertShows(page, `step ${step}`);
    }
    assert.equal(await page.evaluate("allocations"), atFirstFrame);
  });
});
