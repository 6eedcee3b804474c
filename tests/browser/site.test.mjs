import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { modelFile } from "./support/daemon.mjs";
import { pick, press, saved } from "./support/files.mjs";
import { startNginx } from "./support/nginx.mjs";
import { green, pixelAt, red } from "./support/picture.mjs";
import { assertPicture, showModel } from "./support/scene.mjs";
import { assertShows, eventually, PHONE, PLAIN_HOST, suite } from "./support/suite.mjs";
import { assertFits, flat, openPanel, WIDE, write } from "./support/workbench.mjs";

/** Presses the button, and gives what a paste then yields. */
async function copyAsCurl(page) {
  await press(page, "Copy as curl");
  await page.evaluate(() =>
    document.body.appendChild(Object.assign(document.createElement("textarea"), { id: "pasted" })),
  );
  await page.locator("#pasted").press("Control+v");
  return page.locator("#pasted").evaluate((area) => {
    area.remove();
    return area.value;
  });
}

/** Runs a command as a user whose home has the daemon's token in the usual place, unless `env` has it. */
function runPasted({ daemon }, command, env = {}) {
  const home = join(daemon.folder, "home of a user");
  mkdirSync(join(home, ".local/state/shoal"), { recursive: true });
  writeFileSync(join(home, ".local/state/shoal/token"), env.SHOAL_TOKEN ? "stale" : `${daemon.token}\n`);
  writeFileSync(join(home, ".curlrc"), `connect-to = "${PLAIN_HOST}::127.0.0.1:"\n`);
  return promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH, HOME: home, ...env } });
}

suite("site", (test) => {
  test("under nginx at a sub-path, on plain http, all works, and so does a copied command", async (context) => {
    const { daemon } = context;
    const prefix = "/lab/o'neil&co";
    const nginx = await startNginx(daemon.port, prefix);
    context.t.after(nginx.close);
    const header = { size: [16, 16], params: { level: { type: "float", default: 1 } } };
    const lamp = (colour, more) =>
      modelFile({ ...header, ...more }, `vec4 pixel(vec2 at) { return vec4(${colour}, 0, 1); }`);
    const base = `http://${PLAIN_HOST}:${nginx.port}${prefix}`;
    const page = await showModel(context, lamp("params.level, 0"), { base, viewport: WIDE });
    assert.equal(await page.evaluate("navigator.clipboard"), undefined);
    await assertPicture(page, (pixels) => assert.ok(red(pixelAt(pixels, 300, 240))));

    const settings = async (name) => {
      const { params, dt, rate, size, seed, paused } = await daemon.api("GET", `sessions/${name}`);
      return { params, dt, rate, size, seed, paused, source: await daemon.text(`sessions/${name}/source`) };
    };
    const command = page.getByLabel("curl command");
    const assertCommand = (text) => eventually(async () => assert.match(await command.inputValue(), text));
    await daemon.api("PATCH", "sessions/scene", { params: { level: 0.75 }, dt: 0.5, rate: "max" });
    await press(page, "Tools");
    await assertCommand(/"level":0.75/);
    const start = await copyAsCurl(page);
    assert.ok(!start.includes(daemon.token));
    await runPasted(context, start);
    assert.deepEqual(await settings("scene-2"), await settings("scene"));

    await openPanel(page, "Code");
    const description = 'it\'s "$HOME", `pwd` and \\n!';
    await write(page, lamp("0, params.level", { description }));
    await page.keyboard.press("Control+Enter");
    await assertPicture(page, (pixels) => assert.ok(green(pixelAt(pixels, 200, 240))));
    await openPanel(page, "Tools");
    await assertCommand(/PUT[\s\S]*"scene-3"/);
    await runPasted(context, await copyAsCurl(page), { SHOAL_TOKEN: daemon.token });
    assert.deepEqual(await settings("scene-3"), await settings("scene"));

    await page.getByLabel("The command", { exact: true }).selectOption("Set these values again");
    const tune = await copyAsCurl(page);
    await daemon.api("PATCH", "sessions/scene", { params: { level: 0.25 }, dt: 0.1, rate: 5 });
    await runPasted(context, tune);
    assert.deepEqual(await settings("scene"), await settings("scene-3"));

    assert.equal(String((await saved(page, "NPZ")).bytes.subarray(0, 2)), "PK");
    await pick(page, "Open a file", "large.csv", "x".repeat(1.1e6));
    await assertShows(page, "A proxy has refused the upload as too large");
    await openPanel(page, "Plots");
    await page.getByRole("figure", { name: "Step rate" }).locator("canvas").waitFor();
    await page.getByRole("link", { name: "All sessions" }).click();
    for (const name of ["Sessions", "Models"])
      await page.getByRole("list", { name }).locator("img.loaded").first().waitFor();
  });

  test("the first load is under 400 kB, even with every picture of the gallery", async ({ daemon, open, t }) => {
    const sizes = new Map();
    const note = (response) => sizes.set(response.url(), Number(response.headers()["content-length"]));
    const prepare = (fresh) => fresh.context().on("response", note);
    const page = await open(`#token=${daemon.token}`, { viewport: { width: 480, height: 2000 }, prepare });
    await assertShows(page, "New session");
    await eventually(async () => assert.equal(await page.locator(".picture img[src]:not(.loaded)").count(), 0));
    const files = [...sizes].filter(([url]) => !url.includes("/v1/"));
    const total = files.reduce((sum, [, bytes]) => sum + bytes, 0);
    t.diagnostic(`${total} bytes in ${files.length} files`);
    assert.ok(total > 100_000 && total < 400_000, `${total} bytes`);

    const lock = readFileSync(new URL("../../web/package-lock.json", import.meta.url), "utf8");
    assert.doesNotMatch(lock, /"resolved"/, "The lock file names a registry");
  });

  test("on a phone, a model is started, edited and plotted within the window's width", async (context) => {
    const { daemon, open } = context;
    const name = "a".repeat(60);
    await daemon.api("PUT", `models/${name}`, flat("1, 0, 0"));
    const page = await open(`#token=${daemon.token}`, PHONE);
    await page.getByRole("button", { name: `Options for ${name}` }).tap();
    await assertFits(page);
    await page.getByRole("button", { name: "Start", exact: true }).tap();
    await page.getByRole("button", { name: "Pause" }).tap();
    await page.getByRole("button", { name: "Tools" }).tap();
    await assertShows(page, "Copy as curl");
    await assertFits(page);
    await page.getByRole("tab", { name: "Plots" }).tap();
    await assertShows(page, "Bandwidth");
    await assertFits(page);
    await page.getByRole("tab", { name: "Code" }).tap();
    await write(page, flat("0, 1, 0"));
    await page.getByRole("button", { name: "Apply" }).tap();
    await assertPicture(page, (pixels) => assert.ok(green(pixelAt(pixels, 180, 130))));
    await assertFits(page);
    await page.getByRole("link", { name: "All sessions" }).tap();
    await assertShows(page, "16 × 16");
    await assertFits(page);
  });
});
