import assert from "node:assert/strict";
import { Daemon } from "./support/daemon.mjs";
import { assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";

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

  test("a view-only token watches, and is told why it can't change anything", async ({ daemon, watch }) => {
    await daemon.create("shown");
    const page = await watch("shown", { token: daemon.read("view-token"), viewport: DESKTOP });
    const speed = page.getByRole("textbox", { name: "speed", exact: true });
    await speed.fill("3");
    await speed.press("Enter");
    await assertShows(page, "This token is view-only");
    await eventually(async () => assert.equal(await speed.inputValue(), "1"));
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
