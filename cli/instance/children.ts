import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs";
import { createServer } from "node:net";
import { getPriority, setPriority } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { AgentikasError } from "#core/errors.ts";
import { packageFile } from "../paths.ts";
import type { Log } from "./log.ts";

/** Gives `port` if it is free, or any free one for 0. */
export async function claimPort(port: number): Promise<number> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "is in use" : `cannot be used (${error.code})`;
    throw new AgentikasError(
      "port-in-use",
      `Port ${port} ${cause}. Stop what is listening there, or set PORT to another.`,
    );
  });
  const claimed = (server.address() as { port: number }).port;
  await once(server.close(), "close");
  return claimed;
}

/** The person's environment without our secrets, and without the folders that `npm run` puts on PATH. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(ANTHROPIC_|LOCAL_LLM_|AGENTIKAS_|npm_(package|lifecycle)_)/.test(name),
  );
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !/node_modules[\\/]\.bin$|node-gyp-bin$/.test(folder));
  return { ...Object.fromEntries(kept), PATH: path.join(delimiter) };
}

/** Ctrl-C reaches a terminal's whole group, and both children must outlive it long enough to cancel the task. */
const OWN_SESSION = process.platform !== "win32";

export interface Child {
  process: ChildProcess;
  /** Settles when it serves, or has ended before that. */
  ready: Promise<void>;
}

function watch(name: string, child: ChildProcess, log: Log, ready: Promise<unknown>): Child {
  let lastWords = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.on("data", (chunk: Buffer) => {
      log(chunk);
      lastWords = (lastWords + chunk).slice(-3000);
    });
  }
  const ended = once(child, "close").then(() => {
    throw new AgentikasError("start-failed", `The ${name} ended while starting:\n${lastWords}`);
  });
  return { process: child, ready: Promise.race([ready, ended]).then(() => undefined) };
}

/** The runner ends by itself when its standard input closes, so it cannot outlive the launcher. */
export function spawnRunner(program: string, home: string, port: number, token: string, log: Log): Child {
  const env = { ...inheritedEnv(), RUNNER_HOME: join(home, "runner"), RUNNER_PORT: String(port), RUNNER_TOKEN: token };
  const loader = [
    "--disable-warning=ExperimentalWarning",
    "--import",
    new URL("../../bin/strip-types.js", import.meta.url).href,
  ];
  const child = spawn(process.execPath, [...loader, program], { env, cwd: home, detached: OWN_SESSION });
  // Checks can fill every core, and the API should answer all the same. Linux gives a session a nice value of its own.
  const nice = Math.min(getPriority() + 10, 19);
  if (child.pid) setPriority(child.pid, nice);
  writeFile(`/proc/${child.pid}/autogroup`, String(nice), () => undefined);
  return watch("runner", child, log, once(createInterface(child.stdout), "line"));
}

/** Keeps wrangler off the network, and turns off its explorer, which would serve all stored data without a key. */
export const QUIET_WRANGLER = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  X_LOCAL_EXPLORER: "false",
  X_LOCAL_OBSERVABILITY: "false",
};

/** A task that resumes at once may log an error just before a sound start completes. */
const GRACE_MS = 5000;

/** The arguments with which Node runs wrangler. */
export const WRANGLER = [
  "--require",
  join(import.meta.dirname, "leash.cjs"),
  packageFile("wrangler", "wrangler-dist/cli.js"),
];

export function spawnWrangler(home: string, port: number, configs: string[], log: Log): Child {
  const env = {
    ...inheritedEnv(),
    ...QUIET_WRANGLER,
    // Instances with their own homes must not find each other's Workers.
    WRANGLER_REGISTRY_PATH: join(home, "run", "registry"),
    WRANGLER_LOG_PATH: join(home, "run", "logs"),
    WRANGLER_WRITE_LOGS: "false",
    NO_COLOR: "1",
  };
  const options = [
    "--ip=127.0.0.1",
    `--port=${port}`,
    "--inspector-port=0",
    `--persist-to=${join(home, "state")}`,
    "--show-interactive-dev-session=false",
  ];
  const child = spawn(process.execPath, [...WRANGLER, "dev", ...configs.flatMap((path) => ["-c", path]), ...options], {
    env,
    cwd: join(home, "run"),
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    detached: OWN_SESSION,
  });
  // After an error in a config or at a Worker's start, wrangler waits for an edit that will never come.
  let giveUp: NodeJS.Timeout | undefined;
  const onError = (chunk: Buffer): void => {
    if (chunk.includes("[ERROR]")) giveUp ??= setTimeout(() => child.kill(), GRACE_MS);
  };
  child.stderr?.on("data", onError);
  const ready = new Promise<void>((resolve) =>
    child.on("message", (message) => String(message).includes("DEV_SERVER_READY") && resolve()),
  ).then(() => {
    child.stderr?.off("data", onError);
    clearTimeout(giveUp);
  });
  return watch("Workers runtime", child, log, ready);
}

export async function stopChild(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const timer = setTimeout(() => child.kill("SIGKILL"), 5000);
  child.kill("SIGTERM");
  await once(child, "exit");
  clearTimeout(timer);
}
