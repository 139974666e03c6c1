import { AgentikasError } from "#core/errors.ts";
import { readSkill, skillsInForce, TEAM_FILE } from "#core/storage/skills.ts";
import type { Team } from "#core/team/schema.ts";
import { describeProblems, validateTeam } from "#core/team/validate.ts";
import type { Env } from "./env.ts";

/** Throws `team-invalid`, with a code and a remedy for each problem. */
export function requireValidTeam(text: string, skills: string[]): Team {
  const { team, problems } = validateTeam(text, skills);
  if (!team) throw new AgentikasError("team-invalid", `${TEAM_FILE} was refused:\n${describeProblems(problems)}`);
  return team;
}

/** By the hash of its file. */
const teams = new Map<string, Team>();

/** The team and the skill versions that a task of this tenant would start with now. */
export async function teamInForce(env: Env, tenant: string): Promise<{ team: Team; skills: Record<string, string> }> {
  const skills = await skillsInForce(env, tenant);
  const hash = skills[TEAM_FILE];
  if (!hash) throw new AgentikasError("not-ready", "The skills have not been uploaded yet.", { retry: true });
  const team = teams.get(hash) ?? requireValidTeam(await readSkill(env, tenant, hash), Object.keys(skills));
  if (teams.size > 100) teams.clear();
  teams.set(hash, team);
  return { team, skills };
}
