import { currentToken } from "./token";
import type { Model, Session, Settings, Size, Stats } from "./types";

/** A refusal by the daemon, or with the code `unreachable`, no answer from it. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

let unauthorized = () => {};

export function onUnauthorized(listener: () => void): void {
  unauthorized = listener;
}

// A dead tunnel often accepts a connection and then says nothing.
const READ_TIMEOUT_MS = 15_000;

const authorization = (token: string | null): HeadersInit =>
  token === null ? {} : { Authorization: `Bearer ${token}` };

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const token = currentToken();
  const response = await fetch(path, {
    method,
    headers: authorization(token),
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : null,
  }).catch(() => {
    throw new ApiError("unreachable", "The daemon doesn't answer.");
  });
  if (response.status === 204) return undefined as T;

  const answer = await response.json().catch(() => null);
  if (response.ok && answer !== null) return answer;
  if (response.status === 401 && token === currentToken()) unauthorized();
  if (typeof answer?.error?.code === "string") throw new ApiError(answer.error.code, answer.error.message);
  throw new ApiError("unreachable", `The daemon doesn't answer (HTTP ${response.status}).`);
}

// Relative, so that the viewer also works under a proxy's sub-path.
export const sessionPath = (name: string) => `v1/sessions/${encodeURIComponent(name)}`;

/** It has no time limit, as a large file may take long on a slow link. */
async function file(name: string, route: string, signal: AbortSignal): Promise<Blob> {
  const headers = authorization(currentToken());
  const response = await fetch(`${sessionPath(name)}/${route}`, { headers, cache: "no-store", signal });
  if (!response.ok) throw new Error(`The daemon refused ${route} (HTTP ${response.status}).`);
  return response.blob();
}

export const rest = {
  file,
  mayChange: async () => (await request<{ access: string }>("GET", "v1/access")).access === "full",
  models: async () => (await request<{ models: Model[] }>("GET", "v1/models")).models,
  sessions: async () => (await request<{ sessions: Session[] }>("GET", "v1/sessions")).sessions,
  create: (wish: { name: string; model: string; count?: number; size?: Size }) =>
    request<Session>("POST", "v1/sessions", wish),
  session: (name: string) => request<Session>("GET", sessionPath(name)),
  change: (name: string, change: Partial<Settings>) => request<Session>("PATCH", sessionPath(name), change),
  remove: (name: string) => request<void>("DELETE", sessionPath(name)),
  model: (name: string) => request<Model>("GET", `${sessionPath(name)}/model`),
  stats: (name: string) => request<Stats>("GET", `${sessionPath(name)}/stats`),
  step: (name: string, steps: number) => request<Session>("POST", `${sessionPath(name)}/step`, { steps }),
  reset: (name: string) => request<Session>("POST", `${sessionPath(name)}/reset`),
};
