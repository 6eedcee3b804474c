import { createRequire } from "node:module";

/** Loads a package that is installed for the viewer. */
export const webModule = createRequire(new URL("../../../web/", import.meta.url));
