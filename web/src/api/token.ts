import { store, stored } from "../storage";

let token = stored("token");

export function currentToken(): string | null {
  return token;
}

export function keepToken(value: string | null): void {
  // fetch throws on a header that is not plain text, which would look like a daemon that is down.
  token = value !== null && /^[ -~]+$/.test(value) ? value : null;
  store("token", token);
}
