// Takes the manual's pictures of the gallery and of the workbench.
import { withStudio } from "./studio.mjs";

const VIEWPORT = { width: 1440, height: 810 };
const FLOCK = { model: "boids", count: 4096, camera: { eye: [6, 5, 17], target: [0, 0, 0], fov: 45 } };

await withStudio(async ({ daemon, browser, save }) => {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1137 } });
  page.setDefaultTimeout(120_000);
  const shoot = async (name) => save(`../../docs/images/${name}.webp`, await page.screenshot(), { quality: 0.85 });

  await page.goto(`${daemon.url}/#token=${daemon.token}`);
  await page.locator(".picture .loaded").nth(11).waitFor();
  await page.locator(".picture img:not(.loaded)").first().waitFor({ state: "detached" });
  await shoot("gallery");

  await daemon.create("flock", FLOCK);
  await daemon.api("POST", "sessions/flock/step", { steps: 1100 });
  await page.setViewportSize(VIEWPORT);
  await page.goto(`${daemon.url}/#session=flock&format=u16`);
  await page.getByText("step 1,100").waitFor();
  await page.getByRole("button", { name: "Code" }).click();
  await page.locator(".cm-line", { hasText: "void interact" }).evaluate((line) => line.scrollIntoView());
  await page.mouse.move(0, 0);
  await page.locator(".hint").waitFor({ state: "hidden" });
  await shoot("workbench");
});
