// What Linux says that processes have used.
import { readdirSync, readFileSync } from "node:fs";

/** The ids of a browser's processes of one type, such as "renderer" or "GPU". */
export async function processesOf(browser, type) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.filter((entry) => entry.type === type).map((entry) => entry.id);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The CPU time of the threads whose names match. */
export function threadMs(pids, pattern) {
  const tasks = pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((task) => `/proc/${pid}/task/${task}`));
  const named = tasks.filter((task) => pattern.test(readFileSync(`${task}/comm`, "utf8")));
  return sum(named.map((task) => Number.parseInt(readFileSync(`${task}/schedstat`, "utf8"), 10))) / 1e6;
}

/** The resident memory that no file backs. */
export function megabytes(pids) {
  const lines = pids.flatMap((pid) => [
    ...readFileSync(`/proc/${pid}/status`, "utf8").matchAll(/Rss(?:Anon|Shmem):\s*(\d+)/g),
  ]);
  return sum(lines.map(([, kilobytes]) => Number(kilobytes))) / 1000;
}
