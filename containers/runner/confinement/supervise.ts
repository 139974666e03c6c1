import { readdirSync, readFileSync } from "node:fs";
import { LIMITS } from "#core/limits.ts";
import type { Command, CommandResult } from "../context.ts";
import { signalGroup, spawnGroup } from "../process-group.ts";
import { MEMORY_BYTES } from "./bubblewrap.ts";
import { BoundedOutput } from "./output.ts";
import { hostPath } from "./toolchains.ts";

const MEMORY_CHECK_MS = 250;

/** Runs a command line to its end, its deadline or its cap on memory. Rejects when `signal` stops it. */
export async function supervise(
  argv: string[],
  { deadlineMs, idleMs, signal }: Pick<Command, "deadlineMs" | "idleMs" | "signal">,
): Promise<CommandResult> {
  signal?.throwIfAborted();
  const started = performance.now();
  const output = new BoundedOutput(LIMITS.logBytes);
  const env = { PATH: `${hostPath().join(":")}:/usr/bin:/bin` };
  // The last descriptor stays open for as long as the sandbox has a process, so `close` means that none is left.
  const child = spawnGroup(argv, { cwd: "/", env, stdio: ["pipe", "pipe", "pipe", "pipe"] });
  let stopped: "time" | "memory" | "signal" | undefined;
  const stop = (why: typeof stopped): void => {
    stopped ??= why;
    signalGroup(child, "SIGKILL");
  };
  const cancel = (): void => stop("signal");
  const deadline = setTimeout(stop, Math.min(deadlineMs, 2 ** 31 - 1), "time");
  const idle = idleMs === undefined ? undefined : setTimeout(stop, idleMs, "time");
  // The kernel's limits count memory that is reserved and never used, of which an honest npm has gigabytes.
  const memory = setInterval(() => memoryOf(`${child.pid}`) > MEMORY_BYTES && stop("memory"), MEMORY_CHECK_MS);
  signal?.addEventListener("abort", cancel);
  for (const stream of child.stdio.slice(1)) {
    stream?.on("data", (chunk: Buffer) => {
      output.push(chunk);
      idle?.refresh();
    });
  }
  try {
    const code = await new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject));
    signal?.throwIfAborted();
    const note = stopped === "memory" ? `\n[Stopped: it used over ${MEMORY_BYTES / 2 ** 20} MiB of memory]\n` : "";
    return {
      exitCode: stopped ? null : code,
      timedOut: stopped === "time",
      output: output.toString() + note,
      durationMs: Math.round(performance.now() - started),
    };
  } finally {
    for (const timer of [deadline, idle, memory]) clearTimeout(timer);
    signal?.removeEventListener("abort", cancel);
  }
}

function memoryOf(pid: string): number {
  try {
    const kibibytes = Number(/^RssAnon:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "latin1"))?.[1] ?? 0);
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "latin1").match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + memoryOf(child), kibibytes * 1024);
  } catch {
    return 0;
  }
}
