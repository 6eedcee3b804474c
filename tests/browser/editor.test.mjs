import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { drop, press } from "./support/files.mjs";
import { green, pixelAt } from "./support/picture.mjs";
import { startProxy } from "./support/proxy.mjs";
import { assertPicture, showModel } from "./support/scene.mjs";
import { assertShows, eventually, suite } from "./support/suite.mjs";
import {
  answer,
  assertLiteral,
  editorOf,
  flat,
  MARKUP,
  openPanel,
  WIDE,
  write,
  written,
} from "./support/workbench.mjs";

const [RED, GREEN, BLUE] = ["1, 0, 0", "0, 1, 0", "0, 0, 1"].map(flat);

const assertWritten = (page, text) => eventually(async () => assert.equal(await written(page), text));

suite("editor", (test) => {
  test("it is fetched when opened, marks errors on their lines, applies, and saves a model", async (context) => {
    const { daemon } = context;
    const requests = [];
    const prepare = (fresh) => fresh.on("request", (request) => requests.push(request.url()));
    const page = await showModel(context, RED, { viewport: WIDE, prepare });
    assert.ok(!requests.some((url) => url.includes("editor")));
    await press(page, "Code");
    await assertWritten(page, RED);
    const colourOf = (text) =>
      editorOf(page)
        .getByText(text, { exact: true })
        .first()
        .evaluate((span) => getComputedStyle(span).color);
    assert.equal(new Set(await Promise.all(['"size"', "vec4", "pixel", "return", "16"].map(colourOf))).size, 5);

    // A space and a period would resume and step the session, if the page saw them.
    await editorOf(page).press("Control+End");
    await page.keyboard.type(`#error f. ${MARKUP}`);
    await page.keyboard.press("Control+Enter");
    await assertLiteral(page.getByRole("alert"));
    await write(page, flat("missing"));
    await page.keyboard.press("Control+Enter");
    await assertShows(page, /^line 3 .*missing/);
    assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), "return vec4(missing, 1);");
    assert.equal(await daemon.text("sessions/scene/source"), RED);

    await write(page, GREEN);
    await page.keyboard.press("Control+Enter");
    await assertShows(page, "Applied.");
    await assertPicture(page, (pixels) => assert.ok(green(pixelAt(pixels, 200, 240))));
    assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
    const { step, paused } = await daemon.api("GET", "sessions/scene");
    assert.deepEqual([step, paused], [0, true]);

    await press(page, "Save as…");
    const save = async (name) => {
      await page.getByRole("textbox", { name: "Name", exact: true }).fill(name);
      await press(page, "Save");
    };
    await save("boids");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /built.in/);
    answer(page, false);
    await save("scene");
    await save("lawn");
    await assertShows(page, "Saved as the model lawn");
    assert.deepEqual([await daemon.text("models/scene"), await daemon.text("models/lawn")], [RED, GREEN]);
  });

  test("it follows others' code, but never over typed text, which outlasts the page and the session", async (context) => {
    const { daemon } = context;
    const page = await showModel(context, RED, { viewport: WIDE });
    await press(page, "Code");
    await assertWritten(page, RED);
    await daemon.api("PUT", "sessions/scene/source", GREEN.replaceAll("\n", "\r\n"));
    await assertWritten(page, GREEN);
    await assertShows(page, "This code is running");

    const mine = flat("1, 1, 0");
    await write(page, mine);
    await drop(context, page, "blue.glsl", BLUE, [WIDE.width - 100, 100]);
    await assertShows(page, "has changed since you began");
    await assertWritten(page, mine);
    await press(page, "Revert");
    await assertWritten(page, BLUE);
    await editorOf(page).press("Control+z");
    await assertWritten(page, mine);

    await page.getByRole("link", { name: "All sessions" }).click();
    await page.getByRole("link", { name: "scene" }).click();
    await assertWritten(page, mine);
    await daemon.api("DELETE", "sessions/scene");
    await page.reload();
    await assertWritten(page, mine);
  });

  test("it completes names, includes the library's files, and with Shift also resets", async (context) => {
    const { daemon } = context;
    const header = { count: 1, params: { tallness: { type: "float", default: 3 } }, view: { draw: "none" } };
    await daemon.upload("scene", header, "");
    await daemon.create("scene", { model: "scene" });
    await daemon.api("POST", "sessions/scene/step", { steps: 2 });
    const page = await context.watch("scene", { viewport: WIDE });
    await press(page, "Code");
    await editorOf(page).press("Control+f");
    await page.keyboard.type("{  }");
    for (const key of ["Enter", "Escape", "ArrowRight", "ArrowLeft"]) await page.keyboard.press(key);
    const complete = async (typed, name) => {
      await page.keyboard.type(typed);
      await page.getByRole("option", { name, selected: true }).waitFor();
      // CodeMirror takes no key for a list that has only just opened.
      await sleep(100);
      await page.keyboard.press("Tab");
    };
    await complete("p.po", "position");
    await complete(" = uni", "unit");
    await complete("(vec3(0, 9, 0)) * params.", "tallness");
    await page.keyboard.type(";");
    await page.keyboard.press("Control+Shift+Enter");
    await assertShows(page, "Applied, and reset.");
    assert.match(await daemon.text("sessions/scene/source"), /\*\/\n#include "vector.glsl"\nvoid init/);
    assert.match(await daemon.text("sessions/scene/state.csv"), /,0.0,3.0,0.0$/m);
    await assertShows(page, "step 0");
  });

  test("a lost connection costs neither the editor nor the text", async (context) => {
    const proxy = await startProxy(context.daemon.port, "/far");
    context.t.after(proxy.close);
    const page = await showModel(context, RED, { base: proxy.url });
    const cut = async (down) => {
      proxy.setDown(down);
      await page.getByText("Reconnecting").waitFor({ state: down ? "visible" : "hidden" });
    };
    await cut(true);
    await openPanel(page, "Code");
    await assertShows(page, /can't be fetched|doesn't answer/);
    await cut(false);
    await write(page, GREEN);

    await cut(true);
    await press(page, "Apply");
    await assertShows(page, "Not applied");
    await cut(false);
    await press(page, "Apply");
    await assertShows(page, /^Applied/);
    assert.equal(await context.daemon.text("sessions/scene/source"), GREEN);
  });

  test("text that the browser can't store makes it ask before the page is left", async (context) => {
    const refuse = () => {
      Storage.prototype.setItem = () => {
        throw new DOMException("Full", "QuotaExceededError");
      };
    };
    const page = await showModel(context, RED, { prepare: (fresh) => fresh.addInitScript(refuse) });
    await openPanel(page, "Code");
    await write(page, GREEN);
    const [dialog] = await Promise.all([page.waitForEvent("dialog"), page.close({ runBeforeUnload: true })]);
    assert.equal(dialog.type(), "beforeunload");
    await dialog.dismiss();
    await assertWritten(page, GREEN);
  });
});
