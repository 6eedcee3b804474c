import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { particleModel } from "./support/daemon.mjs";
import { showModel } from "./support/scene.mjs";
import { assertShows, suite } from "./support/suite.mjs";

const MARKUP = "<img src=x><b>bold</b>";
const BALL = particleModel(
  {
    description: MARKUP,
    count: 16,
    params: { level: { type: "float", default: 1, description: MARKUP } },
    measures: { height: { max: "p.position.y" } },
    view: { color: "position" },
  },
  "p.position = random_in_ball();",
);

/** Kills the daemon, spoils the first mention of a word in its only session's log, and starts it again. */
async function damageLog(daemon, word) {
  daemon.child.kill("SIGKILL");
  await daemon.stop();
  const sessions = join(daemon.folder, "sessions");
  const folder = join(sessions, readdirSync(sessions)[0]);
  const log = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("log")),
  );
  writeFileSync(log, readFileSync(log, "utf8").replace(word, word.toUpperCase()));
  await daemon.start();
}

suite("notices", (test) => {
  test("the daemon's warning shows until it is dismissed, and a session that can't return says why", async (context) => {
    const { daemon } = context;
    const page = await showModel(context, BALL);
    for (const dt of [0.125, 0.25]) await daemon.api("PATCH", "sessions/scene", { dt });
    await damageLog(daemon, '"change"');
    await assertShows(page, (await daemon.api("GET", "sessions/scene")).warning);
    await page.getByRole("button", { name: "Dismiss" }).click();
    await page.getByRole("button", { name: "Step" }).click();
    await assertShows(page, "step 1");
    assert.ok(await page.getByText("Warning").isHidden());

    await daemon.api("DELETE", "sessions/scene");
    await daemon.create("scene", { model: "scene" });
    await damageLog(daemon, '"model"');
    await page.reload();
    await assertShows(page, "could not be brought back");
  });

  // The daemon serves during a replay only once that has taken 45 s, so its answers are stood in for.
  test("a replay is told apart from a lost connection, and the picture follows it", async ({ daemon, open }) => {
    const session = await daemon.create("slow", { model: "boids", count: 16 });
    const prepare = async (page) => {
      await page.route("**/v1/sessions/slow", (route) => route.fulfill({ json: { ...session, recovering: true } }));
      await page.route("**/v1/sessions/slow/*", (route) => route.fulfill({ status: 503 }));
    };
    const page = await open(`#token=${daemon.token}&session=slow&format=u16`, { prepare });
    await assertShows(page, "Recovering…");
    await page.unrouteAll();
    await assertShows(page, "step 0");
    assert.ok(await page.getByText("Recovering…").isHidden());
  });

  test("on a phone nothing overlaps or leaves the window, and a model's words are text", async (context) => {
    const viewport = { width: 320, height: 568 };
    const page = await showModel(context, BALL, { viewport, isMobile: true, hasTouch: true });
    const assertStacked = async (...parts) => {
      let bottom = 0;
      for (const part of parts) {
        const { x, y, width, height } = await page.locator(part).boundingBox();
        assert.ok(x >= 0 && x + width <= viewport.width && y >= bottom && y + height <= viewport.height, part);
        bottom = y + height;
      }
    };
    await assertShows(page, "height");
    await assertStacked(".summary", ".legend", ".measures", ".transport");
    await page.getByRole("button", { name: "Controls" }).tap();
    await assertStacked(".summary", ".drawer", ".transport");
    assert.equal(await page.getByTitle(MARKUP).count(), 1);
    await page.getByRole("button", { name: "Help" }).tap();
    await assertShows(page, MARKUP);
    await assertStacked("dialog[open]");
    assert.equal(await page.locator(".session :is(img, b)").count(), 0);
  });
});
