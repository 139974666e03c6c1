import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { INSTALLATION, saveSkills, skillsInForce, TEAM_FILE } from "#core/storage/skills.ts";
import { migrate } from "../../../migrations/migrate.ts";
import { route } from "../route.ts";
import { runScheduled } from "../scheduled.ts";
import { requireValidTeam } from "../team.ts";

export const INSTALL_ROUTES = [
  route({
    method: "POST",
    path: "/admin/scheduled",
    access: "admin",
    summary: "Do now what the cron trigger does",
    async handle({ env }) {
      await runScheduled(env);
      return {};
    },
  }),
  route({
    method: "GET",
    path: "/health",
    access: "public",
    summary: "200 once tasks can run",
    response: z.object({ ok: z.literal(true) }),
    async handle({ env }) {
      // Before the first install there is no table to ask.
      const [skills, runner] = await Promise.all([
        skillsInForce(env, INSTALLATION).catch(() => undefined),
        env.SANDBOX.healthy(),
      ]);
      if (skills?.[TEAM_FILE] && runner) return { ok: true };
      throw new AgentikasError(
        "not-ready",
        runner ? "The skills have not been uploaded yet." : "The runner is not answering.",
        { retry: true },
      );
    },
  }),
  route({
    method: "POST",
    path: "/admin/install",
    access: "admin",
    summary: "Apply migrations, and put the installation's skills and team in force",
    body: z.object({ skills: z.record(z.string(), z.string()) }),
    async handle({ env, body: { skills } }) {
      requireValidTeam(skills[TEAM_FILE] ?? "", Object.keys(skills));
      await migrate(env);
      await saveSkills(env, INSTALLATION, skills, "Installed");
      return { skills: await skillsInForce(env, INSTALLATION) };
    },
  }),
];
