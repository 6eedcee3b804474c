import assert from "node:assert/strict";
import { particleModel } from "./support/daemon.mjs";
import { drop, pick, press, saved } from "./support/files.mjs";
import { assertShows, eventually, PHONE, suite } from "./support/suite.mjs";
import { answer, assertFits, assertLiteral, MARKUP, WIDE } from "./support/workbench.mjs";

/** A ball that rises by `lift` a step, and has no position if that is 0. */
const RISER = particleModel(
  {
    count: 1,
    params: { lift: { type: "float", default: 1 } },
    measures: { height: { mean: "p.position.y" } },
  },
  "",
  "p.position.y += params.lift * params.lift / params.lift;",
);

const sweep = (lifts, more) => ({ model: "riser", steps: 10, sweep: { "params.lift": lifts }, ...more });

/** The only job is this one, or there is none. */
async function prepare({ daemon }, job) {
  for (const { id } of (await daemon.api("GET", "jobs")).jobs) await daemon.api("DELETE", `jobs/${id}`);
  await daemon.api("PUT", "models/riser", RISER);
  return job && (await daemon.api("POST", "jobs", job)).id;
}

async function column(page, name) {
  const index = (await page.getByRole("columnheader").allTextContents()).indexOf(name);
  return page.locator(`tbody td:nth-child(${index + 2})`).allInnerTexts();
}

suite("jobs", (test) => {
  test("a dropped job runs, and its results are sorted, downloaded and opened as a session", async (context) => {
    const { daemon, open } = context;
    await prepare(context);
    const page = await open(`#token=${daemon.token}&jobs`, { viewport: WIDE });
    await assertShows(page, "No jobs yet");
    await pick(page, "Open a file", "typo.json", JSON.stringify(sweep([1], { stepz: 1 })));
    await page.getByRole("alert").filter({ hasText: "stepz" }).waitFor();
    await drop(context, page, "job.json", JSON.stringify(sweep([2, 0, 10, 0.5], { name: "lifts" })));
    await assertShows(page, "3 of 4 runs done · 1 failed");
    await eventually(async () => assert.deepEqual(await column(page, "status"), ["done", "failed", "done", "done"]));
    assert.match((await column(page, "error"))[1], /position/);

    await press(page, /^params. ?lift/);
    assert.deepEqual(await column(page, "run"), ["1", "3", "0", "2"]);
    await press(page, /^params. ?lift/);
    assert.deepEqual((await column(page, "final.height")).slice(0, 3), ["100", "20", "5"]);

    const shares = await page.locator("tbody tr").first().locator(".ranked").first().getAttribute("style");
    assert.match(shares, /--share: 1;/);

    const [{ id }] = (await daemon.api("GET", "jobs")).jobs;
    assert.deepEqual((await saved(page, /^results.csv/)).bytes, await daemon.bytes(`jobs/${id}/files/results.csv`));
    await page.getByRole("button", { name: "Run 2", exact: true }).locator("img.loaded").click();
    assert.deepEqual(await saved(page, /^measures.csv/), {
      name: "run-0002-measures.csv",
      bytes: await daemon.bytes(`jobs/${id}/files/run-0002/measures.csv`),
    });
    assert.match(await page.getByRole("dialog").innerText(), /params.lift\s+10\s+final.height\s+100/);
    await press(page, "Close");

    await press(page, "Open run 2");
    await page.getByRole("heading", { name: "lifts-run-2" }).waitFor();
    await assertShows(page, "step 10");
    assert.match(await daemon.text("sessions/lifts-run-2/state.csv"), /,0.0,100.0,0.0$/m);
  });

  test("a new job begins as a sweep of the chosen model, and a phone opens a run of it", async (context) => {
    const { daemon, open } = context;
    await prepare(context);
    const page = await open(`#token=${daemon.token}&jobs`, PHONE);
    await press(page, "New job");
    await page.getByLabel("Example for").selectOption("riser");
    const file = page.getByLabel("Job file");
    const example = await file.inputValue();
    await file.fill(example.slice(0, -1));
    await press(page, "Run");
    assert.match(await page.getByRole("dialog").getByRole("alert").innerText(), /JSON/);
    await assertFits(page);
    await file.fill(example.replace("300", "6"));
    await press(page, "Run");
    await eventually(async () => assert.deepEqual(await column(page, "final.height"), ["3", "5", "7", "9"]));
    await press(page, "Run 3");
    await press(page, "Open as a session");
    await assertShows(page, "step 6");
    assert.equal((await daemon.api("GET", "sessions/riser-run-3/params")).lift, 1.5);
  });

  test("progress shows while a job runs, and it is cancelled and then removed", async (context) => {
    const { daemon, open } = context;
    const id = await prepare(context, { model: "riser", steps: 1, sweep: { seed: { from: 1, to: 5000 } } });
    const page = await open(`#token=${daemon.token}&jobs`);
    await page.getByRole("link", { name: `Job ${id}` }).click();
    await assertShows(page, /[1-9]\d* of 5,000 runs done/);
    await eventually(async () => assert.ok((await column(page, "run")).includes("0")));
    await eventually(async () => assert.ok((await page.getByRole("progressbar").evaluate((bar) => bar.value)) > 0));

    answer(page, true);
    await press(page, "Cancel");
    await assertShows(page, "cancelled");
    assert.ok(await page.getByRole("progressbar").isHidden());
    answer(page, true);
    await press(page, "Remove");
    await assertShows(page, "No jobs yet");
    await page.goto(`${daemon.url}/#job=${id}`);
    await assertShows(page, "There is no such job");
  });

  test("a view-only token reads the results on a phone, where a job's name is text", async (context) => {
    const { daemon, open } = context;
    const id = await prepare(context, sweep([1, 2], { name: MARKUP }));
    const page = await open(`#token=${daemon.read("view-token")}&job=${id}`, PHONE);
    await eventually(async () => assert.deepEqual(await column(page, "final.height"), ["10", "20"]));
    await assertLiteral(page.getByRole("list", { name: "Jobs" }));
    await assertFits(page);
    assert.equal(await page.getByRole("button", { name: /Open|Cancel|Remove|New job/ }).count(), 0);
  });
});
