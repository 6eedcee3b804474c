/** Brighter than any part of the background. */
const LIT = 48;

async function decodeInPage(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const { width, height } = image;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  let text = "";
  for (let i = 0; i < data.length; i += 8192) text += String.fromCharCode(...data.subarray(i, i + 8192));
  return { width, height, rgba: btoa(text) };
}

/** The pixels that stand out from the background, as `{x, y, r, g, b}`, without the controls that lie over them. */
export async function litPixels(page) {
  // The picture fades in once it is live. This jumps to the end of that.
  const png = await page.screenshot({ animations: "disabled", style: ".overlay { opacity: 0 }" });
  const { width, rgba } = await page.evaluate(decodeInPage, png.toString("base64"));
  const data = Buffer.from(rgba, "base64");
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
