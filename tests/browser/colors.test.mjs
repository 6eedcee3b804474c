import assert from "node:assert/strict";
import { litPixels } from "./support/picture.mjs";
import { eventually, SMALL, suite } from "./support/suite.mjs";

// A sheet of 64 by 48 points that don't overlap. `u` runs from 0 to 1 over them, and `rare` marks eight.
const SHEET = `p.position = vec3(float(p.id % 64u) - 31.5, float(p.id / 64u) - 23.5, 0);
  float u = float(p.id) / 3071.0;
  bool rare = p.id % 400u == 130u;`;
const VIEW = { color: "value", size: 0.9, camera: { eye: [0, 0, 25], target: [0, 0, 0], fov: 90 } };
const AROUND = "vec3(cos(40.0 * u), u - 0.5, sin(40.0 * u))";

/** Each has the bits that the viewer should settle on, the field's type and value, and the rest of the view. */
const SCENES = {
  "a gradient with outliers": [8, "float", "rare ? 1e30 : 100.0 + u", {}],
  "a header range with outliers": [8, "float", "rare ? -1e6 : u", { range: [0, 1] }],
  "exceptions to one value": [8, "float", "p.id == 7u ? 1e30 : rare ? 1.0 : 0.0", { range: [0, 1] }],
  "exceptions to one value, with a fitted range": [8, "float", "rare ? 3.0 : 2.0", {}],
  lengths: [8, "vec4", `vec4(${AROUND}, 1.0) * u`, { colormap: "ember" }],
  directions: [8, "vec3", `normalize(${AROUND})`, { colormap: "direction" }],
  "a header range much narrower than the values": [32, "float", "100.0 * u * u", { range: [0, 1] }],
  "outliers within the header range": [32, "float", "rare ? 0.9 : 0.01 * u", { range: [0, 1] }],
  "directions of very different lengths": [32, "vec3", `${AROUND} * exp(-12.0 * u)`, { colormap: "direction" }],
};

function askForExactFields() {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (opening, transfer) {
    post.call(this, { ...opening, url: opening.url.replace("field_bits=8", "field_bits=32") }, transfer);
  };
}

async function channels(page) {
  const image = new Int16Array(3 * SMALL.width * SMALL.height);
  for (const { x, y, r, g, b } of await litPixels(page)) image.set([r, g, b], 3 * (y * SMALL.width + x));
  return image;
}

suite("colours", (test) => {
  for (const [title, [bits, type, value, view]] of Object.entries(SCENES)) {
    test(`${title}: ${bits} bits look like the exact values`, async ({ daemon, watch }) => {
      const header = { count: 3072, fields: { position: "vec3", value: type }, view: { ...VIEW, ...view } };
      await daemon.upload("scene", header, `${SHEET} p.value = ${value};`);
      await daemon.create("scene", { model: "scene" });
      const exact = await channels(await watch("scene", { prepare: (page) => page.addInitScript(askForExactFields) }));
      assert.ok(exact.filter(Boolean).length > exact.length / 4);

      const asked = [];
      const record = (socket) => asked.push(Number(new URL(socket.url()).searchParams.get("field_bits")));
      const page = await watch("scene", { prepare: (fresh) => fresh.on("websocket", record) });
      await eventually(async () => {
        // A pixel on the edge of being lit is 0 in one picture, and dim in the other.
        const differs = (level, i) => Math.abs(Math.max(level, 48) - Math.max(exact[i], 48)) > 8;
        assert.equal((await channels(page)).filter(differs).length, 0);
        assert.deepEqual(asked, bits === 8 ? [8] : [8, 32]);
      });
    });
  }
});
