import { parseRoute } from "../route";
import { brand, el } from "./dom";

/** Takes a token, or a whole login link. */
function tokenIn(text: string): string {
  const hash = text.indexOf("#token=");
  return (hash >= 0 && parseRoute(text.slice(hash)).token) || text;
}

export function loginPage(refused: boolean, onToken: (token: string) => void): HTMLElement {
  const input = el("input", { type: "password", required: "", autocomplete: "off" });
  const form = el(
    "form",
    { class: "card" },
    el("h2", {}, "Paste your token"),
    el("p", {}, "Open the link that ", el("code", {}, "shoal serve"), " printed, or paste the token from this file:"),
    el("pre", {}, "~/.local/state/shoal/token"),
    el("label", {}, "Token", input),
    refused ? el("p", { class: "problem", role: "alert" }, "The daemon didn't accept that token.") : "",
    el("button", { class: "primary" }, "Log in"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onToken(tokenIn(input.value.trim()));
  });
  return el("main", { class: "login" }, brand(), form);
}
