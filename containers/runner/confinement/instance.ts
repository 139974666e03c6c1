import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import pLimit from "p-limit";
import type { Command, CommandResult } from "../context.ts";
import { run } from "../workspace/files.ts";
import { CAPS, KEPT, type Launch } from "./bubblewrap.ts";
import { supervise } from "./supervise.ts";
import { toolchains } from "./toolchains.ts";
import { AS_CONFINED_USER } from "./user.ts";

const END_ALL = [...AS_CONFINED_USER, "bash", "-c", "kill -KILL -1 2>/dev/null; true"];
const oneAtATime = pLimit(1);

/**
 * For a container that is one task's own, has no internet, and does not let bubblewrap work. With no mounts to be
 * had, folders are moved into place for as long as a command runs, as a user who owns nothing else.
 */
export function runInInstance({ mounts, env, argv }: Launch, command: Command): Promise<CommandResult> {
  const variables = Object.entries({ ...toolchains().env, ...env }).map(([name, value]) => `${name}=${value}`);
  const script = `chmod 666 /proc/$$/fd/1; "$@" 3>&-; status=$?; ${END_ALL.map((word) => `'${word}'`).join(" ")}; exit $status`;
  const line = [
    ...KEPT,
    "sh",
    "-c",
    script,
    "sh",
    ...AS_CONFINED_USER,
    "env",
    "-i",
    ...variables,
    "setsid",
    ...CAPS,
    ...argv,
  ];
  return oneAtATime(async () => {
    using placed = new DisposableStack();
    rmSync("/tmp", { recursive: true, force: true });
    placed.defer(() => {
      mkdirSync("/tmp");
      chmodSync("/tmp", 0o1777);
    });
    for (const { source, at } of mounts) {
      const isFolder = statSync(source).isDirectory();
      (isFolder ? renameSync : symlinkSync)(source, at);
      placed.defer(() => (isFolder ? renameSync(at, source) : rmSync(at)));
    }
    try {
      return await supervise(line, command);
    } finally {
      await run(END_ALL[0] ?? "", END_ALL.slice(1));
    }
  });
}
