import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { webModule } from "./modules.mjs";

/** A name for 127.0.0.1 that the browser doesn't trust as it does localhost. */
export const PLAIN_HOST = "shoal.test";

/** Chromium's own rasteriser. It shares no code with the daemon's, but compiles every shader anew for each page. */
export const SWIFTSHADER = ["--use-angle=swiftshader"];
/** The driver that the daemon uses, which keeps compiled shaders on disk. */
export const THROUGH_EGL = ["--use-gl=angle", "--use-angle=gl-egl", "--ignore-gpu-blocklist", "--enable-gpu"];

// This list replaces Playwright's own. Each of the first row starts a process for every window.
const UNWANTED = [
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI", "SpareRendererForSitePerProcess"],
  ...["HttpsUpgrades", "MediaRouter", "OptimizationHints", "PaintHolding", "RenderDocument", "Translate"],
];

function findChromium() {
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM || paths.find(existsSync) || assert.fail("No chromium on PATH, and CHROMIUM isn't set");
}

/** Only WebGL goes through the driver: on a CPU, pages are painted sooner without one. */
export function launchChromium(driver = SWIFTSHADER) {
  return webModule("playwright-core").chromium.launch({
    executablePath: findChromium(),
    env: { EGL_PLATFORM: "surfaceless", ...process.env },
    args: [
      ...driver,
      ...["--enable-unsafe-swiftshader", "--disable-gpu-compositing", "--disable-gpu-rasterization"],
      `--disable-features=${UNWANTED}`,
      `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`,
    ],
  });
}
