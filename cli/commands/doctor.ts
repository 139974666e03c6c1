import { spawnSync } from "node:child_process";
import { failureOf } from "#core/errors.ts";
import { chooseModel, modeOf } from "#core/models/choose.ts";
import { AGENTS } from "#core/steps/contract.ts";
import type { Team } from "#core/team/schema.ts";
import { describeProblems, validateTeam } from "#core/team/validate.ts";
import { type Tenant, TenantPolicy, TenantSettings } from "#core/tenants/settings.ts";
import { confinementReport } from "../../containers/runner/confinement/setup.ts";
import { loadSettings, type Settings } from "../settings.ts";
import { readSkills } from "../skills.ts";

/** `gap`: some work cannot be done. `fail`: none can. */
type Line = [status: "ok" | "gap" | "fail", topic: string, detail: string];

const TOOLCHAINS = {
  JavaScript: ["npm", "--version"],
  Python: ["python3", "--version"],
  Go: ["go", "version"],
  Rust: ["cargo", "--version"],
};

const versionOf = ([command = "", ...args]: string[]): string | undefined =>
  spawnSync(command, args, { encoding: "utf8" }).stdout?.trim() || undefined;

function* checkModels({ models }: Settings, team: Team): Generator<Line> {
  const tenant: Tenant = { id: "", settings: TenantSettings.parse({}), policy: TenantPolicy.parse({}), secrets: {} };
  try {
    const modes = Map.groupBy(
      AGENTS.filter((agent) => agent !== "notifier"),
      (agent) => modeOf(models, tenant, agent),
    );
    for (const [mode, agents] of modes) {
      const names = new Set(
        Object.keys(team.roster).map((seat) => chooseModel(models, tenant, team, mode, seat).model),
      );
      const who = modes.size > 1 ? ` for ${agents.join(", ")}` : "";
      yield mode === "mock"
        ? ["gap", "models", `mock${who}: only the bundled sample can run`]
        : ["ok", "models", `${mode}${who}: ${[...names].join(", ")} (not called)`];
    }
    const searchers = Object.keys(team.members).filter((name) => team.members[name]?.tools.includes("web_search"));
    if (searchers.length && modeOf(models, tenant, "investigator") !== "live") {
      yield [
        "gap",
        "web search",
        `${searchers.join(", ")} needs it, and only live mode has it. Set INVESTIGATOR_MODE=live, or accept research from the model's memory.`,
      ];
    }
  } catch (error) {
    yield ["fail", "models", failureOf(error).message];
  }
}

export async function doctor(): Promise<void> {
  const settings = loadSettings();
  const skills = readSkills(settings.skillsDir);
  const { team, problems } = validateTeam(skills["team.yaml"] ?? "", Object.keys(skills));
  const git = versionOf(["git", "--version"]);
  const confinement = await confinementReport();
  const lines: Line[] = [
    git ? ["ok", "git", git] : ["fail", "git", "Install git."],
    [confinement.ok ? "ok" : "fail", "confinement", confinement.detail],
    team ? ["ok", "team", `${Object.keys(team.members).length} members`] : ["fail", "team", describeProblems(problems)],
    ...(team ? checkModels(settings, team) : []),
    ...Object.entries(TOOLCHAINS).map(([language, command]): Line => {
      const version = versionOf(command);
      return version
        ? ["ok", language, version]
        : ["gap", language, `No ${command[0]} on PATH, so ${language} repositories cannot be proven.`];
    }),
  ];
  for (const [status, topic, detail] of lines) console.log(`${status.padEnd(5)} ${topic.padEnd(12)} ${detail}`);
  process.exitCode = lines.some(([status]) => status === "fail") ? 1 : 0;
}
