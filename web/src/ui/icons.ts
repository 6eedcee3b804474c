const SVG = "http://www.w3.org/2000/svg";

// Stroked paths on a 20 by 20 grid.
const PATHS = {
  back: "M12 4.5 6.5 10l5.5 5.5",
  camera: "M3 6.5h3L7.5 4h5L14 6.5h3V16H3zM10 8.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  close: "M5 5l10 10M15 5 5 15",
  code: "M6.5 6 2.5 10l4 4m7-8 4 4-4 4m-2.3-10L8.8 16",
  controls: "M3 6h7m4 0h3M12 4v4M3 14h3m4 0h7M8 12v4",
  copy: "M7.5 7.5h9v9h-9zM12.5 4.5v-1h-9v9h1",
  download: "M10 3v9.5M6 9l4 4 4-4M4 16.5h12",
  fit: "M3.5 7.5v-4h4m5 0h4v4m0 5v4h-4m-5 0h-4v-4",
  fullscreen: "M11.5 3.5h5v5m0-5-5 5m-3 8h-5v-5m0 5 5-5",
  link: "M8.5 11.5l3-3M9 6l1.5-1.5a3.5 3.5 0 0 1 5 5L14 11m-3 3-1.5 1.5a3.5 3.5 0 0 1-5-5L6 9",
  pause: "M7 4.5v11m6-11v11",
  play: "M6.5 4.2v11.6L16 10z",
  plots: "M3.5 3.5v13h13M6.5 12.5l3-4.5 2.5 2.5L16 5",
  remove: "M4 6h12M8 6V3.5h4V6M5.5 6l.7 10.5h7.6L14.5 6",
  reset: "M4.2 8A6.2 6.2 0 1 1 4.6 13M3.6 3.8V8h4.2",
  step: "M5 4.8v10.4l7.5-5.2zM15.5 4.5v11",
  tools: "M4.5 9.6v.8m5.5-.8v.8m5.5-.8v.8M4.1 10h.8m4.7 0h.8m4.7 0h.8",
  upload: "M10 13V3.5M6 7l4-4 4 4M4 16.5h12",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
