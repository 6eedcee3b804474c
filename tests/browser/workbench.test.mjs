import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { drop, pick, press, saved } from "./support/files.mjs";
import { decodePng, difference, green, red, screen } from "./support/picture.mjs";
import { AFAR, assertAt, assertPicture, BY_TINT, drag, showModel, TINTED } from "./support/scene.mjs";
import { assertShows, eventually, suite } from "./support/suite.mjs";
import { openPanel, WIDE } from "./support/workbench.mjs";

/** Two red balls, which rise by a unit a step. */
const balls = (hook = "") =>
  particleModel(
    {
      count: 2,
      fields: TINTED,
      measures: { height: { mean: "p.position.y" } },
      view: { ...BY_TINT, size: 2, camera: AFAR },
    },
    "p.position.x = 10.0 * float(p.id) - 5.0; p.tint.r = 1.0;",
    "p.position.y += 1.0;",
    hook,
  );

suite("workbench", (test) => {
  test("it downloads the state, a checkpoint, the log and the picture as shown, and forks", async (context) => {
    const { daemon } = context;
    const page = await showModel(context, balls(), { viewport: WIDE });
    await daemon.api("POST", "sessions/scene/step", { steps: 3 });
    await assertShows(page, "step 3");
    await press(page, "Tools");
    for (const format of ["npz", "ply", "csv", "vtp"]) {
      const file = await saved(page, format.toUpperCase());
      assert.deepEqual(file, {
        name: `scene-step-3.${format}`,
        bytes: await daemon.bytes(`sessions/scene/state.${format}`),
      });
    }
    const checkpoint = await saved(page, "Checkpoint");
    assert.equal((await daemon.api("PUT", "sessions/again/checkpoint", checkpoint.bytes)).step, 3);
    assert.deepEqual(JSON.parse((await saved(page, "Log")).bytes), await daemon.api("GET", "sessions/scene/log"));

    await drag(page, 0, 90, "right");
    await eventually(async () => {
      const shot = decodePng((await saved(page, "Screenshot")).bytes);
      const { width, height, data } = await screen(page);
      const rows = Array.from({ length: height }, (_, y) => data.subarray(4 * width * y, 4 * (width * y + shot.width)));
      const { worst, contrast } = difference(shot, { ...shot, data: Buffer.concat(rows) });
      assert.ok(shot.height === height && contrast > 100 && worst < 2);
    });

    await page.getByLabel("Name of the fork").fill("again");
    await press(page, "Fork");
    await assertShows(page, /again.*exists|already.*again/);
    await page.getByLabel("Name of the fork").fill("");
    await press(page, "Fork");
    await page.getByRole("heading", { name: "scene-2" }).waitFor();
    await assertShows(page, "step 3");
    assert.equal(await daemon.text("sessions/scene-2/state.csv"), await daemon.text("sessions/scene/state.csv"));
  });

  test("dropped and picked files load, or the daemon says why not", async (context) => {
    const { daemon } = context;
    const page = await showModel(context, balls());
    const [npz, checkpoint] = [
      await daemon.bytes("sessions/scene/state.npz"),
      await daemon.bytes("sessions/scene/checkpoint"),
    ];
    await drop(context, page, "three.CSV", "x,y,z\n-6,1,0\n0,1,0\n2,1,0\n");
    await assertShows(page, "Loaded three.CSV: 3 particles. The model has filled in tint.");
    await assertPicture(page, (pixels) => assertAt(pixels.filter(red), -2, 1, 10));
    await drop(context, page, "odd.csv", "x,y,z,mood\n1,2,3,4\n");
    await page.getByRole("alert").filter({ hasText: "mood" }).waitFor();

    await drop(context, page, "green.glsl", balls("vec3 shade(Surface s) { return vec3(0, 1, 0); }"));
    await assertPicture(page, (pixels) => assertAt(pixels.filter(green), -2, 1, 10));
    await drop(context, page, "two.npz", npz);
    await assertShows(page, "Loaded two.npz: 2 particles.");

    await openPanel(page, "Tools");
    const properties = ["x", "y", "z"].map((name) => `property float ${name}\n`).join("");
    await pick(
      page,
      "Open a file",
      "one.ply",
      `ply\nformat ascii 1.0\nelement vertex 1\n${properties}end_header\n0 0 0\n`,
    );
    await assertShows(page, "Loaded one.ply: 1 particle.");
    const damaged = Buffer.from(checkpoint.toString("latin1").replaceAll("shoal/source.", "shoal/sorrow."), "latin1");
    await pick(page, "Open a file", "damaged.npz", damaged);
    await assertShows(page, "the checkpoint is damaged");
    await pick(page, "Open a file", "before.npz", checkpoint);
    await page.getByRole("heading", { name: "before" }).waitFor();
    assert.equal(await daemon.text("sessions/before/source"), balls());
  });

  test("plots show the measures over the run, and the speed", async (context) => {
    const { daemon } = context;
    const page = await showModel(context, balls(), { viewport: WIDE });
    await daemon.api("POST", "sessions/scene/step", { steps: 250 });
    await press(page, "Plots");
    const plot = (name) => page.getByRole("figure", { name });
    const assertReads = (name, text) => eventually(async () => assert.match(await plot(name).innerText(), text));
    await assertReads("height", /step 250\s+height\s*250/);
    const area = plot("height").locator(".u-over");
    await area.hover({ position: { x: 0.4 * (await area.boundingBox()).width, y: 20 } });
    await assertReads("height", /step 100\s+height\s*100/);
    // The line rises from the lower left to the upper right.
    await page.mouse.move(0, 0);
    const { width, data } = decodePng(await area.screenshot());
    const lineAt = (x) =>
      data.findIndex((level, i) => i % (4 * width) === 4 * Math.round(x * width) + 1 && level > 140);
    const [left, right] = [0.2, 0.9].map((x) => lineAt(x) / (4 * width));
    assert.ok(right > 0 && left > right + 30, `${left}, ${right}`);

    await daemon.api("PATCH", "sessions/scene", { paused: false, rate: 5 });
    await assertReads("Step rate", /[2-7]\.\d+ steps\/s/);
    await assertReads("by pass", /\d ms/);
    await assertReads("Bandwidth", /[1-9]\S* Mbit\/s/);
    await assertReads("Delay", /\d ms/);
  });
});
