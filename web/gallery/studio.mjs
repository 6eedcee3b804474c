import { writeFile } from "node:fs/promises";
import { launchChromium, THROUGH_EGL } from "../../tests/browser/support/chromium.mjs";
import { Daemon } from "../../tests/browser/support/daemon.mjs";

async function encodeInPage({ png, scale, quality }) {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
  await image.decode();
  const [width, height] = [scale * image.width, scale * image.height];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/webp", quality).split(",")[1];
}

/** Lends a daemon, a browser, and a way to save a PNG as WebP at a path from this folder. */
export async function withStudio(work) {
  const browser = await launchChromium(THROUGH_EGL);
  const daemon = new Daemon();
  try {
    await daemon.start();
    const encoder = await browser.newPage();
    const save = async (path, png, options) => {
      const webp = await encoder.evaluate(encodeInPage, { png: png.toString("base64"), scale: 1, ...options });
      await writeFile(new URL(path, import.meta.url), webp, "base64");
    };
    await work({ daemon, browser, save });
  } finally {
    await Promise.all([browser.close(), daemon.remove()]);
  }
}
