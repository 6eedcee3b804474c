import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { green, red } from "./support/picture.mjs";
import { assertAt, assertPicture, chooseFormat, FRONT, showModel } from "./support/scene.mjs";
import { eventually, suite } from "./support/suite.mjs";

// Three points, at x = -6, 0 and 6, which a hook paints red.
const ROW = particleModel(
  { count: 3, fields: { position: "vec3", flow: "vec3", rank: "int" }, view: { size: 2, camera: FRONT } },
  "p.position.x = 6.0 * float(p.id) - 6.0; p.flow = vec3[](vec3(0, -12, 0), vec3(0, 3, 0), vec3(4, 0, 3))[p.id]; p.rank = 10 * int(p.id);",
  "",
  "void vertex(Particle p, inout Vertex v) { v.color = vec3(1, 0, 0); }",
);

// The top of viridis, and of ice.
const yellow = ({ r, g, b }) => Math.min(r, g) > 1.5 * b && r > 0.9 * g && g > 0.7 * r;
const white = ({ r, g, b }) => r > 110 && r > 0.8 * b && g > r;

suite("legend", (test) => {
  test("any field colours the particles, with its true range, whoever draws them", async (context) => {
    const page = await showModel(context, ROW);
    const choose = (label, option) => page.getByLabel(label).selectOption(option);
    const ends = async () => [
      await page.getByLabel("low end").inputValue(),
      await page.getByLabel("high end").inputValue(),
    ];
    const assertShown = async (range, color, x, width = 2) => {
      await assertPicture(page, (pixels) => assertAt(pixels.filter(color), x, 0, width));
      if (range) await eventually(async () => assert.deepEqual(await ends(), range));
    };

    for (const format of ["u16 positions", "jpeg pictures"]) {
      await chooseFormat(page, format);
      await choose("colour by", "");
      await assertShown(null, red, 0, 14);
      await choose("colour by", "flow.y");
      await assertShown(["-12", "3"], yellow, 0);
      await choose("colour by", "flow");
      await eventually(async () => assert.equal((await ends())[1], "12"));
      await assertShown(null, yellow, -6);
      await choose("colour map", "rgb");
      await assertShown(null, green, 0);
      await choose("colour by", "rank");
      await assertShown(["0", "20"], yellow, 6);
      await page.getByLabel("high end").fill("10");
      await page.keyboard.press("Enter");
      await assertShown(["0", "10"], yellow, 3, 8);
    }

    await choose("colour map", "ice");
    assert.match(page.url(), /color=rank&colormap=ice&range=0,10/);
    await page.reload();
    await assertPicture(page, (pixels) => assert.ok(pixels.some(white) && !pixels.some(yellow)));
    assert.deepEqual(await ends(), ["0", "10"]);
    await page.getByRole("button", { name: "rescale" }).click();
    await eventually(async () => assert.deepEqual(await ends(), ["0", "20"]));
  });
});
