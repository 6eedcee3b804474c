// A cookie would reach every port of this host. The path in the key keeps apart daemons behind one proxy.
const KEY = `shoal.token:${new URL(".", location.href).pathname}`;

let token: string | null = null;
try {
  token = localStorage.getItem(KEY);
} catch {
  // With storage blocked, a login lasts as long as the page.
}

export function currentToken(): string | null {
  return token;
}

export function keepToken(value: string | null): void {
  // fetch throws on a header that is not plain text, which would look like a daemon that is down.
  token = value !== null && /^[ -~]+$/.test(value) ? value : null;
  try {
    if (token === null) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, token);
  } catch {
    // As above.
  }
}
