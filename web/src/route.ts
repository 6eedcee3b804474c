// The URL's hash is `#session=NAME` for a session and empty for the list. A login link adds `token=TOKEN`.
// `format=` and `points=` hold what the user has chosen to stream.
import { FORMATS } from "./api/frame";
import type { Wish } from "./tuning/tuner";

export interface Route {
  session: string | null;
  token: string | null;
  wish: Wish;
}

export function parseRoute(hash: string): Route {
  // A plus in a token is a plus, not a form's space.
  const keys = new URLSearchParams(hash.replace(/^#/, "").replaceAll("+", "%2B"));
  const points = Number(keys.get("points"));
  const wish = {
    format: FORMATS.find((format) => format === keys.get("format")) ?? null,
    maxPoints: Number.isInteger(points) && points > 0 && points <= 2 ** 24 ? points : null,
  };
  return { session: keys.get("session") || null, token: keys.get("token") || null, wish };
}

export function hashFor(session: string | null, wish?: Wish): string {
  const keys = Object.entries({ session, format: wish?.format, points: wish?.maxPoints });
  return `#${keys.flatMap(([key, value]) => (value ? [`${key}=${encodeURIComponent(value)}`] : [])).join("&")}`;
}

/** Rewrites the address without a new entry in the history. */
export function replaceRoute(session: string | null, wish: Wish): void {
  const hash = session === null ? "" : hashFor(session, wish);
  history.replaceState(null, "", location.pathname + location.search + hash);
}
