import assert from "node:assert/strict";
import { modelFile } from "./support/daemon.mjs";
import { assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";

suite("session list", (test) => {
  test("it follows the daemon, and deletes after asking", async ({ daemon, open }) => {
    await daemon.create("first");
    await daemon.create("second", { model: "attractors", count: 2000 });
    const page = await open(`#token=${daemon.token}`);
    await daemon.api("POST", "sessions/second/step", { steps: 7 });
    const row = page.getByRole("link", { name: "second" });
    await eventually(async () =>
      assert.match(await row.innerText(), /attractors\s+paused\s+2,000 particles\s+step 7\s+Software: llvmpipe/),
    );

    page.once("dialog", (dialog) => dialog.dismiss());
    await page.getByRole("button", { name: "Delete first" }).click();
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("button", { name: "Delete second" }).click();
    await row.waitFor({ state: "detached" });
    assert.deepEqual(await daemon.names(), ["first"]);
  });

  test("it starts a session from a model, and shows a refusal", async ({ daemon, open }) => {
    await daemon.create("boids");
    const page = await open(`#token=${daemon.token}`);
    await page.getByRole("link", { name: "All sessions" }).click();
    await page.getByRole("radio", { name: "boids" }).check();
    await page.getByRole("spinbutton", { name: "Particles" }).fill("300");
    await page.getByRole("textbox", { name: "Name" }).fill("boids");
    await page.getByRole("button", { name: "Start" }).click();
    assert.match(await page.getByRole("alert").innerText(), /boids/);

    await page.getByRole("textbox", { name: "Name" }).fill("");
    await page.getByRole("button", { name: "Start" }).click();
    await assertShows(page, "boids · 300 particles");
    assert.equal(new URL(page.url()).hash, "#session=boids-2");
    assert.equal((await daemon.api("GET", "sessions/boids-2")).status, "running");
  });

  test("a model of pixels is started by its size", async ({ daemon, open }) => {
    await daemon.api("PUT", "models/plain", modelFile({ size: [64, 48] }, "vec4 pixel(vec2 at) { return vec4(1); }"));
    const page = await open(`#token=${daemon.token}`);
    await page.getByRole("radio", { name: "boids" }).check();
    assert.ok(await page.getByLabel("Width").isHidden());
    await page.getByLabel("Particles", { exact: true }).fill("300");
    await page.getByRole("radio", { name: /^plain/ }).check();
    assert.ok(await page.getByLabel("Particles", { exact: true }).isHidden());
    await page.getByLabel("Width").fill("80");
    await page.getByRole("button", { name: "Start" }).click();
    await assertShows(page, "plain · 80 × 48");
  });

  test("descriptions, names and errors are text, never markup", async ({ daemon, open }) => {
    const markup = "<marquee>moving</marquee>";
    const params = { list: { type: "float[2]", default: [], description: markup } };
    await daemon.upload("marked", { description: markup, count: 8, params }, "p.position = random_in_ball();");
    const page = await open(`#token=${daemon.token}`, { viewport: DESKTOP });
    const assertLiteral = async (locator) => {
      await eventually(async () => assert.ok((await locator.innerText()).includes(markup)));
      assert.equal(await page.locator("marquee").count(), 0);
    };
    await assertLiteral(page.getByRole("radiogroup"));

    await page.goto(`${daemon.url}/#session=${encodeURIComponent(markup)}`);
    await assertLiteral(page.getByRole("heading", { level: 1 }));
    await assertShows(page, "There is no such session");

    await daemon.create("marked", { model: "marked" });
    await page.goto(`${daemon.url}/#session=marked`);
    await assertShows(page, "step 0");
    await page.getByTitle(markup).getByRole("textbox").fill(markup);
    await page.keyboard.press("Enter");
    await assertLiteral(page.getByRole("alert"));
  });
});
