import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { blue, box, brightness, green, mean, pixelAt, red } from "./support/picture.mjs";
import {
  AFAR,
  assertAt,
  assertPicture,
  BY_TINT,
  FRONT,
  limitPoints,
  MIDDLE_X,
  MIDDLE_Y,
  onScreen,
  showModel,
  TINTED,
  UNIT,
} from "./support/scene.mjs";
import { assertNear, assertShows, SMALL, suite } from "./support/suite.mjs";

const FROM_THE_SIDE = { ...AFAR, eye: [-400, 0, 0] };

suite("views", (test) => {
  test("spheres have their true outline at any size, and cut into each other", async (context) => {
    const header = { count: 2, fields: TINTED, view: { ...BY_TINT, draw: "spheres", size: 10, camera: FRONT } };
    const page = await showModel(
      context,
      particleModel(header, "p.position.x = 4.0 * float(p.id); p.tint[p.id] = 1.0;"),
    );
    // The tangent of the angle off the axis at which a ray grazes a sphere of radius 5.
    const graze = (x, side) => Math.tan(Math.atan(x / 10) + side * Math.asin(5 / Math.hypot(x, 10)));
    await assertPicture(page, (pixels) => {
      const row = pixels.filter(({ y }) => y === MIDDLE_Y);
      // They meet in the plane x = 2, at z = sqrt(21).
      const [left, seam, right] = [10 * graze(0, -1), 20 / (10 - Math.sqrt(21)), 10 * graze(4, 1)];
      assertAt(row.filter(red), (left + seam) / 2, 0, seam - left);
      assertAt(row.filter(green), (seam + right) / 2, 0, right - seam);
    });
  });

  test("each mesh is one size long, faces +z and is lit from the upper left", async (context) => {
    const file = (mesh) =>
      particleModel({ count: 1, view: { draw: "mesh", mesh, size: 16, camera: FROM_THE_SIDE, colormap: "ice" } }, "");
    const page = await showModel(context, file("cube"));
    // From the side, in sizes: the area of the outline, and how far ahead its centre lies.
    const outlines = { cube: [1.04, 0], cone: [0.3, -1 / 6], sphere: [Math.PI / 4, 0] };
    for (const [mesh, [area, ahead]] of Object.entries(outlines)) {
      await context.daemon.api("PUT", "sessions/scene/source", file(mesh));
      await assertPicture(page, (pixels) => {
        assertNear(pixels.length / (16 * UNIT) ** 2, area, 0.025);
        assertNear((mean(pixels, ({ x }) => x) - MIDDLE_X) / (16 * UNIT), ahead, 0.01);
        if (mesh !== "sphere") return;
        const [lit, dark] = [onScreen(-4, 4), onScreen(5, -5)].map((at) => brightness([pixelAt(pixels, ...at)]));
        assert.ok(lit > 1.5 * dark && dark > 30);
      });
    }
  });

  test("boids are fish that face their way and beat their tails", async ({ daemon, watch }) => {
    const params = { radius: 20, speed: 0, turn_rate: 0 };
    await daemon.create("fish", { model: "boids", count: 1, params, camera: AFAR });
    const put = (field, ...values) => daemon.putField("fish", field, values);
    await put("position", 0, 0, 0);
    const page = await watch("fish");
    const { size } = (await daemon.api("GET", "sessions/fish/model")).header.view;
    for (const heading of [1, -1]) {
      await put("direction", heading, 0, 0);
      await assertPicture(page, (pixels) => {
        assertNear(box(pixels).width, size * 20 * UNIT, 8);
        // The head is the thick end.
        assert.ok(heading * (mean(pixels, ({ x }) => x) - MIDDLE_X) > 0.04 * box(pixels).width);
      });
    }

    await daemon.api("PATCH", "sessions/fish", { camera: { eye: [0, 400, 1] } });
    const tails = new Set();
    for (const phase of [0, Math.PI / 2]) {
      await put("phase", phase);
      await assertPicture(page, (pixels) => {
        const tail = pixels.filter(({ x }) => x > MIDDLE_X + 0.4 * size * 20 * UNIT);
        const swing = mean(tail, ({ y }) => y) - MIDDLE_Y;
        assert.ok(Math.abs(swing) > 10 && !tails.has(Math.sign(swing)));
        tails.add(Math.sign(swing));
      });
    }
  });

  test("too many meshes are drawn as points, until a subset is chosen", async (context) => {
    // Any subset holds one of the first five. The rest are hidden.
    const hook = "void vertex(Particle p, inout Vertex v) { v.size *= p.shown; v.color = vec3(0, 1, 0); }";
    const header = {
      count: 2 ** 16 + 4,
      fields: { position: "vec3", shown: "float" },
      view: { draw: "mesh", mesh: "sphere", size: 8, camera: AFAR },
    };
    const page = await showModel(context, particleModel(header, "p.shown = float(p.id < 5u);", "", hook));
    await assertShows(page, "Drawn as points: meshes go up to 65,536");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(green), 0, 0, 64 / UNIT));
    await limitPoints(page, "16,384");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(green), 0, 0, 8, 8));
    assert.ok(await page.getByText("Drawn as points").isHidden());
  });

  test("particles and props shade each other and the floor", async (context) => {
    // Seen from above, the light comes from the left, and a little from the bottom of the picture.
    const camera = { ...AFAR, eye: [0, 400, 0.01] };
    const hooks = `vec4 prop(int i) { return i == 15 ? vec4(-8, 4, 6, 1.5) : vec4(0); }
      vec3 shade(Surface s) { return vec3(1.0 - s.light, s.light, 0); }`;
    const init = "p.position = p.id == 0u ? vec3(-8, 4, -3) : p.id == 1u ? vec3(2, 7, 2) : vec3(6.7, 2, 0);";
    const file = (draw) => particleModel({ count: 3, view: { draw, size: 2.5, floor: 0, camera } }, init, "", hooks);
    const page = await showModel(context, file("spheres"));
    for (const [draw, area] of [
      ["spheres", Math.PI / 4],
      ["mesh", 1],
    ]) {
      await context.daemon.api("PUT", "sessions/scene/source", file(draw));
      await assertPicture(page, (pixels) => {
        const at = (x, z) => pixelAt(pixels, ...onScreen(x, -z));
        const first = pixels.filter((pixel) => pixel.x < MIDDLE_X && (red(pixel) || green(pixel)));
        assertNear(first.length / (2.5 * UNIT) ** 2, area, 0.11);
        assert.ok(green(at(2, 2)) && red(at(6.2, 0.2)));
        assert.ok(brightness([at(-8, 6)]) > 140);
        const open = brightness([at(-4.2, 0.2)]);
        assert.ok(open > 40);
        for (const z of [-3, 6]) assert.ok(brightness([at(-4.2, z - 1.6)]) < 0.7 * open);
      });
    }
  });

  test("strands are unbroken ribbons of their width, each apart from the next", async (context) => {
    const header = { count: 8, strands: { length: 4 }, fields: TINTED, view: { ...BY_TINT, size: 1, camera: AFAR } };
    const init = `float along = 3.0 * float(p.vertex);
      p.position = p.strand == 0u ? vec3(along - 10.0, 5, 0) : vec3(6, -along, 0);
      p.tint[p.strand] = 1.0;`;
    const page = await showModel(context, particleModel(header, init));
    await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), -5.5, 5, 9, 1);
      assertAt(pixels.filter(green), 6, -4.5, 1, 9);
      assertNear(pixels.length / UNIT ** 2, 18, 1);
    });

    const hooks = `void vertex(Particle p, inout Vertex v) { v.color.b = v.uv.x; v.offset.y = float(p.vertex * p.strand); }
      vec3 shade(Surface s) { return vec3(s.tangent.x, -s.tangent.y, s.color.b > 0.5 ? 1.0 : 0.0); }`;
    await context.daemon.api("PUT", "sessions/scene/source", particleModel(header, init, "", hooks));
    await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), -7.75, 5, 4.5, 1);
      assertAt(pixels.filter(green), 6, -1.5, 1, 3);
    });
  });

  test("texels are particles, and the other images their fields", async (context) => {
    const header = {
      size: [2, 2],
      images: {
        position: { init: "place" },
        tint: { channels: 3, init: "paint" },
        girth: { channels: 1, init: "grow" },
      },
      passes: [{ pixels: "rise", into: "position" }],
      view: { ...BY_TINT, draw: "spheres", texels: true, size: 1, camera: AFAR },
    };
    const code = `vec4 place(vec2 at) { return vec4(8.0 * (at - 1.0), 0, 1); }
      vec4 paint(vec2 at) { return at.y < 1.0 ? vec4(0, 0, 1, 1) : at.x < 1.0 ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1); }
      vec4 grow(vec2 at) { return vec4(2.0 * at.x); }
      vec4 rise(vec2 at) { return texelFetch(images.position, ivec2(at), 0) + vec4(0, 1, 0, 0); }
      void vertex(Particle p, inout Vertex v) { v.size *= p.girth; }`;
    const page = await showModel(context, modelFile(header, code));
    await context.daemon.api("POST", "sessions/scene/step");
    await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), -4, 5, 1);
      assertAt(pixels.filter(green), 4, 5, 3);
      assertAt(pixels.filter(blue), 0.5, -3, 10);
    });
  });

  test("a population comes and goes, and keeps its ids", async (context) => {
    const header = {
      count: 4000,
      population: { births: "births" },
      view: { draw: "spheres", size: 1, camera: AFAR },
    };
    const rest = `uint births() { return sim.step == 0u ? 3000u : 0u; }
      void vertex(Particle p, inout Vertex v) { v.color = p.id == 2999u ? vec3(1, 0, 0) : vec3(0, 1, 0); }`;
    const init = "p.position = p.id == 2999u ? vec3(7, 2, 0) : vec3(4.0 * random_in_ball());";
    const page = await showModel(
      context,
      particleModel(header, init, "if (sim.step > 1u || p.id < 2999u) die();", rest),
    );
    const step = () => context.daemon.api("POST", "sessions/scene/step");
    await assertShows(page, "0 of 4,000 particles");
    await step();
    await assertPicture(page, (pixels) => {
      assertAt(pixels.filter(red), 7, 2, 1);
      assert.ok(pixels.filter(green).length > 40 * UNIT ** 2);
    });
    await step();
    await assertPicture(page, (pixels) => {
      for (const part of [pixels, pixels.filter(red)]) assertAt(part, 7, 2, 1);
    });
    await step();
    await assertPicture(page, (pixels) => assert.equal(pixels.length, 0));
  });

  test("a model with nothing to draw says so, and is followed without a stream", async (context) => {
    const header = { arrays: { sum: "uint[1]" }, passes: [{ compute: "add", threads: 1, into: "arrays" }] };
    const sockets = [];
    const prepare = (page) => page.on("websocket", (socket) => sockets.push(socket));
    const page = await showModel(context, modelFile(header, "void add(uint i) { new_arrays.sum[i]++; }"), { prepare });
    await assertShows(page, "There is nothing to draw");
    await page.getByRole("button", { name: "Step" }).click();
    await assertShows(page, "step 1");
    await context.daemon.api("DELETE", "sessions/scene");
    await assertShows(page, "This session was deleted");
    assert.deepEqual(sockets, []);
  });

  test("an image is upright, in its own colours, and as large as fits", async (context) => {
    const code = `vec4 pixel(vec2 at) {
      return at.y < 50.0 ? vec4(0.8, 0.5, 0.25, 0) : at.x < 100.0 + 100.0 * float(sim.step) ? vec4(1, 0, 0, 1) : vec4(0, 1, 0, 1);
    }`;
    const page = await showModel(context, modelFile({ size: [400, 100] }, code));
    const assertRed = (pixels, width, height, share) => {
      assert.deepEqual(box(pixels), { x: width / 2, y: height / 2, width, height: width / 4 });
      const found = box(pixels.filter(red));
      assertNear(found.width, share * width, 3);
      assertNear(found.y, height / 2 - width / 16, 2);
    };
    await assertPicture(page, (pixels) => {
      assertRed(pixels, SMALL.width, SMALL.height, 0.25);
      const { r, g, b } = pixelAt(pixels, MIDDLE_X, MIDDLE_Y + 30);
      assert.ok(Math.hypot(r - 204, g - 128, b - 64) < 4);
    });
    await context.daemon.api("POST", "sessions/scene/step");
    await page.setViewportSize({ width: 320, height: 400 });
    await assertPicture(page, (pixels) => assertRed(pixels, 320, 400, 0.5));
  });
});
