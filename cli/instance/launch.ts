import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { Api } from "../api.ts";
import { runnerProgram } from "../docker-runner.ts";
import type { Settings } from "../settings.ts";
import { readSkills } from "../skills.ts";
import { confirm } from "../terminal.ts";
import { buildWorkers, listWorkers } from "./build.ts";
import { type Child, claimPort, spawnRunner, spawnWrangler, stopChild } from "./children.ts";
import { prebuiltConfig, variablesOf, writeLocalConfig } from "./configs.ts";
import { buildConsole } from "./console.ts";
import { asJsonLines, openLog } from "./log.ts";
import { makeSampleRepository } from "./sample.ts";
import { notingDeletions, scrub } from "./scrub.ts";

export interface Instance {
  api: Api;
  /** Settles if the Workers runtime ends by itself. */
  crashed: Promise<void>;
  runnerPid(): number | undefined;
  stop(): Promise<void>;
}

const RESTART_MS = 500;
const CRON_MS = 600_000;
const recordPath = (home: string): string => join(home, "instance.json");

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The instance that is running on this home, if one is. */
export async function runningInstance({ home, adminToken }: Settings): Promise<Api | undefined> {
  if (!existsSync(recordPath(home))) return undefined;
  const { url, pid } = JSON.parse(readFileSync(recordPath(home), "utf8"));
  // It may still be starting. A record whose pid has gone to another process never answers.
  for (let tries = 0; tries < 100 && isAlive(pid); tries++) {
    if ((await fetch(`${url}/health`).catch(() => undefined))?.ok) return new Api(url, adminToken);
    await sleep(200);
  }
  return undefined;
}

/** Starts the runner and every Worker, and resolves once tasks can run. */
export async function launch(settings: Settings): Promise<Instance> {
  const { home, adminToken, secretKey, skillsDir } = settings;
  const port = await claimPort(settings.port);
  const other = await runningInstance(settings);
  if (other)
    throw new AgentikasError(
      "already-running",
      `Agentikas already runs on ${home}, at ${other.url}. Use that one, or set AGENTIKAS_HOME to another folder.`,
    );
  const program = await runnerProgram({ ask: confirm });
  const api = new Api(`http://127.0.0.1:${port}`, adminToken);
  writeFileSync(recordPath(home), JSON.stringify({ url: api.url, pid: process.pid }));
  const log = asJsonLines(openLog(join(home, "agentikas.log")));

  let stopping = false;
  const runnerPort = await claimPort(0);
  const runnerToken = randomBytes(32).toString("hex");
  // Its jobs are self-contained, so a runner that dies is simply started again.
  const startRunner = (): Child => {
    const child = spawnRunner(program, home, runnerPort, runnerToken, log);
    child.ready.catch(() => undefined);
    child.process.on("exit", () =>
      setTimeout(() => stopping || Object.assign(runner, startRunner()), RESTART_MS).unref(),
    );
    return child;
  };
  const runner = startRunner();
  let wrangler: Child | undefined;
  const watcher = watch(skillsDir, { recursive: true });
  const stop = async (): Promise<void> => {
    stopping = true;
    watcher.close();
    await Promise.all([runner, wrangler].map((child) => child && stopChild(child.process)));
    await scrub(home);
    rmSync(recordPath(home), { force: true });
  };

  try {
    const workers = listWorkers();
    const buildDir = join(home, "build", "workers");
    const sample = join(home, "sample.git");
    const [consoleDir] = await Promise.all([
      buildConsole(join(home, "build")),
      buildWorkers(buildDir, workers),
      makeSampleRepository(sample),
      scrub(home),
    ]);
    const variables = {
      secretKey,
      gateway: {
        ...settings.models,
        AGENTIKAS_ADMIN_TOKEN: adminToken,
        AGENTIKAS_PUBLIC_URL: settings.publicUrl ?? api.url,
        AGENTIKAS_SAMPLE_URL: sample,
      },
      sandbox: { RUNNER_URL: `http://127.0.0.1:${runnerPort}`, RUNNER_TOKEN: runnerToken },
    };
    const configs = workers.map((worker) =>
      writeLocalConfig(
        join(home, "run"),
        worker.name,
        prebuiltConfig(worker, buildDir, consoleDir),
        variablesOf(worker, variables),
      ),
    );
    wrangler = spawnWrangler(home, port, configs, notingDeletions(home, log));
    await Promise.all([runner.ready, wrangler.ready]);

    const install = (): Promise<unknown> => api.call("POST", "/admin/install", { skills: readSkills(skillsDir) });
    let uploads = install();
    await uploads;
    watcher.on("change", () => {
      uploads = uploads
        .then(install)
        .catch((error: unknown) => console.error(`The skills in force are unchanged. ${failureOf(error).message}`));
    });
    // `wrangler dev` runs no cron trigger.
    setInterval(() => api.call("POST", "/admin/scheduled").catch(() => undefined), CRON_MS).unref();
    const { process: runtime } = wrangler;
    const crashed = new Promise<void>((resolve) => runtime.on("exit", () => stopping || resolve()));
    return { api, crashed, stop, runnerPid: () => runner.process.pid };
  } catch (error) {
    await stop();
    throw error;
  }
}
