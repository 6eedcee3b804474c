// Renders static/model-NAME.webp for the models named, or for all. scenes.json has each one's steps and session settings.
import { readFile, writeFile } from "node:fs/promises";
import { launchChromium } from "../../tests/browser/support/chromium.mjs";
import { Daemon } from "../../tests/browser/support/daemon.mjs";

const [WIDTH, HEIGHT] = [400, 250];

async function shrinkInPage({ png, width, height }) {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/webp", 0.62).split(",")[1];
}

const scenes = JSON.parse(await readFile(new URL("scenes.json", import.meta.url), "utf8"));
const named = process.argv.slice(2);
const browser = await launchChromium();
const daemon = new Daemon();
try {
  await daemon.start();
  const page = await browser.newPage();
  for (const model of named.length > 0 ? named : Object.keys(scenes)) {
    const { steps, ...settings } = scenes[model];
    await daemon.create(model, { model, ...settings });
    await daemon.api("POST", `sessions/${model}/step`, { until: steps });
    const png = await daemon.bytes(`sessions/${model}/frame.png?width=${2 * WIDTH}&height=${2 * HEIGHT}`);
    await daemon.api("DELETE", `sessions/${model}`);
    const webp = await page.evaluate(shrinkInPage, { png: png.toString("base64"), width: WIDTH, height: HEIGHT });
    await writeFile(new URL(`../static/model-${model}.webp`, import.meta.url), webp, "base64");
  }
} finally {
  await Promise.all([browser.close(), daemon.remove()]);
}
