// The bounds here are on bytes, which a busy machine doesn't change. bench.mjs has the times.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { HOME, startLink } from "./support/link.mjs";
import { chooseFormat, limitPoints, showModel, swirl } from "./support/scene.mjs";
import { lastFrame, spied, spy } from "./support/spy.mjs";
import { assertShows, eventually, suite } from "./support/suite.mjs";

const BYTES_A_MS = HOME.bitrate / 8000;
const LARGE = 2 ** 18;

async function watchOverLink(context, count, format) {
  const link = await startLink(context.daemon.port);
  context.t.after(link.close);
  const page = await showModel(context, swirl(count), { base: link.url, format, prepare: spy });
  return { link, page };
}

const setPaused = ({ daemon }, paused) => daemon.api("PATCH", "sessions/scene", { paused });

async function awaitFrames(page, more) {
  const count = () => page.evaluate("spied.frames.length");
  const before = await count();
  await eventually(async () => assert.ok((await count()) >= before + more));
}

/** Runs the session and pauses it. Half a second leaves 400 ms for the link's queue, after the round trip. */
async function assertKeepsUp(context, { link, page }, frames) {
  link.down.longestWait = 0;
  await setPaused(context, false);
  await awaitFrames(page, frames);
  assert.ok(link.down.longestWait < 400, `Bytes have queued for ${link.down.longestWait} ms`);
  await assertShows(page, /frames\/s · .*bit\/s · [\d,]+ ms behind/);

  const { step } = await setPaused(context, true);
  const received = (await spied(page)).frames.length;
  await assertShows(page, new RegExp(`^step ${step.toLocaleString("en-US")}$`));
  const late = (await spied(page)).frames.slice(received).filter((frame) => frame.step < step);
  const sizes = late.map(({ bytes }) => bytes);
  assert.ok(sizes.reduce((sum, bytes) => sum + bytes, 0) < 400 * BYTES_A_MS, `After the pause came ${sizes} bytes`);
}

suite("link", (test) => {
  test("a small session keeps up as positions, and the link is measured", async (context) => {
    const watched = await watchOverLink(context, 8192, "u16");
    await assertKeepsUp(context, watched, 25);
    const [megabits, roundTrip] = (await watched.page.getByLabel("link").inputValue()).match(/[\d.]+/g).map(Number);
    assert.ok(megabits > 5 && megabits < 14 && roundTrip >= 100 && roundTrip < 200, `${megabits}, ${roundTrip}`);
  });

  test("a session far beyond the link starts with little, keeps up, and doesn't flap", async (context) => {
    const watched = await watchOverLink(context, LARGE, null);
    await assertKeepsUp(context, watched, 15);
    const { frames, opened } = await spied(watched.page);
    assert.ok(frames[0].bytes < 150 * BYTES_A_MS);
    assert.ok(frames.every(({ count }) => count !== LARGE));
    assert.ok(opened.length <= 4, JSON.stringify(opened));
  });

  test("the user may ask for every point all the same, and gets one frame at a time", async (context) => {
    const { page } = await watchOverLink(context, LARGE, null);
    await chooseFormat(page, "packed positions");
    await eventually(async () => assert.equal((await lastFrame(page)).count, LARGE));
    assert.equal((await spied(page)).opened.at(-1).window, "1");

    await chooseFormat(page, "automatic");
    await limitPoints(page, "65,536");
    await assertShows(page, "Drawing 65,536 of 262,144");
    await page.reload();
    await assertShows(page, "Drawing 65,536 of 262,144");
  });

  for (const format of ["vp8", "jpeg"]) {
    test(`${format} pictures of noise shrink with the link, and are sharp again at rest`, async (context) => {
      const link = await startLink(context.daemon.port);
      context.t.after(link.close);
      const noise = '/*{ "size": [480, 360] }*/ vec4 pixel(vec2 at) { return vec4(random(), random(), random(), 1); }';
      const page = await showModel(context, noise, { base: link.url, format, prepare: spy });
      await assertKeepsUp(context, { link, page }, 20);

      link.shape.bitrate = HOME.bitrate / 5;
      await setPaused(context, false);
      await eventually(async () => assert.ok((await lastFrame(page)).width < 300));
      await sleep(1000);
      await assertKeepsUp(context, { link, page }, 20);
      const moving = (await spied(page)).frames.at(-8);
      await eventually(async () => assert.ok((await lastFrame(page)).width > 1.5 * moving.width));
    });
  }
});
