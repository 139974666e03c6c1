import { globSync, readFileSync } from "node:fs";

const read = (path: string): string => {
  try {
    return readFileSync(path, "utf8");
  } catch {
    // The process has ended.
    return "";
  }
};

const TICK_MS = 10;

/** What a process and all below it hold and have used, on Linux. Memory that they share is counted for each. */
export function usageOf(root: number): { megabytes: number; cpuMs: number } {
  const all = globSync("/proc/[0-9]*/stat").map((path) => {
    const fields = read(path)
      .replace(/^.*\) /s, "")
      .split(" ")
      .map(Number);
    const ticks = fields.slice(11, 15).reduce((sum, value) => sum + value, 0);
    return { pid: Number(path.split("/")[2]), parent: fields[1], ticks };
  });
  const below = (pid: number): typeof all =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  const tree = [...all.filter(({ pid }) => pid === root), ...below(root)];
  const kilobytes = tree.map(({ pid }) => Number(/VmRSS:\s+(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0));
  return {
    megabytes: kilobytes.reduce((sum, value) => sum + value, 0) / 1000,
    cpuMs: tree.reduce((sum, { ticks }) => sum + ticks, 0) * TICK_MS,
  };
}
