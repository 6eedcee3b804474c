// The other files here are bundles of their own, which the first load leaves out. They share no state with the page.

interface Bundles {
  editor: typeof import("./editor");
  chart: typeof import("./chart");
}

let failures = 0;

export async function load<Name extends keyof Bundles>(name: Name): Promise<Bundles[Name]> {
  // A browser never asks again for a module's address that has once failed.
  const address = new URL(`${name}.js${failures ? `?attempt=${failures}` : ""}`, location.href).href;
  try {
    return await import(address);
  } catch {
    failures++;
    throw new Error(`The ${name} can't be fetched from the daemon.`);
  }
}
