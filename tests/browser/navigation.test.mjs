import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { dragFingers, dragMouse } from "./support/gestures.mjs";
import { box, pixelAt, red } from "./support/picture.mjs";
import { assertAt, assertPicture, BY_TINT, FRONT, onScreen, showModel, TINTED, UNIT } from "./support/scene.mjs";
import { assertNear, assertShows, eventually, suite } from "./support/suite.mjs";

const DOT = particleModel(
  { count: 2, fields: TINTED, view: { ...BY_TINT, size: 2, camera: FRONT } },
  "p.position.x = p.id == 0u ? -5.0 : 5.0; p.tint[p.id] = 1.0;",
);
// At first a pixel of it is a unit on the screen, and its square is at (4, 2).
const SQUARE = modelFile(
  { size: [20, 20], images: { picture: { filter: "nearest" } }, render: [{ pixels: "pixel", into: "picture" }] },
  "vec4 pixel(vec2 at) { vec2 d = abs(at - vec2(14, 12)); return vec4(max(d.x, d.y) < 2.0, 0, 0, 1); }",
);

const assertRed = (page, ...place) => assertPicture(page, (pixels) => assertAt(pixels.filter(red), ...place));

async function press(page, key, times) {
  for (let i = 0; i < times; i++) await page.keyboard.press(key);
}

function cameraIn(page) {
  return new URLSearchParams(new URL(page.url()).hash).get("camera")?.split(",").map(Number);
}

suite("navigation", (test) => {
  test("keys and fingers orbit, pan and zoom, and the address brings the view back", async (context) => {
    const page = await showModel(context, DOT, { hasTouch: true });
    await press(page, "ArrowRight", 18);
    await assertRed(page, 5, 0, 2);
    await press(page, "Shift+ArrowUp", 3);
    await assertRed(page, 5, 60 / UNIT, 2);
    await press(page, "-", 1);
    await assertRed(page, 4, 48 / UNIT, 1.6);
    await eventually(() => {
      for (const [i, value] of [0, -60 / UNIT, -12.5].entries()) assertNear(cameraIn(page)[i], value, 0.05);
    });
    await page.reload();
    await assertRed(page, 4, 48 / UNIT, 1.6);

    await context.daemon.api("PATCH", "sessions/scene", { camera: { eye: [0, 0, 20] } });
    await eventually(() => assert.equal(cameraIn(page), undefined));
    await dragFingers(page, [onScreen(0, 0), onScreen(10, 0)]);
    await assertRed(page, 2.5, 0, 1);
    await dragFingers(page, [onScreen(2, 0), onScreen(0, 0)], [onScreen(6, 0), onScreen(8, 0)]);
    await assertPicture(page, (pixels) => assertNear(box(pixels.filter(red)).width, 2 * UNIT, 4));

    await page.keyboard.press("f");
    await eventually(() => assert.match(page.url(), /camera=fit/));
    await page.reload();
    await assertRed(page, -5.44, 0, 2.18);

    await page.keyboard.press("?");
    assert.match(await page.getByRole("dialog").innerText(), /Orbit\s+One finger\s+Pan/);
    await page.keyboard.press("Escape");
    assert.ok(await page.getByRole("dialog").isHidden());
  });

  test("an image pans, zooms at the pointer and fits", async (context) => {
    const page = await showModel(context, SQUARE, { format: "jpeg" });
    await assertRed(page, 4, 2, 4);
    await dragMouse(page, onScreen(4, 2), onScreen(-2, -1));
    await assertRed(page, -2, -1, 4);
    await page.mouse.wheel(0, (100 * Math.log(2)) / Math.log(0.95));
    await assertRed(page, -2, -1, 8);
    await press(page, "ArrowRight", 2);
    await assertRed(page, -2 + 40 / UNIT, -1, 8);
    await eventually(() => assertNear(cameraIn(page)[0], 0.5 - (1 / UNIT) * 2, 0.02));
    await page.reload();
    await assertRed(page, -2 + 40 / UNIT, -1, 8);
    await page.getByRole("button", { name: "Fit" }).click();
    await assertRed(page, 4, 2, 4);
  });

  test("the mouse and a finger paint into reaction, also when it is zoomed", async ({ daemon, watch }) => {
    const params = { seeds: 0, iterations: 1, diffusion_u: 0, diffusion_v: 0, feed: 0, kill: 0, brush: 3 };
    await daemon.create("dish", { model: "reaction", size: [120, 90], dt: 1e-4, rate: 20, params, paused: false });
    const page = await watch("dish", { format: "jpeg", hasTouch: true });
    await assertShows(page, "follows the pointer");
    const assertPainted = (...places) =>
      assertPicture(page, (pixels) => {
        for (const place of places) assert.ok(pixelAt(pixels, ...onScreen(...place)).r > 150);
        assert.ok(pixelAt(pixels, ...onScreen(0, -3)).r < 100);
      });
    // Each is held at its end until it shows, as only a step paints.
    await page.mouse.move(...onScreen(-4, 1));
    await page.mouse.down();
    await page.mouse.move(...onScreen(4, 1));
    await assertPainted([-3, 1], [0, 1], [3, 1]);
    await page.mouse.up();

    await press(page, "+", 1);
    await assertPainted([0, 1.25], [4.8, 1.25]);
    await dragFingers(page, [onScreen(8, 3), onScreen(8, -3)]);
    await assertPainted([8, 3]);
  });
});
