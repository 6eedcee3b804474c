import { webModule } from "./modules.mjs";

/** Brighter than any part of the background. */
const LIT = 48;

/** The `width`, `height` and RGBA `data` of a PNG. */
export const decodePng = (bytes) => webModule("pngjs").PNG.sync.read(bytes, { checkCRC: false });

// The picture fades in once it is live. Without transitions it jumps to the end of that.
const BARE = ".overlay { opacity: 0 } * { transition: none !important }";
const SET_STYLE = (text) => `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(${JSON.stringify(text)});
  document.adoptedStyleSheets = [sheet];
}`;
const protocols = new WeakMap();

/** The window's RGBA bytes, without the controls that lie over the picture. */
export async function screen(page) {
  if (!protocols.has(page)) protocols.set(page, await page.context().newCDPSession(page));
  const protocol = protocols.get(page);
  await protocol.send("Runtime.evaluate", { expression: SET_STYLE(BARE) });
  const { data } = await protocol.send("Page.captureScreenshot", { optimizeForSpeed: true });
  await protocol.send("Runtime.evaluate", { expression: SET_STYLE("") });
  return decodePng(Buffer.from(data, "base64"));
}

/** Compares two screens by the means of their 8 × 8 blocks, in levels. `contrast` is the span of those of the first. */
export function difference(one, other) {
  const blocks = ({ width, height, data }) => {
    const columns = Math.ceil(width / 8);
    const means = new Float64Array(3 * columns * Math.ceil(height / 8));
    for (let i = 0; i < width * height; i++) {
      const block = (Math.floor(i / width) >> 3) * columns + ((i % width) >> 3);
      for (let k = 0; k < 3; k++) means[3 * block + k] += data[4 * i + k] / 64;
    }
    return means;
  };
  const [first, second] = [blocks(one), blocks(other)];
  const gaps = first.map((level, i) => Math.abs(level - second[i]));
  return { mean: mean(gaps, Number), worst: Math.max(...gaps), contrast: Math.max(...first) - Math.min(...first) };
}

/** The pixels that stand out from the background, as `{x, y, r, g, b}`. */
export async function litPixels(page) {
  const { width, data } = await screen(page);
  const pixels = [];
  for (let i = 0; i < data.length / 4; i++) {
    const [r, g, b] = [data[4 * i], data[4 * i + 1], data[4 * i + 2]];
    if (Math.max(r, g, b) > LIT) pixels.push({ x: i % width, y: Math.floor(i / width), r, g, b });
  }
  return pixels;
}

export const red = ({ r, g, b }) => r > 2 * Math.max(g, b);
export const green = ({ r, g, b }) => g > 2 * Math.max(r, b);
export const blue = ({ r, g, b }) => b > 2 * Math.max(r, g);

/** Black if it isn't lit. */
export function pixelAt(pixels, x, y) {
  return pixels.find((pixel) => pixel.x === Math.floor(x) && pixel.y === Math.floor(y)) ?? { r: 0, g: 0, b: 0 };
}

export function mean(pixels, value) {
  return pixels.reduce((sum, pixel) => sum + value(pixel), 0) / pixels.length;
}

export const brightness = (pixels) => mean(pixels, ({ r, g, b }) => (r + g + b) / 3);

/** The centre and size of the box around some pixels. */
export function box(pixels) {
  const span = (axis) => {
    const sorted = Int32Array.from(pixels, (pixel) => pixel[axis]).sort();
    return [(sorted[0] + sorted.at(-1) + 1) / 2, sorted.at(-1) - sorted[0] + 1];
  };
  const [[x, width], [y, height]] = [span("x"), span("y")];
  return { x, y, width, height };
}
