import { currentToken } from "./token";
import type { Access, Model, Session, Settings, Size, Stats } from "./types";

export interface Diagnostic {
  line: number;
  message: string;
  /** In a Shadertoy export, the source that the line counts in. */
  pass?: string;
}

/** A refusal by the daemon, or with the code `unreachable`, no answer from it. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly diagnostics: Diagnostic[] = [],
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

function unreachable(): never {
  throw new ApiError("unreachable", "The daemon doesn't answer.");
}

/** Gives the answer if it is a success. A Blob is sent as it is, and any other body as JSON. */
async function send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  const token = currentToken();
  const response = await fetch(path, {
    method,
    headers: token === null ? {} : { Authorization: `Bearer ${token}` },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
    cache: "no-store",
    signal,
  }).catch(unreachable);
  if (response.ok) return response;

  const error = (await response.json().catch(() => null))?.error;
  if (response.status === 401 && token === currentToken()) unauthorized();
  if (typeof error?.code === "string") throw new ApiError(error.code, error.message, error.diagnostics);
  if (response.status === 413) throw new ApiError("too_large", "A proxy has refused the upload as too large.");
  throw new ApiError("unreachable", `The daemon doesn't answer (HTTP ${response.status}).`);
}

export async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await send(method, path, body, method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : undefined);
  return response.status === 204 ? (undefined as T) : response.json().catch(unreachable);
}

/** It has no time limit, as a large file may take long on a slow link. `step` is that of a session's state. */
export async function download(path: string, signal?: AbortSignal): Promise<{ blob: Blob; step: string | null }> {
  const response = await send("GET", path, undefined, signal);
  return { blob: await response.blob().catch(unreachable), step: response.headers.get("Shoal-Step") };
}

const text = async (path: string) => (await download(path, AbortSignal.timeout(READ_TIMEOUT_MS))).blob.text();

// Relative, so that the viewer also works under a proxy's sub-path.
export const sessionPath = (name: string) => `v1/sessions/${encodeURIComponent(name)}`;
export const modelPath = (name: string) => `v1/models/${encodeURIComponent(name)}`;

export interface ListedModel extends Model {
  builtin: boolean;
}

export interface Creation {
  name: string;
  model: string;
  count?: number;
  size?: Size;
  paused?: boolean;
}

export interface FullStats extends Stats {
  step: number;
  history: { step: number[]; measures: Record<string, (number | null)[]> };
  pass_ms: Record<string, number>;
}

interface Device {
  kind: "gpu" | "cpu";
  default: boolean;
}

export const rest = {
  file: async (name: string, route: string, signal: AbortSignal) =>
    (await download(`${sessionPath(name)}/${route}`, signal)).blob,
  access: () => request<Access>("GET", "v1/access"),
  mayChange: async (): Promise<boolean> => (await rest.access()).access === "full",
  /** Whether new sessions run on the CPU. */
  isSoftware: async () =>
    (await request<{ devices: Device[] }>("GET", "v1/devices")).devices.some(
      (device) => device.default && device.kind === "cpu",
    ),
  models: async () => (await request<{ models: ListedModel[] }>("GET", "v1/models")).models,
  modelSource: (name: string) => text(modelPath(name)),
  putModel: (name: string, source: Blob) => request<ListedModel>("PUT", modelPath(name), source),
  removeModel: (name: string) => request<void>("DELETE", modelPath(name)),
  sessions: async () => (await request<{ sessions: Session[] }>("GET", "v1/sessions")).sessions,
  create: (wish: Creation) => request<Session>("POST", "v1/sessions", wish),
  session: (name: string) => request<Session>("GET", sessionPath(name)),
  change: (name: string, change: Partial<Settings>) => request<Session>("PATCH", sessionPath(name), change),
  remove: (name: string) => request<void>("DELETE", sessionPath(name)),
  model: (name: string) => request<Model>("GET", `${sessionPath(name)}/model`),
  source: (name: string) => text(`${sessionPath(name)}/source`),
  putSource: (name: string, source: Blob) =>
    request<Session & { renewed: string[] }>("PUT", `${sessionPath(name)}/source`, source),
  putState: (name: string, format: string, state: Blob) =>
    request<Session & { from_init: string[] }>("PUT", `${sessionPath(name)}/state.${format}`, state),
  restore: (name: string, checkpoint: Blob) => request<Session>("PUT", `${sessionPath(name)}/checkpoint`, checkpoint),
  stats: (name: string) => request<FullStats>("GET", `${sessionPath(name)}/stats`),
  step: (name: string, steps: number) => request<Session>("POST", `${sessionPath(name)}/step`, { steps }),
  restart: (name: string) => request<Session>("POST", `${sessionPath(name)}/restart`),
  reset: (name: string) => request<Session>("POST", `${sessionPath(name)}/reset`),
  fork: (name: string, copy: string) => request<Session>("POST", `${sessionPath(name)}/fork`, { name: copy }),
};
