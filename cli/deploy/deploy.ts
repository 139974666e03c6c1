import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AgentikasError, failureOf } from "#core/errors.ts";
import { describeProblems, validateTeam } from "#core/team/validate.ts";
import { Api } from "../api.ts";
import { buildWorkers, listWorkers } from "../instance/build.ts";
import { buildConsole } from "../instance/console.ts";
import { loadSettings } from "../settings.ts";
import { readSkills } from "../skills.ts";
import { onInterrupt } from "../terminal.ts";
import { provision, WITHOUT_IMAGE } from "./provision.ts";
import { recordPath } from "./record.ts";
import { type Build, calleesFirst, upload, writeConfig } from "./workers.ts";
import { wranglerIn } from "./wrangler.ts";

const INSTALL_TRIES = 30;
const INSTALL_PAUSE_MS = 3000;

export async function buildAll(home: string): Promise<Build> {
  const workersDir = join(home, "build", "workers");
  const [consoleDir] = await Promise.all([buildConsole(join(home, "build")), buildWorkers(workersDir, listWorkers())]);
  if (!consoleDir)
    throw new AgentikasError("deploy-failed", "The console could not be built, so nothing was deployed.");
  return { workersDir, consoleDir };
}

async function dryRun(folder: string, build: Build): Promise<void> {
  const wrangler = wranglerIn(folder);
  const workers = calleesFirst(listWorkers()).flat();
  const flags = ["--dry-run", WITHOUT_IMAGE];
  await Promise.all(
    workers.map((worker) => upload(wrangler, writeConfig(folder, worker, build, new Map()), {}, flags)),
  );
  for (const { config } of workers) console.log(`${config.name}: ok, ${config.workers_dev ? "public" : "private"}`);
  console.log("They would be deployed in this order. Nothing was sent, and the runner's image was not built.");
}

/** A new address, version or token takes Cloudflare a while to serve everywhere, and nothing says when it has. */
async function install(api: Api, skills: Record<string, string>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await api.call("POST", "/admin/install", { skills });
      return;
    } catch (error) {
      const { code, message } = failureOf(error);
      if (tries === INSTALL_TRIES || code === "team-invalid" || code === "too-large") {
        const cause = code === "unreachable" ? "It does not answer." : message;
        throw new AgentikasError(
          "deploy-failed",
          `The Workers are deployed, but ${api.url} did not take the skills. ${cause} Check AGENTIKAS_ADMIN_TOKEN and AGENTIKAS_PUBLIC_URL, and deploy again.`,
        );
      }
      if (tries === 1) console.error(`Waiting for ${api.url}...`);
      await sleep(INSTALL_PAUSE_MS);
    }
  }
}

export async function deploy(options: { dryRun?: boolean; keepImage?: boolean }): Promise<void> {
  const settings = loadSettings();
  const skills = readSkills(settings.skillsDir);
  const { team, problems } = validateTeam(skills["team.yaml"] ?? "", Object.keys(skills));
  if (!team) throw new AgentikasError("team-invalid", `team.yaml was refused:\n${describeProblems(problems)}`);
  const build = await buildAll(settings.home);
  // Secrets pass through this folder.
  const folder = mkdtempSync(join(settings.home, "deploy-"));
  const clearUp = async (): Promise<void> => rmSync(folder, { recursive: true, force: true });
  onInterrupt(clearUp, 130);
  try {
    if (options.dryRun) return await dryRun(folder, build);
    const { url, adminToken } = await provision(settings, { folder, build, keepImage: options.keepImage });
    await install(new Api(url, adminToken), skills);
    console.log(`Agentikas is deployed at ${url}`);
    console.log(`Its admin token and secret key are in ${recordPath(settings.home)}. Keep a copy of that file.`);
    console.log(`Next: agentikas tenants create NAME --url ${url}`);
  } finally {
    await clearUp();
  }
}
