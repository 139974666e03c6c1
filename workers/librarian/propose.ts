import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { shortHash } from "#core/hash.ts";
import type { Example } from "#core/library/patterns.ts";
import { LESSONS } from "#core/library/records.ts";
import { type Lesson, LessonKind, LiteralPattern, type PassResult } from "#core/library/schemas.ts";
import { type Cited, diffOfEdit, isSameLesson, requireEvidence } from "#core/library/vet.ts";
import { hasPattern } from "#core/policy/patch.ts";
import { objectKey } from "#core/storage/artifacts.ts";
import { readSkill, skillsInForce } from "#core/storage/skills.ts";
import { clip, headline } from "#core/text.ts";
import type { Env } from "./env.ts";
import { linesAdded, workOf } from "./evidence.ts";

/** Lenient, because one lesson that breaks a rule is dropped alone and must not cost the others a second call. */
export const Draft = z.object({
  kind: LessonKind,
  title: z.string(),
  body: z.string(),
  evidence_artifacts: z.array(z.string()),
  pattern: z.string().nullish().describe("Antipattern: literal code, not a regular expression."),
  skill: z.string().nullish().describe("Skill change: the skill's name."),
  old_text: z.string().nullish().describe("Skill change: the text to replace. Leave it out to add at the end."),
  new_text: z.string().nullish(),
});
type Draft = z.infer<typeof Draft>;

const MAX_LESSONS = 10;
const MAX_EVIDENCE = 12;
const BODY_CHARS = 4000;
/** What a skill change is about when it does not say. */
const DEFAULT_SKILL = "development.md";

/** Those of `keys` that are the tenant's, and are both listed and stored. */
async function storedArtifacts(env: Env, tenant: string, keys: string[]): Promise<(Cited & Example)[]> {
  const { results } = await env.INDEX.prepare(
    "SELECT id, key, kind, task_id, repo FROM artifacts WHERE tenant = ? AND key IN (SELECT value FROM json_each(?))",
  )
    .bind(tenant, JSON.stringify(keys))
    .all<Cited & Example>();
  const objects = await Promise.all(results.map(({ key }) => env.ARTIFACTS.head(objectKey(tenant, key))));
  return results.filter((_, index) => objects[index]);
}

/** A pattern is kept only if it would have stopped one of the patches that the evidence is about. */
async function groundedPattern(env: Env, tenant: string, draft: Draft, cited: Example[]): Promise<string | null> {
  const pattern = LiteralPattern.safeParse(draft.pattern).data;
  if (!pattern) return null;
  const work = await workOf(
    env,
    tenant,
    cited.map(({ task_id }) => task_id),
  );
  for (const example of cited) {
    const lines = (await linesAdded(env, tenant, work, example)).flatMap(([, added]) => added);
    if (lines.some((line) => hasPattern(line, pattern))) return pattern;
  }
  return null;
}

async function skillChange(env: Env, tenant: string, draft: Draft): Promise<Pick<Lesson, "skill" | "diff">> {
  const skills = new Map(Object.entries(await skillsInForce(env, tenant)).filter(([name]) => name.endsWith(".md")));
  const mentioned = [...skills.keys()].find((name) => `${draft.title} ${draft.body}`.includes(name));
  const skill = draft.skill || mentioned || DEFAULT_SKILL;
  const hash = skills.get(skill);
  if (!hash) throw new AgentikasError("bad-edit", `There is no skill "${headline(skill)}".`);
  const new_text = draft.new_text ?? draft.body.trim();
  if (new_text.length > BODY_CHARS)
    throw new AgentikasError("bad-edit", `Its new_text is over ${BODY_CHARS} characters.`);
  return { skill, diff: diffOfEdit(skill, await readSkill(env, tenant, hash), draft.old_text ?? "", new_text) };
}

async function vet(env: Env, tenant: string, draft: Draft, known: Lesson[]): Promise<Lesson> {
  const { kind } = draft;
  const [title, body] = [headline(draft.title, 120), clip(draft.body.trim(), BODY_CHARS)];
  if (!title || !body) throw new AgentikasError("empty", "It has no title or no body.");
  const evidence_artifacts = [...new Set(draft.evidence_artifacts)].slice(0, MAX_EVIDENCE);
  const cited = await storedArtifacts(env, tenant, evidence_artifacts);
  const repo = requireEvidence(evidence_artifacts, cited);
  const content = {
    ...{ kind, repo, title, body },
    pattern: kind === "antipattern" ? await groundedPattern(env, tenant, draft, cited) : null,
    ...(kind === "skill-change" ? await skillChange(env, tenant, draft) : { skill: null, diff: null }),
  };
  const earlier = known.find((other) => isSameLesson(other, { ...content, evidence_artifacts }));
  if (earlier) throw new AgentikasError("known", `It repeats "${earlier.title}", which was ${earlier.status}.`);
  const undecided = { status: "proposed", task_id: null, decided_at: null } as const;
  return { ...content, ...undecided, evidence_artifacts, id: shortHash(content), created_at: Date.now() };
}

/** Stores the drafts that meet every rule, for a person to decide on. */
export async function propose(env: Env, tenant: string, pass_id: string, drafts: Draft[]): Promise<PassResult> {
  // Its own are left out, so that a repeated turn comes to the same result.
  const known = LESSONS.parse(
    await env.RECORDS.prepare("SELECT * FROM lessons WHERE tenant = ? AND pass_id != ?").bind(tenant, pass_id).all(),
  );
  const lessons: Lesson[] = [];
  const dropped: PassResult["dropped"] = [];
  for (const [index, draft] of drafts.entries()) {
    try {
      if (index >= MAX_LESSONS) throw new AgentikasError("too-many", `A pass proposes up to ${MAX_LESSONS} lessons.`);
      lessons.push(await vet(env, tenant, draft, [...known, ...lessons]));
    } catch (error) {
      if (!(error instanceof AgentikasError)) throw error;
      dropped.push({ title: headline(draft.title, 120), reason: clip(error.message, 400) });
    }
  }
  if (lessons.length)
    await env.RECORDS.batch(lessons.map((lesson) => LESSONS.insert(env, tenant, lesson, { pass_id })));
  return { proposed: lessons.map(({ id }) => id), dropped };
}
