import assert from "node:assert/strict";
import { litPixels } from "./support/picture.mjs";
import { startProxy } from "./support/proxy.mjs";
import { assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";

suite("trouble", (test) => {
  test("under a proxy's sub-path, it tells of a lost connection and catches up", async ({ daemon, watch, t }) => {
    await daemon.create("flock");
    const proxy = await startProxy(daemon.port, "/lab/shoal");
    t.after(proxy.close);
    const page = await watch("flock", { base: proxy.url });
    await assertShows(page, "Software: llvmpipe");

    proxy.setDown(true);
    await assertShows(page, "Reconnecting");
    assert.ok(await page.getByRole("button", { name: "Step" }).isDisabled());
    await daemon.api("POST", "sessions/flock/step", { steps: 5 });
    proxy.setDown(false);
    await assertShows(page, "step 5");
    assert.ok(await page.getByText("Reconnecting").isHidden());
  });

  test("it outlasts the daemon, and takes up another model under the same name", async ({ daemon, watch }) => {
    await daemon.create("run");
    const page = await watch("run", { viewport: DESKTOP });
    await daemon.stop();
    await assertShows(page, "Reconnecting").finally(() => daemon.start());
    await page.getByText("Reconnecting").waitFor({ state: "hidden" });
    await daemon.api("DELETE", "sessions/run");
    await assertShows(page, "This session was deleted");

    await daemon.upload(
      "other",
      { count: 500, params: { novel: { type: "int", default: 3 } } },
      "p.position = random_in_ball();",
    );
    await daemon.create("run", { model: "other" });
    await assertShows(page, "other · 500 particles");
    await assertShows(page, "novel");
    assert.equal(await page.getByText("cohesion").count(), 0);
    await eventually(async () => assert.ok((await litPixels(page)).length > 5000));
  });

  test("a session that stops says why, and a reset clears that", async ({ daemon, watch }) => {
    const update = "if (sim.step == 2u && p.id == 5u) p.position.x = uintBitsToFloat(0x7fc00000u);";
    await daemon.upload("doomed", { count: 64 }, "p.position = random_in_ball();", update);
    await daemon.create("doomed", { model: "doomed" });
    const page = await watch("doomed");
    await page.getByRole("button", { name: "Resume" }).click();
    await assertShows(page, "The session has failed");
    await assertShows(page, (await daemon.api("GET", "sessions/doomed")).error.message);

    await page.getByRole("button", { name: "Reset" }).click();
    await page.getByText("The session has failed").waitFor({ state: "hidden" });
  });

  test("a dead worker is told apart from a lost connection, and restarts in a click", async ({ daemon, watch }) => {
    const others = daemon.workers();
    await daemon.create("victim");
    const page = await watch("victim");
    const started = daemon.workers().filter((pid) => !others.includes(pid));
    assert.equal(started.length, 1);
    process.kill(started[0], "SIGKILL");
    await assertShows(page, "The session has failed");
    await page.reload();
    await assertShows(page, (await daemon.api("GET", "sessions/victim")).error.message);
    await page.getByRole("button", { name: "Restart" }).click();
    await page.locator('[data-link="live"]').waitFor();
    assert.equal((await daemon.api("GET", "sessions/victim")).status, "paused");
  });
});
