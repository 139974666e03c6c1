// A second `npm start`, beside plain `wrangler dev` on the source configs, which has no runner and no skills.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listWorkers } from "../cli/instance/build.ts";
import { claimPort, QUIET_WRANGLER, WRANGLER } from "../cli/instance/children.ts";
import { ROOT } from "../cli/paths.ts";
import type { Figure } from "./figure.ts";
import { usageOf } from "./processes.ts";
import { support } from "./support.ts";

const IDLE_MS = 10_000;

async function measure(
  [program = "", ...args]: string[],
  env: Record<string, string>,
  isUp: (status: number) => boolean,
): Promise<{ ms: number; cpuMs: number; megabytes: number }> {
  const started = performance.now();
  const child = spawn(program, args, { cwd: ROOT, env: support.cleanEnv(env), stdio: "ignore", detached: true });
  const pid = child.pid as number;
  const exited = once(child, "exit");
  const answers = (): Promise<boolean> =>
    fetch(`http://127.0.0.1:${env.PORT}/health`).then(
      ({ status }) => isUp(status),
      () => false,
    );
  while (!(await answers())) {
    if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode} before it served.`);
    await sleep(50);
  }
  const ms = performance.now() - started;
  const { cpuMs } = usageOf(pid);
  await sleep(IDLE_MS);
  const { megabytes } = usageOf(pid);
  process.kill(-pid, "SIGTERM");
  await exited;
  return { ms, cpuMs, megabytes };
}

export default async function (): Promise<Figure[]> {
  const first = await support.startInstance();
  await first.stop();
  const ours = await measure(
    ["npm", "start"],
    { AGENTIKAS_HOME: first.home, PORT: String(await claimPort(0)) },
    (status) => status === 200,
  );

  const PORT = String(await claimPort(0));
  const state = support.scratch();
  const configs = listWorkers().flatMap(({ configDir }) => ["-c", join(configDir, "wrangler.toml")]);
  const plain = await measure(
    [
      process.execPath,
      ...WRANGLER,
      "dev",
      ...configs,
      "--ip=127.0.0.1",
      `--port=${PORT}`,
      "--inspector-port=0",
      `--persist-to=${state}`,
    ],
    { ...QUIET_WRANGLER, PORT, WRANGLER_REGISTRY_PATH: join(state, "registry") },
    () => true,
  );
  const beside = (value: number): Figure["baseline"] => ({ name: "plain wrangler dev", value });
  return [
    { name: "npm start to healthy", value: ours.ms, unit: "ms", baseline: beside(plain.ms), target: "under 4,000 ms" },
    { name: "CPU time until then", value: ours.cpuMs, unit: "ms", baseline: beside(plain.cpuMs) },
    {
      name: "idle memory",
      value: ours.megabytes,
      unit: "MB",
      baseline: beside(plain.megabytes),
      target: "under 1,200 MB",
    },
  ];
}
