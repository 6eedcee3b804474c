// Files on their way into and out of a page.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Drops a file on the window, as from a file manager. It is kept in the daemon's folder, which goes in the end. */
export async function drop({ daemon }, page, name, content, [x, y] = [100, 150]) {
  const path = join(mkdtempSync(join(daemon.folder, "dropped-")), name);
  writeFileSync(path, content);
  const protocol = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await protocol.send("Input.dispatchDragEvent", { type, x, y, data });
  await protocol.detach();
}

/** Chooses a file in the picker that this button opens. */
export async function pick(page, label, name, content) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, label)]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
}

/** The `name` and `bytes` of the file that this button saves. */
export async function saved(page, label) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, label)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
