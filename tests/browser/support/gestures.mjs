// Drags by mouse and by fingers. A place is [x, y] in the window.

export async function dragMouse(page, from, to, button = "left") {
  await page.mouse.move(...from);
  await page.mouse.down({ button });
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up({ button });
}

/** Each finger is [from, to]. They come down one after the other, and move together. */
export async function dragFingers(page, ...fingers) {
  const input = await page.context().newCDPSession(page);
  const send = (type, touchPoints) => input.send("Input.dispatchTouchEvent", { type, touchPoints });
  const at = (share) =>
    fingers.map(([[x, y], [toX, toY]], id) => ({ id, x: x + share * (toX - x), y: y + share * (toY - y) }));
  for (let down = 1; down <= fingers.length; down++) await send("touchStart", at(0).slice(0, down));
  for (const share of [0.5, 1]) await send("touchMove", at(share));
  await send("touchEnd", []);
  await input.detach();
}

export async function middleOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}
