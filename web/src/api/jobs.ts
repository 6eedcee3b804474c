import { request } from "./rest";
import type { Problem, Session } from "./types";

export interface Job {
  id: string;
  name: string | null;
  model: string;
  status: "queued" | "running" | "done" | "failed" | "cancelled";
  runs: { total: number; done: number; failed: number };
  progress: number;
  seconds_left: number | null;
  error: Problem | null;
}

export type Cell = string | number | boolean | null;
export type Result = { run: number; status: string } & Record<string, Cell>;

export interface JobFile {
  name: string;
  bytes: number;
}

export const isActive = ({ status }: Job) => status === "queued" || status === "running";

const jobPath = (id: string) => `v1/jobs/${encodeURIComponent(id)}`;

export const jobFilePath = (id: string, name: string) =>
  `${jobPath(id)}/files/${name.split("/").map(encodeURIComponent).join("/")}`;

export const runFolder = (run: number) => `run-${String(run).padStart(4, "0")}/`;

export const jobs = {
  list: async () => (await request<{ jobs: Job[] }>("GET", "v1/jobs")).jobs,
  submit: (file: Blob) => request<Job>("POST", "v1/jobs", file),
  results: async (id: string) => (await request<{ results: Result[] }>("GET", jobPath(id))).results,
  files: async (id: string) => (await request<{ files: JobFile[] }>("GET", `${jobPath(id)}/files`)).files,
  /** Cancels a job that is active, and removes one that has ended. */
  end: (id: string) => request<void>("DELETE", jobPath(id)),
  open: (id: string, run: number, name: string) => request<Session>("POST", `${jobPath(id)}/open`, { run, name }),
};
