// For the tests of the workbench, with models that cost next to nothing to draw.
import assert from "node:assert/strict";
import { modelFile } from "./daemon.mjs";
import { press } from "./files.mjs";

/** Wide enough for the dock to lie beside the picture, and for each panel to have its button. */
export const WIDE = { width: 860, height: 480 };

/** An image of one colour, which is on line 3. */
export const flat = (colour) =>
  modelFile({ size: [16, 16] }, `vec4 pixel(vec2 at) {\n    return vec4(${colour}, 1);\n}`);

export const editorOf = (page) => page.getByRole("textbox", { name: "Model file" });

export async function openPanel(page, title) {
  if (await page.getByRole("tablist").isHidden()) await press(page, "Tools");
  await page.getByRole("tab", { name: title }).click();
}

/** Replaces all that is in the editor, as a paste would. */
export async function write(page, text) {
  await editorOf(page).press("Control+a");
  await page.keyboard.insertText(text);
}

export const written = async (page) => (await page.locator(".cm-line").allTextContents()).join("\n");

/** The next question that the browser asks gets this answer. */
export const answer = (page, yes) => page.once("dialog", (dialog) => (yes ? dialog.accept() : dialog.dismiss()));

export const MARKUP = "<marquee>moving</marquee>";

export async function assertLiteral(locator) {
  await locator.filter({ hasText: MARKUP }).first().waitFor();
  assert.equal(await locator.page().locator("marquee").count(), 0);
}

/** The colour in the middle of the picture within this element, as `{r, g, b}`. */
export function pictureColour(locator) {
  return locator.locator("img").evaluate((image) => {
    const context = new OffscreenCanvas(9, 9).getContext("2d", { willReadFrequently: true });
    context.drawImage(image, 0, 0, 9, 9);
    const [r, g, b] = context.getImageData(4, 4, 1, 1).data;
    return { r, g, b };
  });
}

/** Nothing makes the page scroll sideways, and every button that shows can be brought wholly into the window. */
export async function assertFits(page) {
  const { width } = page.viewportSize();
  const outside = await page.evaluate((limit) => {
    const boxes = [...document.querySelectorAll("main, dialog, .dock, button, input, select, textarea, canvas")];
    return boxes.flatMap((element) => {
      const { left, right } = element.getBoundingClientRect();
      return (left < 0 || right > limit + 0.5) && !element.closest("table") ? [element.outerHTML.slice(0, 120)] : [];
    });
  }, width);
  assert.deepEqual(outside, []);
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
}
