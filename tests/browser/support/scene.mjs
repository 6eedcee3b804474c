// Scenes whose pictures can be worked out by hand.
import { box, litPixels } from "./picture.mjs";
import { assertNear, eventually, SMALL } from "./suite.mjs";

export const [MIDDLE_X, MIDDLE_Y] = [SMALL.width / 2, SMALL.height / 2];

/** From either camera, a unit in the plane z = 0 is a twentieth of the height. From afar, all planes are alike. */
export const UNIT = SMALL.height / 20;
export const FRONT = { eye: [0, 0, 10], target: [0, 0, 0], fov: 90 };
export const AFAR = { eye: [0, 0, 400], target: [0, 0, 0], fov: (360 / Math.PI) * Math.atan(10 / 400) };

export const TINTED = { position: "vec3", tint: "vec3" };
export const BY_TINT = { color: "tint", colormap: "rgb" };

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

/** Chooses how many points to fetch, and closes the controls again. */
export async function limitPoints(page, label) {
  await page.getByRole("button", { name: "Controls" }).click();
  await page.getByRole("button", { name: "View" }).click();
  await page.getByLabel("points at most").selectOption({ label });
  await page.getByRole("button", { name: "Controls" }).click();
}
