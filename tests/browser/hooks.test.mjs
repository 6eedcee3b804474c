import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { blue, box, brightness, green, pixelAt, red } from "./support/picture.mjs";
import { AFAR, assertAt, assertPicture, BY_TINT, limitPoints, onScreen, showModel, TINTED } from "./support/scene.mjs";
import { assertNear, assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";

const swap = ({ daemon }, file) => daemon.api("PUT", "sessions/scene/source", file);

function assertColor({ r, g, b }, expected) {
  for (const [i, level] of [r, g, b].entries()) assertNear(level, 255 * expected[i], 5);
}

suite("hooks", (test) => {
  test("vertex reads exact fields of every type, parameters and the time", async (context) => {
    const header = {
      count: 3,
      dt: 0.5,
      fields: { position: "vec3", fine: "vec2", kind: "ivec3", unread: "float" },
      params: {
        shifts: { type: "vec2[3]", default: [] },
        swell: { type: "bool", default: false },
        channel: { type: "uint", default: 0 },
      },
      view: { size: 2, camera: AFAR },
    };
    // Eight bits over these values would leave nothing of the fraction.
    const init = "p.fine.y = 1000.0 * float(p.id * p.id) + 0.25 * float(p.id); p.kind.z = -int(p.id);";
    // The names are some that the viewer's own code uses.
    const hook = `#define place 16.0
      float light(float c) { return place * fract(c) - 4.0; }
      void vertex(Particle p, inout Vertex v) {
        v.offset = vec3(light(p.fine.y), sim.time * float(sim.count) + sim.dt, 0);
        for (int i = 0; i < params.shifts_count; i++) v.offset.xy += params.shifts[i];
        if (params.swell) v.size *= 1.5;
        v.offset /= v.size;
        v.color = vec3(0);
        v.color[(int(params.channel) - p.kind.z) % 3] = 1.0;
      }`;
    const asked = [];
    const prepare = (page) => page.on("websocket", (socket) => asked.push(new URL(socket.url()).searchParams));
    const page = await showModel(context, particleModel(header, init, "", hook), { prepare });
    await assertPicture(page, (pixels) => {
      for (const [i, color] of [red, green, blue].entries()) assertAt(pixels.filter(color), 4 * i - 4, 0.5, 2);
    });
    assert.deepEqual(
      asked.map((query) => query.get("fields").split(",").sort()),
      [["fine", "kind"]],
    );

    await context.daemon.api("POST", "sessions/scene/step", { steps: 2 });
    await assertShows(page, "step 2");
    const params = {
      shifts: [
        [1, 0],
        [0, -6],
      ],
      swell: true,
      channel: 1,
    };
    await context.daemon.api("PATCH", "sessions/scene/params", params);
    await assertPicture(page, (pixels) => assertAt(pixels.filter(green), -3, -2.5, 3));
  });

  test("vertex moves, sizes, dims and hides glowing points, and a prop hides those behind it", async (context) => {
    const hooks = `void vertex(Particle p, inout Vertex v) {
        v.offset = vec3(5.0 * float(p.id) - 10.0, 0, p.id == 4u ? -5.0 : 0.0);
        v.color = p.id == 1u ? vec3(0, 0.5, 0) : p.id == 2u ? vec3(0, 0, 1) : vec3(0, 1, 0);
        if (p.id == 2u) { v.size *= 0.5; v.offset.y = 8.0; }
        if (p.id == 3u) v.size = 0.0;
      }
      vec4 prop(int i) { return vec4(10, 0, 0, i == 0 ? 2.0 : 0.0); }`;
    const header = { count: 5, view: { blend: "additive", size: 1, camera: AFAR } };
    const page = await showModel(context, particleModel(header, "", "", hooks));
    await assertPicture(page, (pixels) => {
      const [bright, dim, hidden, behind] = [-10, -5, 5, 10].map((x) => pixelAt(pixels, ...onScreen(x, 0)));
      assert.ok(green(bright) && green(dim) && bright.g > 1.2 * dim.g);
      assert.equal(hidden.g, 0);
      assert.ok(behind.g > 100 && behind.g < 1.1 * behind.r);
      assertNear(box(pixels.filter(blue)).y, onScreen(0, 4)[1], 2);
    });
  });

  test("shade gives the display colour, from a surface in model space", async (context) => {
    const header = (draw) => ({
      count: 1,
      fields: TINTED,
      params: { what: { type: "int", default: 0 } },
      view: { ...BY_TINT, draw, mesh: "sphere", size: 3, camera: { ...AFAR, eye: [400, 0, 0] } },
    });
    const init = "p.position.y = 2.0; p.tint = vec3(0.9, 0.5, 0.3);";
    const hook = `vec3 shade(Surface s) {
      if (params.what == 1) return 0.5 + 0.5 * s.normal;
      if (params.what == 2) return vec3(s.position.y / 4.0, 0.8 * s.to_eye.x, s.to_light.y);
      return params.what == 3 ? s.lit : s.color;
    }`;
    const page = await showModel(context, particleModel(header("spheres"), init));
    const probe = (pixels) => pixelAt(pixels, ...onScreen(0, 2.9));
    const plain = await assertPicture(page, (pixels) => {
      assertAt(pixels, 0, 2, 3);
      return probe(pixels);
    });
    const expect = async (what, color) => {
      await context.daemon.api("PATCH", "sessions/scene/params", { what });
      await assertPicture(page, (pixels) => assertColor(probe(pixels), color));
    };
    await swap(context, particleModel(header("spheres"), init, "", hook));
    await expect(0, [0.9, 0.5, 0.3]);
    await expect(1, [0.9, 0.8, 0.5]);
    await expect(2, [0.725, 0.8, 0.68]);
    await expect(3, [plain.r / 255, plain.g / 255, plain.b / 255]);
    await swap(context, particleModel(header("points"), init, "", hook));
    await expect(1, [0.9, 0.8, 0.5]);
  });

  test("a subset keeps its particles' ids", async (context) => {
    const hook = `void vertex(Particle p, inout Vertex v) {
      v.color = float(p.id) == p.serial ? vec3(0, 1, 0) : vec3(1, 0, 0);
    }`;
    const header = { count: 40000, fields: { position: "vec3", serial: "float" } };
    const init = "p.position = random_in_ball(); p.serial = float(p.id);";
    const page = await showModel(context, particleModel(header, init, "", hook));
    await limitPoints(page, "16,384");
    await assertShows(page, "Drawing 13,334 of 40,000");
    await assertPicture(page, (pixels) => {
      assert.ok(pixels.filter(green).length > 10000);
      assert.equal(pixels.filter(red).length, 0);
    });
  });

  test("a hook that the browser refuses is quoted as text, until it is mended", async (context) => {
    // Only WebGL reserves this prefix.
    const hook = (b) =>
      `void vertex(Particle p, inout Vertex v) { float a = 1.0, ${b} = 2.0; if (a<${b} && ${b}>a) v.size *= 2.0; }`;
    const file = (name) => particleModel({ count: 1, view: { size: 1.5, camera: AFAR } }, "", "", hook(name));
    const page = await showModel(context, file("webgl_b"));
    await assertShows(page, "This browser can't compile the draw hooks");
    assert.match(await page.getByRole("status").innerText(), /if \( ?a ?< ?webgl_b && webgl_b ?> ?a ?\).*\n.*reserved/);
    await assertPicture(page, (pixels) => assertAt(pixels, 0, 0, 1.5));
    await swap(context, file("b"));
    await assertPicture(page, (pixels) => assertAt(pixels, 0, 0, 3));
    assert.equal(await page.getByRole("status").count(), 0);
  });

  test("new source brings its controls, view and fields, and leaves the camera where it is", async (context) => {
    const knob = { type: "float", default: 1 };
    const first = { count: 1, fields: TINTED, params: { old: knob }, view: { ...BY_TINT, size: 2, camera: AFAR } };
    const page = await showModel(context, particleModel(first, "p.position.x = 5.0; p.tint.r = 1.0;"), {
      viewport: DESKTOP,
    });
    await page.getByRole("button", { name: "Controls" }).click();
    await page.mouse.move(100, 300);
    await page.mouse.down({ button: "right" });
    await page.mouse.move(100, 400);
    await page.mouse.up({ button: "right" });
    const assertMoved = (pixels, width) => {
      assertNear(box(pixels).y, DESKTOP.height / 2 + 100, 3);
      assertNear(box(pixels).width, width, 4);
    };
    await assertPicture(page, (pixels) => assertMoved(pixels.filter(red), 64));

    const fields = { position: "vec3", paint: "vec3" };
    const view = { draw: "mesh", color: "paint", colormap: "rgb", size: 4, camera: AFAR };
    await swap(context, particleModel({ count: 1, fields, params: { novel: knob }, view }, "p.paint.g = 1.0;"));
    await assertPicture(page, (pixels) => assertMoved(pixels.filter(green), 142));
    await page.getByRole("button", { name: "Controls" }).click();
    await assertShows(page, "novel");
    await eventually(async () => assert.equal(await page.getByText("old", { exact: true }).count(), 0));

    await swap(context, '/*{ "size": [32, 32] }*/ vec4 pixel(vec2 at) { return vec4(0, 0, 1, 1); }');
    await assertPicture(page, (pixels) => assert.ok(pixels.filter(blue).length > 600 ** 2 && brightness(pixels) > 80));
  });
});
