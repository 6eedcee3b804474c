import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { pixelAt } from "./support/picture.mjs";
import { AFAR, assertAt, assertPicture, limitPoints, onScreen, showModel } from "./support/scene.mjs";
import { assertNear, assertShows, suite } from "./support/suite.mjs";

const UNLIT = "vec3 shade(Surface s) { return s.color; }";
const QUARTERS = "vec4 pixel(vec2 at) { return vec4(step(8.0, at), 0.6, 1); }";

/** A rectangle, `copies` times over. Its UVs run from 0 to `tiles`. */
function rectangle(width, height, { color, copies = 1, tiles = 1 } = {}) {
  const floats = ["x", "y", "z", "s", "t"].map((name) => `property float ${name}`);
  const bytes = color ? ["red", "green", "blue"].map((name) => `property uchar ${name}`) : [];
  const corner = (u, v) => [7 + u * width, v * height, 3, u * tiles, v * tiles, ...(color ?? [])].join(" ");
  return [
    ...["ply", "format ascii 1.0", "element vertex 4", ...floats, ...bytes],
    ...[`element face ${copies}`, "property list uchar int vertex_indices", "end_header"],
    ...[corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1), ...Array(copies).fill("4 0 1 2 3")],
  ].join("\n");
}

function scene(view, { init = "", code = "", ...header } = {}) {
  return particleModel({ count: 1, view: { size: 16, camera: AFAR, ...view }, ...header }, init, "", UNLIT + code);
}

function assertColor(pixels, x, y, expected) {
  const { r, g, b } = pixelAt(pixels, ...onScreen(x, y));
  for (const [i, value] of [r, g, b].entries()) assertNear(value, expected[i], 8);
}

/** Red on the right of this place, and green above it. */
function assertQuarters(pixels, [x, y], reach) {
  for (const [right, up] of [0, 1, 2, 3].map((i) => [i & 1, i >> 1]))
    assertColor(pixels, x + reach * (2 * right - 1), y + reach * (2 * up - 1), [255 * right, 255 * up, 153]);
}

async function uploadQuarters(daemon) {
  await daemon.api("PUT", "models/quarters", modelFile({ size: [16, 16] }, QUARTERS));
  await daemon.create("quarters", { model: "quarters" });
  await daemon.api("PUT", "files/quarters.png", await daemon.bytes("sessions/quarters/frame.png"));
}

suite("uploaded meshes and textures", (test) => {
  test("each particle gets the mesh with its colours, and new source changes it", async (context) => {
    const { daemon } = context;
    await daemon.api("PUT", "files/wide.ply", rectangle(4, 1, { color: [255, 128, 0] }));
    await daemon.api("PUT", "files/tall.ply", rectangle(0.1, 0.2));
    const two = { count: 2, init: "p.position.x = p.id == 0u ? -5.0 : 5.0;" };
    const page = await showModel(context, scene({ mesh: "wide.ply", size: 8 }, two));
    await assertPicture(page, (pixels) => {
      assertAt(pixels, 0, 0, 18, 2);
      for (const x of [-5, 5]) assertColor(pixels, x, 0, [255, 128, 0]);
    });
    await daemon.api("PUT", "sessions/scene/source", scene({ mesh: "tall.ply", size: 8 }, two));
    await assertPicture(page, (pixels) => assertAt(pixels, 0, 0, 14, 8));
  });

  test("a session's files give the mesh and a texture that repeats, also to a guest", async ({ daemon, watch }) => {
    await uploadQuarters(daemon);
    await daemon.api("PUT", "files/tiled.ply", rectangle(1, 1, { tiles: 2 }));
    await daemon.api("PUT", "models/plain", scene({ draw: "points" }));
    await daemon.create("plain", { model: "plain", files: { mesh: "tiled.ply", texture: "quarters.png" } });
    const page = await watch("plain", { token: daemon.read("view-token") });
    await assertPicture(page, (pixels) => {
      assertQuarters(pixels, [-4, -4], 2);
      assertQuarters(pixels, [4, 4], 2);
    });
  });

  test("an image on a built-in mesh follows its pass, and is averaged in the distance", async (context) => {
    const { daemon } = context;
    const code = `vec4 paint(vec2 at) { return sim.time > 0.0 ? vec4(int(at.x) % 2) : vec4(step(vec2(1024, 32), at), 0.6, 1); }`;
    const header = { images: { skin: { size: [2048, 64] } }, render: [{ pixels: "paint", into: "skin" }], code };
    const page = await showModel(context, scene({ texture: "skin" }, header));
    await assertPicture(page, (pixels) => assertQuarters(pixels, [0, 0], 4));
    await daemon.api("POST", "sessions/scene/step");
    // Half of white's light.
    await assertPicture(page, (pixels) => {
      for (let x = -4; x < 4; x += 0.1) assertColor(pixels, x, 0, [188, 188, 188]);
    });
  });

  test("points stand in for too many triangles, and the mesh is fetched only for a subset", async (context) => {
    // 2^22 triangles make 16,384 of these.
    await context.daemon.api("PUT", "files/heavy.ply", rectangle(4, 1, { copies: 128 }));
    const code = "void vertex(Particle p, inout Vertex v) { v.size *= p.shown; }";
    const fields = { position: "vec3", shown: "float" };
    const header = { count: 16385, fields, init: "p.shown = float(p.id < 2u);", code };
    const requests = [];
    const prepare = (page) => page.on("request", (request) => requests.push(request.url()));
    const page = await showModel(context, scene({ mesh: "heavy.ply" }, header), { prepare });
    await assertShows(page, "Drawn as points");
    assert.ok(!requests.some((url) => url.endsWith("/mesh")));
    await limitPoints(page, "16,384");
    await assertPicture(page, (pixels) => assertAt(pixels, 0, 0, 16, 4));
  });
});
