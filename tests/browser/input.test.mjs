import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { blue, box, green, pixelAt, red } from "./support/picture.mjs";
import { assertAt, assertPicture, FRONT, MIDDLE_X, MIDDLE_Y, showModel } from "./support/scene.mjs";
import { assertNear, assertShows, eventually, SMALL, suite } from "./support/suite.mjs";

// It lies from y = 60 to 300. The spot under the pointer is red while that is down. The rest is green while F is held, and
// otherwise blue from the front and grey from behind.
const READER = modelFile(
  {
    size: [240, 120],
    images: { keys: { keyboard: true }, picture: {} },
    render: [{ pixels: "pixel", into: "picture" }],
  },
  `vec4 pixel(vec2 at) {
    if (sim.pointer.down && distance(at, sim.pointer.position * sim.size) < 8.0) return vec4(1, 0, 0, 1);
    if (texelFetch(images.keys, ivec2(70, 0), 0).x > 0.5) return vec4(0, 1, 0, 1);
    return sim.camera.eye.z > 0.0 ? vec4(0, 0, 1, 1) : vec4(0.5);
  }`,
);

/** Records the page's PATCHes. While `held` is a promise, each waits for it. */
function recorder() {
  const log = { bodies: [], inFlight: 0, most: 0, held: null };
  log.prepare = async (page) => {
    await page.route("**/v1/sessions/scene", async (route) => {
      if (route.request().method() !== "PATCH") return route.continue();
      log.bodies.push(route.request().postDataJSON());
      log.most = Math.max(log.most, ++log.inFlight);
      await log.held;
      const response = await route.fetch();
      log.inFlight--;
      await route.fulfill({ response });
    });
  };
  return log;
}

async function openReader(context, file, options) {
  const log = recorder();
  const page = await showModel(context, file, { prepare: log.prepare, ...options });
  return { page, log, session: () => context.daemon.api("GET", "sessions/scene") };
}

async function halfTurn(page, button) {
  await page.mouse.move(100, MIDDLE_Y);
  await page.mouse.down({ button });
  await page.mouse.move(100 + SMALL.height / 2, MIDDLE_Y, { steps: 6 });
  await page.mouse.up({ button });
}

suite("input", (test) => {
  test("the pointer, the keys and the camera reach an image", async (context) => {
    const { page, session } = await openReader(context, READER);
    await page.mouse.move(360, 120);
    await eventually(async () => assert.deepEqual((await session()).pointer, { x: 0.75, y: 0.75, down: false }));
    await page.mouse.down();
    await page.mouse.move(120, 200, { steps: 4 });
    await assertPicture(page, (pixels) => {
      assertNear(box(pixels.filter(red)).x, 120, 2);
      assertNear(box(pixels.filter(red)).y, 200, 2);
    });
    await page.mouse.up();
    assert.equal((await session()).camera, null);

    // Space, period and F are the viewer's own for other models.
    await page.getByRole("button", { name: "Step" }).click();
    await assertShows(page, "step 1");
    for (const key of [" ", ".", "f"]) await page.keyboard.down(key);
    await assertPicture(page, (pixels) => assert.ok(pixels.length > 0 && pixels.every(green)));
    await page.keyboard.up(" ");
    await eventually(async () => assert.deepEqual((await session()).keys, [190, 70]));
    await page.evaluate(() => dispatchEvent(new Event("blur")));
    await eventually(async () => assert.deepEqual((await session()).keys, []));
    const { step } = await context.daemon.api("POST", "sessions/scene/step", { steps: 2 });
    assert.equal(step, 3);
    await assertPicture(page, (pixels) => assert.ok(blue(pixelAt(pixels, MIDDLE_X, MIDDLE_Y))));

    await halfTurn(page, "right");
    await assertPicture(page, (pixels) => assertNear(pixelAt(pixels, MIDDLE_X, MIDDLE_Y).r, 128, 3));
    await eventually(async () => assertNear((await session()).camera.eye[2], -10, 0.01));
  });

  test("on a slow link, moves are merged, but no press or release is", async (context) => {
    const { page, log } = await openReader(context, READER);
    let release;
    log.held = new Promise((resolve) => {
      release = resolve;
    });
    for (const x of [120, 240]) {
      await page.mouse.move(x, 180, { steps: 5 });
      await page.mouse.down();
      await page.mouse.move(x + 120, 180, { steps: 5 });
      await page.mouse.up();
    }
    for (const key of "aa") await page.keyboard.press(key);
    assert.equal(log.bodies.length, 1);
    release();

    const pointer = (x, down) => ({ pointer: { x, y: 0.5, down } });
    const strokes = [0.25, 0.5].flatMap((x) => [pointer(x, true), pointer(x + 0.25, true), pointer(x + 0.25, false)]);
    const taps = [[65], [], [65], []].map((keys) => ({ keys }));
    await eventually(() => assert.deepEqual([log.inFlight, log.bodies.slice(1)], [0, [...strokes, ...taps]]));
    assert.equal(log.most, 1);
  });

  test("a model of particles gets only what it reads, and the view follows others' moves afterwards", async (context) => {
    const header = { count: 1, view: { color: "position", colormap: "rgb", size: 2, camera: FRONT } };
    const file = particleModel(header, "p.position.x = 5.0;", "p.position.y = 0.3 * sim.camera.eye.z;");
    const { page, log, session } = await openReader(context, file);
    await halfTurn(page, "left");
    await eventually(async () => assertNear((await session()).camera.eye[2], -10, 0.01));
    await page.keyboard.press(".");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -5, -3, 2));
    assert.deepEqual(new Set(log.bodies.flatMap(Object.keys)), new Set(["camera"]));

    await context.daemon.api("PATCH", "sessions/scene", { camera: FRONT });
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), 5, -3, 2));
  });

  test("a view-only token sends nothing", async (context) => {
    const { page, log } = await openReader(context, READER, { token: context.daemon.read("view-token") });
    await page.mouse.click(200, 200);
    await page.keyboard.press("a");
    await halfTurn(page, "right");
    await context.daemon.api("POST", "sessions/scene/step");
    await assertShows(page, "step 1");
    assert.deepEqual(log.bodies, []);
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});
