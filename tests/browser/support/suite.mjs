import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, THROUGH_EGL } from "./chromium.mjs";
import { Daemon } from "./daemon.mjs";

export { launchChromium, PLAIN_HOST } from "./chromium.mjs";

// Only a failing test waits this long.
const PATIENCE_MS = 30_000;

export const SMALL = { width: 480, height: 360 };
export const PHONE = { viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true };
export const DESKTOP = { width: 1000, height: 700 };

/** Repeats a check until it stops throwing, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Fails unless the page comes to show this text. */
export function assertShows(page, text) {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

// Chromium itself logs every refused request and lost socket, and the tests cause those on purpose.
const NETWORK_NOISE = /^Failed to load resource|^WebSocket connection to|GPU stall due to ReadPixels/;

async function runTest(browser, daemon, body, t) {
  const faults = [];
  const contexts = [];

  async function open(hash, { base = daemon.url, prepare, ...options } = {}) {
    const context = await browser.newContext({ viewport: SMALL, ...options });
    contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (["error", "warning"].includes(message.type()) && !NETWORK_NOISE.test(message.text()))
        faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(`${base}/`) && !request.url().startsWith("blob:"))
        faults.push(`Request for ${request.url()}`);
    });
    await prepare?.(page);
    await page.goto(`${base}/${hash}`);
    return page;
  }

  /** Logs in to a session and waits for its first frame. With a `format` of null, the viewer chooses. */
  async function watch(name, { token = daemon.token, format = "u16", ...options } = {}) {
    const page = await open(`#token=${token}&session=${name}${format ? `&format=${format}` : ""}`, options);
    await assertShows(page, /^step \d/);
    return page;
  }

  try {
    await body({ daemon, open, watch, t });
  } finally {
    for (const context of contexts) await context.close();
    for (const name of await daemon.names()) await daemon.api("DELETE", `sessions/${name}`);
  }
  assert.deepEqual(faults, []);
}

/**
 * Tests that share a daemon and a browser. Each starts with no sessions and no stored token, and fails on any script
 * error, shader error, breach of the content security policy or request to somewhere else.
 */
export function suite(title, define, driver = THROUGH_EGL) {
  describe(title, () => {
    const daemon = new Daemon();
    let browser;
    before(async () => {
      await daemon.start();
      browser = await launchChromium(driver);
    });
    after(() => Promise.all([browser?.close(), daemon.remove()]));
    define((name, body) => it(name, (t) => runTest(browser, daemon, body, t)));
  });
}
