import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { confinementReport, ensureConfinement } from "../containers/runner/confinement/setup.ts";
import { ROOT } from "./paths.ts";

const DOCKERFILE = "containers/runner/Dockerfile";

export const docker = async (...args: string[]): Promise<string> =>
  (await promisify(execFile)("docker", args, { timeout: 60_000 })).stdout.trim();

const succeeds = (work: Promise<unknown>): Promise<boolean> =>
  work.then(
    () => true,
    () => false,
  );

/** Named after what goes into it, so that it is built once per version. */
export function imageName(): string {
  const sources = globSync(["{core,containers}/**/*.{ts,mjs,js,py,scm}", "package.json", DOCKERFILE], { cwd: ROOT });
  return `agentikas-runner:${shortHash(sources.sort().map((path) => readFileSync(join(ROOT, path), "utf8")))}`;
}

/**
 * The program to start as the runner: the runner itself where bubblewrap works, else a front that runs it in Docker
 * and is started, called and stopped in the same way.
 */
export async function runnerProgram({ ask }: { ask: (question: string) => Promise<boolean> }): Promise<string> {
  const problem = await ensureConfinement({ ask }).then(
    () => confinementReport().then(({ ok, detail }) => (ok ? undefined : detail)),
    (error: Error) => error.message,
  );
  if (!problem) return join(ROOT, "containers/runner/main.ts");
  if (!(await succeeds(docker("info")))) throw new AgentikasError("no-confinement", problem);
  const image = imageName();
  if (!(await succeeds(docker("image", "inspect", image)))) {
    console.error("Building the runner's image in Docker. This takes a few minutes, once.");
    // Standard output may be carrying JSON.
    const build = spawn("docker", ["build", "--tag", image, "--file", join(ROOT, DOCKERFILE), ROOT], {
      stdio: ["ignore", 2, 2],
    });
    const [code] = await once(build, "close");
    if (code !== 0)
      throw new AgentikasError("start-failed", "Docker could not build the runner's image. Its output is above.");
  }
  return join(ROOT, "cli/docker/front.ts");
}
