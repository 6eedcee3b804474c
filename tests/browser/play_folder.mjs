/** Saves what Chromium draws for each shader in a folder, for `shadertoy_survey.py --reference`. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { launchChromium, THROUGH_EGL } from "./support/chromium.mjs";
import { playInPage } from "./support/player.mjs";

const PATIENCE_MS = 300_000;

const text = { type: "string" };
const options = { size: text, steps: text, dt: text, egl: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const { size = "256x144", steps = 5, dt = 0.5 } = values;
const [folder, out] = positionals;
if (!out) {
  console.error("Usage: play_folder.mjs FOLDER OUT [--size 256x144] [--steps 5] [--dt 0.5] [--egl]");
  process.exit(2);
}
const settings = { size: size.split("x").map(Number), steps: Number(steps), dt: Number(dt) };

mkdirSync(out, { recursive: true });
let page;
for (const file of readdirSync(folder).sort()) {
  // With the driver that Shoal uses, even noise from a hash is the same.
  page ??= await (await launchChromium(values.egl && THROUGH_EGL)).newPage();
  const source = readFileSync(join(folder, file), "utf8");
  const late = sleep(PATIENCE_MS, null, { ref: false }).then(() => Promise.reject(new Error("timeout")));
  try {
    const png = await Promise.race([page.evaluate(playInPage, { source, ...settings }), late]);
    writeFileSync(join(out, `${parse(file).name}.png`), png, "base64");
  } catch (error) {
    console.log(`${file}: ${error.message.split("\n")[0]}`);
    // The shader may still be running, or may have cost the browser its WebGL.
    await page.context().browser().close();
    page = undefined;
  }
}
await page?.context().browser().close();
