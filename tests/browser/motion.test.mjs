import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { box, pixelAt, red } from "./support/picture.mjs";
import {
  assertPicture,
  BY_TINT,
  FRONT,
  MIDDLE_X,
  MIDDLE_Y,
  onScreen,
  showModel,
  TINTED,
  UNIT,
} from "./support/scene.mjs";
import { assertNear, assertShows, suite } from "./support/suite.mjs";

// The first particles lie far out, so that the red one's hop of 4 units is small in the scene.
const HOP = "if (p.tint.r > 0.0) p.position.x = sim.step % 2u == 0u ? 2.0 : -2.0;";
const far = (last) => `p.position = p.id < ${last}u ? vec3(0, p.id % 2u == 0u ? 30 : -30, 0) : vec3(-2, 0, 0);`;
const VIEW = { ...BY_TINT, size: 1, camera: FRONT };

const MODELS = {
  // One dies in every step, so the red one's place in the frame changes.
  "a population of points": particleModel(
    { count: 100, fields: TINTED, population: {}, view: VIEW },
    `${far(99)} p.tint.r = float(p.id == 99u);`,
    `${HOP} if (p.id == sim.step) die();`,
  ),
  ...Object.fromEntries(
    [{ draw: "spheres" }, { mesh: "cube" }].map((form) => [
      form.draw ?? "meshes",
      particleModel(
        { count: 5, fields: TINTED, view: { ...VIEW, ...form } },
        `${far(4)} p.tint.r = float(p.id == 4u);`,
        HOP,
      ),
    ]),
  ),
  "strands that a hook moves by a field": particleModel(
    { count: 6, fields: { ...TINTED, shift: "vec3" }, strands: { length: 2 }, view: VIEW },
    `${far(4)} if (p.id >= 4u) { p.tint.r = 1.0; p.position = vec3(0, p.vertex == 0u ? -1 : 1, 0); } p.shift.x = -2.0;`,
    "p.shift.x = -p.shift.x;",
    "void vertex(Particle p, inout Vertex v) { v.offset = p.shift; }",
  ),
};

const run = (daemon, paused) => daemon.api("PATCH", "sessions/scene", { rate: 1.5, paused });

suite("motion", (test) => {
  for (const [title, file] of Object.entries(MODELS)) {
    test(`${title}: it glides between frames, and rests on a true one`, async (context) => {
      const page = await showModel(context, file, { viewport: { width: 240, height: 180 } });
      const offset = (pixels) => {
        const { x, y } = box(pixels.filter(red));
        assertNear(y, MIDDLE_Y / 2, 2);
        return Math.abs(2 * x - MIDDLE_X) / UNIT;
      };
      await run(context.daemon, false);
      await assertPicture(page, (pixels) => assert.ok(offset(pixels) < 1.4));
      await run(context.daemon, true);
      await assertPicture(page, (pixels) => assertNear(offset(pixels), 2, 0.2));
    });
  }

  test("an image fades from frame to frame", async (context) => {
    const file = modelFile({ size: [8, 6] }, "vec4 pixel(vec2 at) { return vec4(vec3(sim.step % 2u), 1); }");
    const page = await showModel(context, file, { format: "jpeg" });
    await run(context.daemon, false);
    await assertPicture(page, (pixels) => assertNear(pixelAt(pixels, MIDDLE_X, MIDDLE_Y).g, 128, 75));
  });

  test("an upload that changes the count is followed", async (context) => {
    const page = await showModel(context, particleModel({ count: 2, fields: TINTED, view: VIEW }, "p.tint.r = 1.0;"));
    for (const xs of [[-6, -4, -2, 0, 2, 4, 6], [5]]) {
      await context.daemon.api("PUT", "sessions/scene/state.csv", `x,y,z\n${xs.map((x) => `${x},0,0\n`).join("")}`);
      await assertShows(page, `${xs.length} particle`);
      await assertPicture(page, (pixels) => {
        for (let x = -6; x <= 6; x++) assert.equal(red(pixelAt(pixels, ...onScreen(x, 0))), xs.includes(x));
      });
    }
  });
});
