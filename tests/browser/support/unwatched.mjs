import assert from "node:assert/strict";

/**
 * Opens a page that Playwright leaves alone. In its own pages it has the browser keep every response, which looks like a
 * leak. Gives a function that sends the page a DevTools command.
 */
export async function openUnwatched(browser, url, { width, height }) {
  const session = await browser.newBrowserCDPSession();
  const { browserContextId } = await session.send("Target.createBrowserContext", { disposeOnDetach: true });
  const { targetId } = await session.send("Target.createTarget", { url: "about:blank", browserContextId });
  const { sessionId } = await session.send("Target.attachToTarget", { targetId });
  const awaited = new Map();
  session.on("Target.receivedMessageFromTarget", ({ message }) => {
    const answer = JSON.parse(message);
    awaited.get(answer.id)?.(answer);
  });

  async function send(method, params = {}) {
    const id = awaited.size + 1;
    const answer = new Promise((resolve) => awaited.set(id, resolve));
    await session.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id, method, params }) });
    const { result, error } = await answer;
    assert.ifError(error);
    return result;
  }

  await send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
  await send("Page.navigate", { url });
  return send;
}
