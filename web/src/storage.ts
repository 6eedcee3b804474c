// A cookie would reach every port of this host. The path in the key keeps apart daemons behind one proxy.
const fullKey = (key: string) => `shoal.${key}:${new URL(".", location.href).pathname}`;

type Scope = "localStorage" | "sessionStorage";

export function stored(key: string, scope: Scope = "localStorage"): string | null {
  try {
    return window[scope].getItem(fullKey(key));
  } catch {
    return null;
  }
}

/** Null removes the value. Storage may be blocked or full, and then nothing is kept. */
export function store(key: string, value: string | null, scope: Scope = "localStorage"): void {
  try {
    if (value === null) window[scope].removeItem(fullKey(key));
    else window[scope].setItem(fullKey(key), value);
  } catch {
    // Callers keep their own copy, which lasts as long as the page.
  }
}
