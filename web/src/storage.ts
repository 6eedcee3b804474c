// A cookie would reach every port of this host. The path in the key keeps apart daemons behind one proxy.
const fullKey = (key: string) => `shoal.${key}:${new URL(".", location.href).pathname}`;

export function stored(key: string): string | null {
  try {
    return localStorage.getItem(fullKey(key));
  } catch {
    return null;
  }
}

/** Null removes the value. Storage may be blocked or full, and then nothing is kept. */
export function store(key: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(fullKey(key));
    else localStorage.setItem(fullKey(key), value);
  } catch {
    // Callers keep their own copy, which lasts as long as the page.
  }
}
