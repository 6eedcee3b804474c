// Renders static/model-NAME.webp for the models named, or for all. scenes.json has each one's steps and session settings.
import { readFile } from "node:fs/promises";
import { withStudio } from "./studio.mjs";

const scenes = JSON.parse(await readFile(new URL("scenes.json", import.meta.url), "utf8"));
const named = process.argv.slice(2);

await withStudio(async ({ daemon, save }) => {
  for (const model of named.length > 0 ? named : Object.keys(scenes)) {
    const { steps, ...settings } = scenes[model];
    await daemon.create(model, { model, ...settings });
    await daemon.api("POST", `sessions/${model}/step`, { until: steps });
    const png = await daemon.bytes(`sessions/${model}/frame.png?width=800&height=500`);
    await daemon.api("DELETE", `sessions/${model}`);
    await save(`../static/model-${model}.webp`, png, { scale: 0.5, quality: 0.62 });
  }
});
