import { Color } from "three";

/** Eight evenly spaced sRGB stops each. None starts at black, which would hide points on the dark background. */
const VIRIDIS = [0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725];
const RAMPS = new Map([
  ["viridis", VIRIDIS],
  ["ember", [0x3a1a86, 0x6a1a80, 0xa01e5e, 0xd42e34, 0xf5541a, 0xff8014, 0xffab2e, 0xffd470]],
  ["ice", [0x1c2a78, 0x1f47a8, 0x2169cc, 0x2b8fe0, 0x45b4ea, 0x74d2f0, 0xaeeaf7, 0xf0fcff]],
  // Once around the compass, from +x towards +z.
  ["direction", [0xff5a4a, 0xff9a2e, 0xd8d83c, 0x2ed6a0, 0x10bce6, 0x2f80ff, 0x8a58ff, 0xf04aa8]],
]);

/** A colour map's stops in linear light. */
export function rampColors(colormap = "viridis"): Color[] {
  return (RAMPS.get(colormap) ?? VIRIDIS).map((hex) => new Color(hex));
}
