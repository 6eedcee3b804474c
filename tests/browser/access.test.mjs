import assert from "node:assert/strict";
import { Daemon } from "./support/daemon.mjs";
import { box, litPixels } from "./support/picture.mjs";
import { assertPicture } from "./support/scene.mjs";
import { assertNear, assertShows, suite } from "./support/suite.mjs";

suite("access", (test) => {
  test("a login link opens the only session, leaves the address, and outlasts a reload", async ({ daemon, open }) => {
    await daemon.create("only");
    const page = await open(`#token=${daemon.token}`);
    await assertShows(page, "step 0");
    assert.equal(page.url(), `${daemon.url}/#session=only`);
    await page.reload();
    await assertShows(page, "step 0");
    assert.deepEqual(await page.context().cookies(), []);

    await page.getByRole("link", { name: "All sessions" }).click();
    await assertShows(page, "New session");
  });

  test("a choice that comes as the user leaves a session doesn't bring them back", async ({ daemon, watch }) => {
    await daemon.create("left");
    const page = await watch("left");
    // Sharing writes the camera into the address, here before the page has heard of the new one.
    await page.getByRole("button", { name: "Share" }).evaluate((share) => {
      location.hash = "#";
      share.click();
    });
    await assertShows(page, "New session");
  });

  test("without a token it asks for one, and then shows what was asked for", async ({ daemon, open }) => {
    await daemon.create("wanted");
    const page = await open("#session=wanted");
    await assertShows(page, "Paste your token");
    assert.equal(await page.getByRole("alert").count(), 0);

    await page.getByLabel("Token").fill("wröng ☃");
    await page.keyboard.press("Enter");
    await assertShows(page, "didn't accept that token");

    await page.getByLabel("Token").fill(` ${daemon.token} `);
    await page.keyboard.press("Enter");
    await assertShows(page, "step 0");
  });

  test("a view-only link shows the same view, and no controls", async ({ daemon, open, watch }) => {
    await daemon.create("shown", { model: "boids", count: 64 });
    const owner = await watch("shown", { permissions: ["clipboard-read"] });
    await owner.keyboard.press("+");
    await owner.getByRole("button", { name: "Share" }).click();
    await owner.getByRole("button", { name: "Copy the view-only link" }).click();
    const link = await owner.evaluate("navigator.clipboard.readText()");
    assert.ok(link.includes("camera=") && !link.includes(daemon.token));
    await owner.getByRole("button", { name: "Close" }).click();
    const seen = box(await litPixels(owner));
    await owner.close();

    const page = await open(new URL(link).hash);
    await assertShows(page, "View only");
    await assertPicture(page, (pixels) => assertNear(box(pixels).width, seen.width, 2));
    const names = (await page.getByRole("button").all()).map((button) => button.getAttribute("aria-label"));
    assert.deepEqual(await Promise.all(names), ["Share", "Help", "Fit", "Display controls"]);
    assert.equal(await page.locator("input:enabled, select:enabled").filter({ visible: true }).count(), 0);
    await page.getByRole("button", { name: "Display controls" }).click();
    assert.deepEqual(await page.locator(".drawer .tp-fldv_t").allInnerTexts(), ["View", "Stream"]);
    await page.keyboard.press(".");
    await daemon.api("POST", "sessions/shown/step", { steps: 2 });
    await assertShows(page, "step 2");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  test("the owner can try a view-only link without losing their own token", async ({ daemon, watch }) => {
    await daemon.create("own");
    const page = await watch("own");
    const { view_token } = await daemon.api("GET", "access");
    await page.goto(`${daemon.url}/#session=own&token=${view_token}`);
    await assertShows(page, "View only");
    await page.reload();
    await assertShows(page, "View only");
    const other = await page.context().newPage();
    await other.goto(`${daemon.url}/#session=own`);
    await other.getByRole("button", { name: "Step" }).click();
    await assertShows(other, "step 1");
  });

  test("--no-auth needs no login", async ({ open }) => {
    const daemon = new Daemon();
    try {
      await daemon.start("--no-auth");
      await daemon.create("free");
      const page = await open("", { base: daemon.url });
      await page.getByRole("link", { name: "free" }).click();
      await page.getByRole("button", { name: "Step" }).click();
      await assertShows(page, "step 1");
    } finally {
      await daemon.remove();
    }
  });
});
