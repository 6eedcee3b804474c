// Commands for a POSIX shell that repeat a session's settings.
import { modelPath, sessionPath } from "../../api/rest";
import { currentToken } from "../../api/token";
import type { Session } from "../../api/types";

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

// Through a pipe, the token shows neither in the command nor in the machine's list of processes.
const TOKEN = `\${SHOAL_TOKEN:-$(cat "\${XDG_STATE_HOME:-$HOME/.local/state}/shoal/token")}`;

function curl(method: string, path: string, body: string): string {
  const start = currentToken() === null ? "curl" : `echo "Authorization: Bearer ${TOKEN}" |\n  curl -H @-`;
  const url = quote(new URL(path, location.href).href);
  return `${start} -sS --fail-with-body -X ${method} ${url} \\\n  --data-raw ${quote(body)}`;
}

const TUNING = ["dt", "rate", "camera", "params"];
const MAKING = ["count", "size", "seed", "files", "measure_every", "paused"];

/** Leaves out what the session doesn't have, such as the count of a model without particles. */
function settings(session: Session, keys: string[]): object {
  const isSet = (value: unknown) => value !== null && JSON.stringify(value) !== "{}";
  const entries = Object.entries({ ...session, count: session.count || null });
  return Object.fromEntries(entries.filter(([key, value]) => keys.includes(key) && isSet(value)));
}

export function tuningCommand(session: Session): string {
  return curl("PATCH", sessionPath(session.name), JSON.stringify(settings(session, TUNING)));
}

/** `ownCode` is the session's code if no stored model has it. It is then uploaded first. */
export function startingCommand(session: Session, name: string, ownCode: string | null): string {
  const model = ownCode === null ? session.model : `${session.model.slice(0, 55)}-${session.source_hash.slice(0, 8)}`;
  const start = curl(
    "POST",
    "v1/sessions",
    JSON.stringify({ name, model, ...settings(session, [...MAKING, ...TUNING]) }),
  );
  return ownCode === null ? start : `${curl("PUT", modelPath(model), ownCode)} -o /dev/null &&\n${start}`;
}
