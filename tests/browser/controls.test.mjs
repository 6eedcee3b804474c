import assert from "node:assert/strict";
import { assertShows, DESKTOP, eventually, suite } from "./support/suite.mjs";

const KINDS = {
  count: 16,
  params: {
    gain: { type: "float", default: 1, min: 0, max: 100 },
    free: { type: "float", default: 0.00002 },
    whole: { type: "int", default: -2, min: -5, max: 5 },
    big: { type: "uint", default: 7 },
    flag: { type: "bool", default: false },
    pair: { type: "vec2", default: [1, 2] },
    cell: { type: "ivec3", default: [1, 2, 3] },
    tint: { type: "vec4", default: [0.1, 0.2, 0.3, 0.4] },
    list: { type: "vec2[4]", default: [] },
  },
  measures: { level: { mean: "params.gain" } },
};

async function openKinds({ daemon, watch }, options) {
  await daemon.upload("kinds", KINDS, "p.position = random_in_ball();");
  await daemon.create("kinds", { model: "kinds" });
  const page = await watch("kinds", { viewport: DESKTOP, ...options });
  const box = (name) => page.getByRole("textbox", { name, exact: true });
  const type = async (name, text) => {
    await box(name).fill(text);
    await box(name).press("Enter");
  };
  return { page, box, type, session: () => daemon.api("GET", "sessions/kinds") };
}

suite("controls", (test) => {
  test("each type of parameter reaches the daemon", async (context) => {
    const { page, type, session } = await openKinds(context);
    const typed = { gain: "2.5", free: "-3e-7", whole: "4", big: "4000000000", list: "[[1, 2], [3, 4]]" };
    const components = { "pair y": "-6", "cell z": "9", "tint w": "0.125" };
    for (const [name, text] of Object.entries({ ...typed, ...components })) await type(name, text);
    await page.getByTitle("flag (bool)").locator("label").click();

    await eventually(async () =>
      assert.deepEqual((await session()).params, {
        ...Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, JSON.parse(text)])),
        flag: true,
        pair: [1, -6],
        cell: [1, 2, 9],
        tint: [0.1, 0.2, 0.3, 0.125],
      }),
    );
    await eventually(async () => assert.equal(await page.getByRole("definition").innerText(), "2.50"));
  });

  test("changes by others arrive over the stream, and are not sent back", async (context) => {
    const { page, box } = await openKinds(context);
    const writes = [];
    page.on("request", (request) => request.method() === "GET" || writes.push(request.postData()));
    // Held for good, so that only the stream can bring the news.
    await page.route("**/v1/sessions/kinds", () => {});

    const params = { gain: 12.5, whole: 3, flag: true, tint: [1, 0.0625, 0, 0], list: [[5, 6]] };
    await context.daemon.api("PATCH", "sessions/kinds", { params, rate: 7, dt: 0.5 });
    const expected = {
      gain: "12.5",
      whole: "3",
      "tint y": "0.0625",
      list: "[[5,6]]",
      "steps a second": "7",
      dt: "0.5",
    };
    for (const [name, text] of Object.entries(expected)) {
      await eventually(async () => assert.equal(await box(name).inputValue(), text));
    }
    assert.ok(await page.getByLabel("flag").isChecked());
    assert.deepEqual(writes, []);
  });

  test("a slider ends on its last value, and a refused value goes back", async (context) => {
    const { page, box, type, session } = await openKinds(context);
    const { x, y, width, height } = await page.getByRole("slider", { name: "gain" }).boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width + 10, y + height / 2, { steps: 12 });
    await page.mouse.up();
    await eventually(async () => assert.equal((await session()).params.gain, 100));

    await type("gain", "101");
    assert.match(await page.getByRole("alert").innerText(), /gain.*100/);
    await eventually(async () => assert.equal(await box("gain").inputValue(), "100"));

    await type("steps a second", "0.5");
    await page.getByLabel("full speed").dispatchEvent("click");
    await eventually(async () => assert.equal((await session()).rate, "max"));
    await page.getByLabel("full speed").dispatchEvent("click");
    await eventually(async () => assert.equal((await session()).rate, 0.5));
  });

  test("step, resume, pause and reset", async ({ daemon, watch }) => {
    await daemon.create("flock");
    const page = await watch("flock");
    const session = () => daemon.api("GET", "sessions/flock");
    const shownStep = async () => Number((await page.getByText(/^step \d/).innerText()).replace(/\D/g, ""));
    const press = (name, options) => page.getByRole("button", { name }).click(options);

    await page.keyboard.press(".");
    await press("Step", { clickCount: 2 });
    await press("Step", { modifiers: ["Shift"] });
    await eventually(async () => assert.equal(await shownStep(), 103));

    // More frames than the stream's window show that they are being acknowledged.
    await press("Resume");
    const seen = new Set();
    await eventually(async () => assert.ok(seen.add(await shownStep()).size > 5));
    await press("Pause");
    await assertShows(page, "paused");
    const { step, status } = await session();
    assert.equal(status, "paused");
    await eventually(async () => assert.equal(await shownStep(), step));

    await press("Reset");
    await eventually(async () => assert.equal(await shownStep(), 0));
  });

  test("every control is within reach on a phone", async (context) => {
    const viewport = { width: 340, height: 640 };
    const { page, type, session } = await openKinds(context, { viewport, hasTouch: true, isMobile: true });
    assert.ok(await page.getByLabel("gain").first().isHidden());
    await page.getByRole("button", { name: "Controls" }).tap();
    for (const part of await page.locator(".overlay > *, .transport > *").filter({ visible: true }).all()) {
      const { x, y, width, height } = await part.boundingBox();
      assert.ok(x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height);
    }
    await type("dt", "0.25");
    await eventually(async () => assert.equal((await session()).dt, 0.25));
  });
});
