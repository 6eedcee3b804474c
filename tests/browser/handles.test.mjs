import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { dragFingers, dragMouse, middleOf } from "./support/gestures.mjs";
import { red } from "./support/picture.mjs";
import { assertAt, assertPicture, BY_TINT, FRONT, onScreen, showModel, TINTED, UNIT } from "./support/scene.mjs";
import { assertNear, eventually, suite } from "./support/suite.mjs";

// A red point is drawn at `spot`.
const MARKED = particleModel(
  {
    count: 1,
    fields: TINTED,
    params: {
      spot: { type: "vec3", default: [2, 1, 0], min: -6, max: 6 },
      balls: { type: "vec4[2]", default: [[8, 0, 0, 2]] },
    },
    view: { ...BY_TINT, size: 2, camera: FRONT, handles: { spot: {}, balls: { radius: "w", new: [8, 4, 0, 1] } } },
  },
  "p.tint.r = 1.0;",
  "",
  "void vertex(Particle p, inout Vertex v) { v.offset = params.spot / v.size; }",
);

function assertAllNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  for (const [i, value] of expected.entries()) assertNear(actual[i], value, tolerance);
}

async function openMarked(context, options) {
  const page = await showModel(context, MARKED, options);
  const mark = (name) => page.getByRole("button", { name, exact: true });
  const param = async (name) => (await context.daemon.api("GET", "sessions/scene")).params[name].flat();
  return {
    page,
    mark,
    assertParam: (name, value) => eventually(async () => assertAllNear(await param(name), value, 0.06)),
    assertMark: (name, x, y) => eventually(async () => assertAllNear(await middleOf(mark(name)), onScreen(x, y), 1)),
  };
}

suite("handles", (test) => {
  test("a handle shows hover, drags within its range and the camera's plane, and follows curl", async (context) => {
    const { page, mark, assertParam, assertMark } = await openMarked(context);
    await assertMark("spot", 2, 1);
    const label = () => mark("spot").evaluate((element) => getComputedStyle(element, "::after").content);
    assert.equal(await label(), "none");
    await mark("spot").hover();
    assert.equal(await label(), '"spot"');

    await dragMouse(page, onScreen(2, 1), onScreen(-9, 3));
    await assertParam("spot", [-6, 3, 0]);
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -6, 3, 2));

    // A ball is taken anywhere, and keeps its radius.
    await dragMouse(page, onScreen(9.5, 0), onScreen(9.5, -2));
    await assertParam("balls", [8, -2, 0, 2]);
    await dragMouse(page, onScreen(8, 4), onScreen(4, 4));
    await assertParam("balls", [8, -2, 0, 2, 4, 4, 0, 1]);
    assert.equal(await mark("add to balls").count(), 0);
    await mark("balls 0").dblclick();
    await assertParam("balls", [4, 4, 0, 1]);

    const fromTheSide = { camera: { eye: [10, 0, 0] }, params: { spot: [5, 0, -1] } };
    await context.daemon.api("PATCH", "sessions/scene", fromTheSide);
    await assertMark("spot", 2, 0);
    await dragMouse(page, onScreen(2, 0), onScreen(6, 2));
    await assertParam("spot", [5, 1, -3]);

    // The camera is still steered from over a handle.
    await dragMouse(page, onScreen(6, 2), onScreen(7, 2), "right");
    await assertMark("spot", 8, 2);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Shift+Tab");
    await mark("spot").press("ArrowUp");
    await assertParam("spot", [5, 1 + 4 / UNIT, -3]);

    // One that is out of sight waits at the edge, and comes to the pointer.
    await context.daemon.api("PATCH", "sessions/scene", { camera: FRONT, params: { balls: [[99, 0, 0, 1]] } });
    await assertMark("balls 0", 226 / UNIT, 0);
    await dragMouse(page, await middleOf(mark("balls 0")), onScreen(3, -1));
    await assertParam("balls", [3, -1, 0, 1]);
  });

  test("a finger drags one over the server's pictures, and a view-only token has none", async (context) => {
    const { page, mark, assertParam, assertMark } = await openMarked(context, { format: "jpeg", hasTouch: true });
    await assertMark("spot", 2, 1);
    await dragFingers(page, [onScreen(2, 1), onScreen(-3, -2)]);
    await assertParam("spot", [-3, -2, 0]);
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -3, -2, 2));

    for (let tap = 0; tap < 2; tap++) await page.touchscreen.tap(...onScreen(8, 0));
    await assertParam("balls", []);

    await page.goto(`${page.url()}&token=${context.daemon.read("view-token")}`);
    await page.getByText("View only").waitFor();
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -3, -2, 2));
    assert.equal(await mark("spot").count(), 0);
  });

  test("the built-in models' handles are in sight, and change their parameters", async ({ daemon, watch }) => {
    const { models } = await daemon.api("GET", "models");
    const declared = (name) => Object.keys(models.find((model) => model.name === name).header.view.handles);
    assert.deepEqual(["boids", "attractors", "hair", "bounce", "grains", "fluid"].map(declared), [
      ["target"],
      ["points"],
      ["head", "colliders"],
      ["colliders", "source"],
      ["colliders"],
      ["colliders"],
    ]);
    await daemon.create("cloud", { model: "attractors", count: 256 });
    const page = await watch("cloud", { reducedMotion: "reduce" });
    const [x, y] = await middleOf(page.getByRole("button", { name: "add to points" }));
    await dragMouse(page, [x, y], [x, y + 100]);
    await eventually(async () => {
      const [[, height, , mass]] = (await daemon.api("GET", "sessions/cloud")).params.points;
      assert.ok(height < 0 && mass > 0);
    });
  });
});
