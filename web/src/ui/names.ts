import { rest } from "../api/rest";

/** A valid name for a session or a model, as near as can be to the one wanted, that none of the others has. */
export function freeName(wanted: string, others: { name: string }[]): string {
  // Names have at most 64 characters.
  const stem = wanted.replace(/[^\w.-]+/g, "-").replace(/^[_.-]+/, "") || "unnamed";
  let name = stem.slice(0, 64);
  for (let n = 2; others.some((other) => other.name === name); n++) name = `${stem.slice(0, 60)}-${n}`;
  return name;
}

export const freeSessionName = async (wanted: string) => freeName(wanted, await rest.sessions());
