import { type ChildProcessWithoutNullStreams, type SpawnOptions, spawn, spawnSync } from "node:child_process";

const HAS_GROUP_AND_NO_TERMINAL = `test "$(cut -d ' ' -f 5 /proc/$$/stat)" = "$PPID" && ! (: </dev/tty)`;

/**
 * Linux shares processors between sessions first, so commands with a session each would crowd out the Workers. They
 * stay in the runner's, unless that has a terminal, which they must not reach, or `timeout` here makes no group.
 */
const SHARES_SESSION = spawnSync("timeout", ["0", "sh", "-c", HAS_GROUP_AND_NO_TERMINAL]).status === 0;

/** Starts a program, with pipes, in a process group of its own. That is all that `timeout 0` does. */
export function spawnGroup(argv: string[], options: SpawnOptions): ChildProcessWithoutNullStreams {
  const [program = "", ...args] = SHARES_SESSION ? ["timeout", "0", ...argv] : argv;
  return spawn(program, args, { ...options, detached: !SHARES_SESSION }) as ChildProcessWithoutNullStreams;
}

export function signalGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  // It may not have made its group yet.
  child.kill(signal);
  try {
    if (child.pid) process.kill(-child.pid, signal);
  } catch {
    // It has ended already.
  }
}
