import { createPatch } from "diff";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import { measure, samplesOf } from "#core/library/measures.ts";
import { Skill, SkillDiff, SkillList, type SkillVersion } from "#core/library/schemas.ts";
import { type Era, type History, predecessorOf, skillHistories } from "#core/library/skill-history.ts";
import { readSkill, saveSkills, skillsInForce, TEAM_FILE } from "#core/storage/skills.ts";
import type { Env } from "../env.ts";
import { parse, route } from "../route.ts";
import { requireValidTeam } from "../team.ts";

const MAX_CHARS = 64_000;
const MAX_CHANGED_LINES = 3000;

const SkillName = z
  .string()
  .max(100)
  .regex(/^(?:team\.yaml|(?:[\w-]+\/)*[\w-][\w.-]*\.md)$/, `A skill's name is ${TEAM_FILE}, or like lenses/ux.md.`);

/** The same text is the same version, whichever editor saved it. */
const SkillText = z
  .string()
  .max(MAX_CHARS, `A skill can have ${MAX_CHARS} characters.`)
  .regex(/\S/, "A skill cannot be empty.")
  .overwrite((text) =>
    text
      .replace(/^\ufeff/, "")
      .replaceAll("\r\n", "\n")
      .toWellFormed(),
  );

function versionsOf(name: string, history: History, samples: Awaited<ReturnType<typeof samplesOf>>): SkillVersion[] {
  const { eras, installed } = history;
  return [...eras, ...(installed ? [installed] : [])]
    .filter(({ hash }, index, all) => all.findIndex((other) => other.hash === hash) === index)
    .map((era, index) => {
      const before = predecessorOf(history, era.hash);
      const measures = measure(samples(name, era.hash), before ? samples(name, before) : undefined);
      return { ...era, in_force: index === 0, measures };
    });
}

async function historyFor(env: Env, tenant: string, name: string): Promise<History> {
  const history = (await skillHistories(env, tenant, name)).get(name);
  if (history?.eras.length) return history;
  throw new AgentikasError("not-found", `There is no skill "${name}". GET /t/${tenant}/skills lists them.`);
}

/** By default, the one in force. */
function versionIn({ eras, installed }: History, hash: string | undefined): Era {
  const era = [...eras, installed].find((candidate) => !hash || candidate?.hash === hash);
  if (era) return era;
  throw new AgentikasError("not-found", `That skill has no version "${hash}". Use a hash from its versions.`);
}

async function showSkill(env: Env, tenant: string, name: string, version?: string): Promise<Skill> {
  const [history, samples] = await Promise.all([historyFor(env, tenant, name), samplesOf(env, tenant)]);
  const { hash } = versionIn(history, version);
  return { name, hash, text: await readSkill(env, tenant, hash), versions: versionsOf(name, history, samples) };
}

async function putInForce(env: Env, tenant: string, name: string, text: string, note: string): Promise<Skill> {
  const [skills, histories] = await Promise.all([skillsInForce(env, tenant), skillHistories(env, tenant, name)]);
  if (name === TEAM_FILE) requireValidTeam(text, Object.keys(skills));
  // A tenant that is back at the installation's text follows the installation's updates again.
  const own = histories.get(name)?.installed?.hash === shortHash(text) ? null : text;
  await saveSkills(env, tenant, { [name]: own }, note);
  return showSkill(env, tenant, name);
}

export const SKILL_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/skills",
    access: "read",
    summary: "The skills in force, and how each is doing",
    response: SkillList,
    async handle({ env, tenant }) {
      const [histories, samples] = await Promise.all([skillHistories(env, tenant.id), samplesOf(env, tenant.id)]);
      const skills = [...histories].flatMap(([name, history]) =>
        versionsOf(name, history, samples)
          .slice(0, 1)
          .map(({ hash, measures }) => ({ name, hash, customised: hash !== history.installed?.hash, measures })),
      );
      return { skills };
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/skills/:name{.+}",
    access: "read",
    summary: "A skill's text, and its versions with their measures",
    query: z.object({ version: z.string().optional() }),
    response: Skill,
    handle: ({ env, tenant, param, query }) => showSkill(env, tenant.id, param("name"), query.version),
  }),
  route({
    method: "PUT",
    path: "/t/:tenant/skills/:name{.+}",
    access: "write",
    summary: "Save a new version of a skill or of team.yaml, in force from the next task",
    body: z.strictObject({ text: SkillText, note: z.string().max(200).optional(), base: z.string().optional() }),
    response: Skill,
    async handle({ env, tenant, param, body: { text, note, base } }) {
      const name = parse(SkillName, param("name"));
      if (base && (await skillsInForce(env, tenant.id))[name] !== base)
        throw new AgentikasError(
          "conflict",
          `${name} has changed since version ${base}. Read it again, and redo the edit.`,
        );
      return putInForce(env, tenant.id, name, text, note || "Edited");
    },
  }),
  route({
    method: "GET",
    path: "/t/:tenant/skill-diff",
    access: "read",
    summary: "The diff between two versions of a skill; by default, what the one in force changed",
    query: z.object({ name: z.string(), from: z.string().optional(), to: z.string().optional() }),
    response: SkillDiff,
    async handle({ env, tenant, query }) {
      const history = await historyFor(env, tenant.id, query.name);
      const to = versionIn(history, query.to).hash;
      const from = versionIn(history, query.from ?? predecessorOf(history, to) ?? to).hash;
      const [before, after] = await Promise.all([readSkill(env, tenant.id, from), readSkill(env, tenant.id, to)]);
      const diff = createPatch(query.name, before, after, from, to, { maxEditLength: MAX_CHANGED_LINES });
      if (diff) return { from, to, diff };
      throw new AgentikasError(
        "too-large",
        `They differ in over ${MAX_CHANGED_LINES} lines. Read each version instead.`,
      );
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/skill-rollback",
    access: "write",
    summary: "Put an earlier version of a skill back in force; by default, the one before",
    body: z.strictObject({ name: z.string(), to: z.string().optional() }),
    response: Skill,
    async handle({ env, tenant, body: { name, to } }) {
      const history = await historyFor(env, tenant.id, name);
      const wanted = to ?? predecessorOf(history, versionIn(history, undefined).hash);
      if (!wanted) throw new AgentikasError("conflict", `${name} has no earlier version.`);
      const text = await readSkill(env, tenant.id, versionIn(history, wanted).hash);
      return putInForce(env, tenant.id, name, text, "Rolled back");
    },
  }),
];
