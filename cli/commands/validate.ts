import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { AgentikasError } from "#core/errors.ts";
import { order } from "#core/team/graph.ts";
import { isForward, type Team } from "#core/team/schema.ts";
import { describeProblems, validateTeam } from "#core/team/validate.ts";
import { loadSettings } from "../settings.ts";
import { readSkills } from "../skills.ts";

function describeGraphs(team: Team): string {
  const modelOf = (seat: string | undefined): string =>
    seat === "ladder" ? team.ladder.join(" > ") : seat ? `${seat}, ${team.tiers[team.roster[seat] ?? ""]}` : "no model";
  return Object.entries(team.graphs)
    .flatMap(([shape, edges]) => [
      `\n${shape}`,
      ...order(edges).sorted.flatMap((name) => [
        `  ${name} (${modelOf(team.members[name]?.seat)})${edges.some((edge) => edge.to === name && edge.parallel) ? ", in parallel" : ""}`,
        ...edges
          .filter((edge) => edge.from === name && !isForward(edge))
          .map(({ kind, carries, to, max }) => `    ${kind} ${carries.join(", ")} to ${to}, at most ${max}`),
      ]),
    ])
    .join("\n");
}

export function validate(given: string | undefined): void {
  const path = given ?? loadSettings().skillsDir;
  if (!existsSync(path)) throw new AgentikasError("not-found", `${path} does not exist.`);
  const isFolder = statSync(path).isDirectory();
  if (given && isFolder && !existsSync(join(path, "team.yaml")))
    throw new AgentikasError("not-found", `${path} has no team.yaml.`);
  const skills = readSkills(isFolder ? path : dirname(path));
  const text = isFolder ? (skills["team.yaml"] ?? "") : new TextDecoder().decode(readFileSync(path));
  const { team, problems } = validateTeam(text, Object.keys(skills));
  console.log(team ? `The team is valid.\n${describeGraphs(team)}` : describeProblems(problems));
  process.exitCode = team ? 0 : 1;
}
