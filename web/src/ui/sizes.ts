import type { Header, Size } from "../api/types";

export interface Sizes {
  count?: number;
  size?: Size;
}

// A software device gets a quarter of the model's own particles and pixels, but no fewer than these.
const FEWEST_PARTICLES = 4096;
const FEWEST_PIXELS = 2 ** 16;

const shrink = (amount: number, fewest: number) => Math.min(Math.max(1 / 4, fewest / amount), 1);

/** How large a session is when the user doesn't say. */
export function usualSizes({ count, size, strands, view }: Header, software: boolean): Sizes {
  if (!software) return { count, size };
  const unit = strands?.length ?? 1;
  // Other images may be tables, whose size the code relies on.
  const scale = size && view.draw === "image" ? Math.sqrt(shrink(size[0] * size[1], FEWEST_PIXELS)) : 1;
  return {
    count: count && unit * Math.ceil((count * shrink(count, FEWEST_PARTICLES)) / unit),
    size: size && [Math.ceil(size[0] * scale), Math.ceil(size[1] * scale)],
  };
}
