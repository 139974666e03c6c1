import { spawn } from "node:child_process";
import { buffer, text } from "node:stream/consumers";
import { AgentikasError } from "#core/errors.ts";
import { signalGroup, spawnGroup } from "../process-group.ts";

export interface GitOptions {
  input?: Buffer | string;
  env?: Record<string, string | undefined>;
  /** Passed in the environment, where other users of the machine cannot read it. */
  config?: [key: string, value: string][];
  signal?: AbortSignal;
}

export interface GitResult {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

const NOTHING_RUNS: [string, string][] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["core.attributesFile", "/dev/null"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];

/** Nothing of the person's own git settings applies unless `env` lets it in. */
export function gitEnvironment(gitDir: string, { env, config = [] }: GitOptions = {}): NodeJS.ProcessEnv {
  const settings = [...NOTHING_RUNS, ...config];
  return {
    PATH: process.env.PATH,
    LC_ALL: "C",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_NO_LAZY_FETCH: "1",
    ...env,
    GIT_DIR: gitDir,
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}

export async function tryGit(gitDir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { signal } = options;
  signal?.throwIfAborted();
  // A group of its own, so that stopping it also stops ssh or the HTTP helper, and none can prompt on a terminal.
  const place = { cwd: "/", env: gitEnvironment(gitDir, options) };
  const child = signal ? spawnGroup(["git", ...args], place) : spawn("git", args, place);
  const stop = (): void => signalGroup(child, "SIGTERM");
  signal?.addEventListener("abort", stop);
  child.stdin.on("error", () => {}).end(options.input);
  try {
    const [code, stdout, stderr] = await Promise.all([
      new Promise<number | null>((resolve, reject) => child.on("close", resolve).on("error", reject)),
      buffer(child.stdout),
      text(child.stderr),
    ]);
    signal?.throwIfAborted();
    return { code, stdout, stderr };
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

export async function runGit(gitDir: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const { code, stdout, stderr } = await tryGit(gitDir, args, options);
  if (code !== 0) throw new AgentikasError("git-failed", `git ${args[0]} failed: ${stderr.trim().slice(0, 2000)}`);
  return stdout;
}
