import { hasCode } from "../api/rest";
import type { Session } from "../api/types";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

export function whole(value: number): string {
  return WHOLE.format(value);
}

/** A reading, at a steady number of digits so that it doesn't jitter. */
export function reading(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e9 || (size < 1e-3 && size > 0)) return value.toExponential(2);
  return size >= 999.5 ? whole(value) : value.toPrecision(3);
}

export function bitsPerSecond(bytesPerSecond: number): string {
  const megabits = bytesPerSecond / 125_000;
  return megabits < 1 ? `${whole(1000 * megabits)} kbit/s` : `${reading(megabits)} Mbit/s`;
}

export function fileSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${bytes} B` : `${reading(bytes / 1000 ** power)} ${"kMGT"[power - 1]}B`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${whole(seconds)} s`;
  return seconds < 5400 ? `${whole(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** A setting: whole numbers in full, and others to the digits that a float32 is sure to hold. */
export function setting(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
}

/** How large a session is: its particles, or else its pixels. */
export function measurements({ count, alive, size }: Pick<Session, "count" | "alive" | "size">): string {
  if (count === 0) return size ? size.join(" × ") : "";
  return `${alive < count ? `${whole(alive)} of ` : ""}${whole(count)} ${count === 1 ? "particle" : "particles"}`;
}

export function deviceName({ device }: Session): string {
  return device.kind === "cpu" ? `Software: ${device.name.replace(/ \(.*/, "")}` : device.name;
}

export function explain(error: unknown): string {
  if (hasCode(error, "read_only")) return "This token is view-only: it can watch, but not change anything.";
  return error instanceof Error ? error.message : String(error);
}
