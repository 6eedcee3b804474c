// Scenes whose pictures can be worked out by hand.
import { particleModel } from "./daemon.mjs";
import { box, litPixels } from "./picture.mjs";
import { assertNear, eventually, SMALL } from "./suite.mjs";

export const [MIDDLE_X, MIDDLE_Y] = [SMALL.width / 2, SMALL.height / 2];

/** From either camera, a unit in the plane z = 0 is a twentieth of the height. From afar, all planes are alike. */
export const UNIT = SMALL.height / 20;
export const FRONT = { eye: [0, 0, 10], target: [0, 0, 0], fov: 90 };
export const AFAR = { eye: [0, 0, 400], target: [0, 0, 0], fov: (360 / Math.PI) * Math.atan(10 / 400) };

export const TINTED = { position: "vec3", tint: "vec3" };
export const BY_TINT = { color: "tint", colormap: "rgb" };

/** A model of a ball of coloured points that turns, faster near its middle. */
export const swirl = (count) =>
  particleModel(
    { count, fields: { position: "vec3", heat: "float" }, view: { color: "heat" } },
    "p.position = random_in_ball(); p.heat = p.position.x;",
    "float a = 0.02 / (0.3 + length(p.position)); p.position.xz *= mat2(cos(a), sin(a), -sin(a), cos(a));",
  );

/** Opens a paused session of this model file, named "scene". */
export async function showModel({ daemon, watch }, file, options) {
  await daemon.api("PUT", "models/scene", file);
  await daemon.create("scene", { model: "scene" });
  return watch("scene", options);
}

export const assertPicture = (page, check) => eventually(async () => check(await litPixels(page)));

export const onScreen = (x, y) => [MIDDLE_X + x * UNIT, MIDDLE_Y - y * UNIT];

/** The pixels lie in a box of this centre and size, in units. */
export function assertAt(pixels, x, y, width, height) {
  const found = box(pixels);
  assertNear(found.x, onScreen(x, y)[0], 2);
  assertNear(found.y, onScreen(x, y)[1], 2);
  assertNear(found.width, width * UNIT, 3);
  if (height) assertNear(found.height, height * UNIT, 3);
}

export async function drag(page, dx, dy, button = "left") {
  await page.mouse.move(60, MIDDLE_Y);
  await page.mouse.down({ button });
  await page.mouse.move(60 + dx, MIDDLE_Y + dy);
  await page.mouse.up({ button });
}

/** Types a number or picks an option in a folder of the controls, and leaves them open or closed as they were. */
export async function setControl(page, folder, label, value) {
  const toggle = page.getByRole("button", { name: "Controls" });
  const closed = (await toggle.getAttribute("aria-expanded")) === "false";
  if (closed) await toggle.click();
  const control = page.getByLabel(label).last();
  if (await control.isHidden()) await page.getByRole("button", { name: folder }).click();
  if (typeof value === "string") await control.selectOption({ label: value });
  else {
    await control.fill(String(value));
    await control.press("Enter");
  }
  if (closed) await toggle.click();
}

export const limitPoints = (page, label) => setControl(page, "Stream", "points at most", label);
export const chooseFormat = (page, label) => setControl(page, "Stream", "format", label);
