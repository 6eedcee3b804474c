// Bundles the viewer into one flat folder, which the daemon embeds.
import { readdirSync, readFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = resolve(here, process.env.WEB_OUT || "../build/web");
const lib = resolve(here, "../kernels/lib");
const library = Object.fromEntries(readdirSync(lib).map((name) => [name, readFileSync(resolve(lib, name), "utf8")]));

await build({
  absWorkingDir: here,
  entryPoints: {
    app: "src/main.ts",
    receiver: "src/receiver/main.ts",
    editor: "src/lazy/editor.ts",
    chart: "src/lazy/chart.ts",
  },
  outdir,
  bundle: true,
  format: "esm",
  target: ["es2022", "safari15.4"],
  loader: { ".glsl": "text" },
  define: { LIBRARY: JSON.stringify(library) },
  minify: true,
  logLevel: "warning",
});
await cp(resolve(here, "static"), outdir, { recursive: true });
