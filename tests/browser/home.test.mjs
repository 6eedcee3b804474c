import assert from "node:assert/strict";
import { modelFile, particleModel } from "./support/daemon.mjs";
import { drop, pick, press } from "./support/files.mjs";
import { green, red } from "./support/picture.mjs";
import { assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";
import { answer, assertLiteral, flat, MARKUP, pictureColour } from "./support/workbench.mjs";

/** Red at even steps, and green at odd ones. */
const BLINK = flat("float(1u - sim.step % 2u), float(sim.step % 2u), 0");
const UNSEEN = { view: { draw: "none" } };

/** A login link would open the only session. */
async function openHome({ daemon, open }, { token = daemon.token, ...options } = {}) {
  const page = await open(`#token=${token}&jobs`, options);
  await page.getByRole("link", { name: "Sessions" }).click();
  return page;
}

const goHome = async (page) => {
  await page.getByRole("link", { name: "All sessions" }).click();
  await assertShows(page, "New session");
};

suite("home", (test) => {
  test("thumbnails follow their sessions, and are fetched only in view and after a change", async (context) => {
    const { daemon } = context;
    await daemon.api("PUT", "models/blink", BLINK);
    for (const name of ["first", "second", "third"]) await daemon.create(name, { model: "blink" });
    const fetched = [];
    const note = (request) => fetched.push(...(/(\w+)\/frame\.jpg\?width=400/.exec(request.url())?.slice(1) ?? []));
    const page = await openHome(context, { prepare: (fresh) => fresh.on("request", note) });
    const card = (name) => page.getByRole("link", { name });
    const assertColour = (locator, colour) => eventually(async () => assert.ok(colour(await pictureColour(locator))));
    for (const name of ["first", "second"]) await assertColour(card(name), red);

    await daemon.api("POST", "sessions/second/step", { steps: 7 });
    await assertColour(card("second"), green);
    assert.match(await card("second").innerText(), /paused\s+blink · 16 × 16\s+step 7 · Software: llvmpipe/);
    assert.deepEqual(fetched, ["first", "second", "second"]);
    await card("third").scrollIntoViewIfNeeded();
    await assertColour(card("third"), red);
    await assertColour(page.getByRole("button", { name: "Start blink" }), red);

    answer(page, false);
    await press(page, "Delete first");
    answer(page, true);
    await press(page, "Delete second");
    await card("second").waitFor({ state: "detached" });
    assert.deepEqual(await daemon.names(), ["first", "third"]);
    answer(page, true);
    await press(page, "Delete the model blink");
    await page.getByRole("button", { name: "Start blink" }).waitFor({ state: "detached" });
  });

  test("every built-in model has a picture, and a click starts one at a size for software", async (context) => {
    const { daemon } = context;
    const page = await openHome(context, { viewport: { width: 480, height: 2000 } });
    for (const { name } of (await daemon.api("GET", "models")).models.filter(({ builtin }) => builtin)) {
      await page
        .getByRole("button", { name: `Start ${name}` })
        .locator("img.loaded")
        .waitFor();
    }
    assert.deepEqual(await daemon.names(), []);

    await page.setViewportSize({ width: 480, height: 360 });
    const header = { count: 30003, strands: { length: 3 }, ...UNSEEN };
    await daemon.upload("threads", header, "");
    await daemon.create("threads", { model: "threads", count: 3 });
    await page.reload();
    await press(page, "Start threads");
    await assertShows(page, "threads · 7,503 particles");
    assert.equal(new URL(page.url()).hash, "#session=threads-2");
    assert.equal((await daemon.api("GET", "sessions/threads-2")).status, "running");
  });

  test("each example to write from starts with its code open", async (context) => {
    const { daemon } = context;
    const page = await openHome(context);
    for (const [example, code] of [
      ["Particles", "curl_noise"],
      ["Neighbours", "void interact"],
      ["Shader", "mainImage"],
    ]) {
      await press(page, "Write a model");
      await page.getByRole("radio", { name: new RegExp(`^${example}`) }).check();
      await page.getByRole("textbox", { name: "Name" }).fill(example);
      await press(page, "Start");
      await assertShows(page, "This code is running");
      assert.equal((await daemon.api("POST", `sessions/${example}/step`)).error, null);
      assert.ok((await daemon.text(`models/${example}`)).includes(code));
      await daemon.api("DELETE", `sessions/${example}`);
      await goHome(page);
    }
  });

  test("the options give a name, and a count or a size, and show a refusal", async (context) => {
    const { daemon } = context;
    await daemon.upload("few", { count: 5, ...UNSEEN }, "");
    await daemon.api(
      "PUT",
      "models/plain",
      modelFile({ size: [1024, 512] }, "vec4 pixel(vec2 at) { return vec4(1); }"),
    );
    await daemon.create("taken", { model: "few" });
    const page = await openHome(context);
    await press(page, "Options for few");
    assert.ok(await page.getByLabel("Width").isHidden());
    await page.getByRole("spinbutton", { name: "Particles" }).fill("300");
    await page.getByRole("textbox", { name: "Name" }).fill("taken");
    await press(page, "Start");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /taken/);
    await page.getByRole("textbox", { name: "Name" }).fill("");
    await press(page, "Start");
    await assertShows(page, "few · 300 particles");

    await goHome(page);
    await press(page, "Options for plain");
    assert.ok(await page.getByLabel("Particles", { exact: true }).isHidden());
    await page.getByLabel("Width").fill("80");
    await press(page, "Start");
    await assertShows(page, "plain · 80 × 256");
  });

  test("a dropped model starts, particles ask for a model, and a checkpoint goes on", async (context) => {
    const { daemon } = context;
    const page = await openHome(context);
    await assertShows(page, "New session");
    await drop(context, page, "broken.glsl", flat("missing"));
    await assertShows(page, /line 3: .*missing/);
    await drop(context, page, "notes.doc", "words");
    await assertShows(page, "Can't load notes.doc");
    await drop(context, page, "my dust.glsl", particleModel({ count: 9, ...UNSEEN }, ""));
    await assertShows(page, "my-dust · 9 particles");
    await daemon.api("POST", "sessions/my-dust/step");
    const { step } = await daemon.api("GET", "sessions/my-dust");

    await goHome(page);
    const load = async (name, content) => {
      await pick(page, "Open a file", name, content);
      await page.getByRole("combobox", { name: "Model" }).selectOption("my-dust");
      await press(page, "Load");
    };
    await load("odd.csv", "x,y,z,mood\n1,2,3,4\n");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /mood/);
    assert.deepEqual(await daemon.names(), ["my-dust"]);
    await press(page, "Close");
    await load("cloud.npz", await daemon.bytes("sessions/my-dust/state.npz"));
    await page.getByRole("heading", { name: "cloud", level: 1 }).waitFor();
    assert.equal((await daemon.api("GET", "sessions/cloud")).status, "paused");

    await goHome(page);
    await drop(context, page, "later.npz", await daemon.bytes("sessions/my-dust/checkpoint"));
    await page.getByRole("heading", { name: "later", level: 1 }).waitFor();
    assert.equal((await daemon.api("GET", "sessions/later")).step, step);
  });

  test("a view-only token sees the sessions, and nothing that changes them", async (context) => {
    const { daemon } = context;
    await daemon.api("PUT", "models/blink", BLINK);
    await daemon.create("shown", { model: "blink" });
    const changes = [];
    const prepare = (fresh) =>
      fresh.on("request", (request) => request.method() !== "GET" && changes.push(request.url()));
    const page = await openHome(context, { token: daemon.read("view-token"), prepare });
    await page.getByRole("link", { name: "shown" }).locator("img.loaded").waitFor();
    assert.equal(await page.getByRole("button").count(), 0);
    await drop(context, page, "other.glsl", BLINK);

    await page.getByRole("link", { name: "shown" }).click();
    await assertShows(page, "step 0");
    await drop(context, page, "other.glsl", BLINK);
    await daemon.api("POST", "sessions/shown/step");
    await assertShows(page, "step 1");
    assert.equal(await page.getByRole("button", { name: /Code|Plots|Tools/ }).count(), 0);
    assert.deepEqual(changes, []);
  });

  test("descriptions, names and errors are text, never markup", async ({ daemon, open }) => {
    const params = { list: { type: "float[2]", default: [], description: MARKUP } };
    await daemon.upload("marked", { description: MARKUP, count: 8, params, ...UNSEEN }, "");
    const page = await open(`#token=${daemon.token}`, { viewport: DESKTOP });
    await assertLiteral(page.getByRole("list", { name: "Models" }));
    await pick(page, "Open a file", `${MARKUP}.doc`, "words");
    await assertLiteral(page.getByRole("alert"));

    await page.goto(`${daemon.url}/#session=${encodeURIComponent(MARKUP)}`);
    await assertLiteral(page.getByRole("heading", { level: 1 }));
    await assertShows(page, "There is no such session");

    await daemon.create("marked", { model: "marked" });
    await page.goto(`${daemon.url}/#session=marked`);
    await assertShows(page, "step 0");
    await page.getByTitle(MARKUP).getByRole("textbox").fill(MARKUP);
    await page.keyboard.press("Enter");
    await assertLiteral(page.getByRole("alert"));
  });
});
