// The URL's hash is `#session=NAME` for a session and empty for the list. A login link adds `token=TOKEN`.

export interface Route {
  session: string | null;
  token: string | null;
}

export function parseRoute(hash: string): Route {
  // A plus in a token is a plus, not a form's space.
  const keys = new URLSearchParams(hash.replace(/^#/, "").replaceAll("+", "%2B"));
  return { session: keys.get("session") || null, token: keys.get("token") || null };
}

export function hashFor(session: string | null): string {
  return session === null ? "#" : `#session=${encodeURIComponent(session)}`;
}

/** Rewrites the address without a new entry in the history. */
export function replaceRoute(session: string | null): void {
  history.replaceState(null, "", location.pathname + location.search + (session === null ? "" : hashFor(session)));
}
