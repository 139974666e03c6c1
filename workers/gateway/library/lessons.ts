import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { LESSONS } from "#core/library/records.ts";
import { Lesson, LessonKind, LessonPage, LessonStatus, LiteralPattern } from "#core/library/schemas.ts";
import { applyDiff } from "#core/library/vet.ts";
import { readSkill, saveSkills, skillsInForce } from "#core/storage/skills.ts";
import type { Tenant } from "#core/tenants/settings.ts";
import { paragraphs, tagged } from "#core/text.ts";
import type { Env } from "../env.ts";
import { Page, route } from "../route.ts";
import { startTask } from "../tasks.ts";
import { pageFrom } from "./shelves.ts";

const adrRequest = ({ title, body }: Lesson): string =>
  paragraphs(
    `Record the decision: ${title}`,
    "Write it as one new Markdown file under docs/adr/, with the status Accepted and the sections Context, Decision and Consequences. Follow the numbering and form of the records that are there; if there are none, start at 0001. Change nothing else.",
    tagged("decision", body),
  );

/** An antipattern needs nothing here: each task reads the accepted ones as it starts. */
async function putInForce(env: Env, tenant: Tenant, lesson: Lesson): Promise<void> {
  const { id, kind, repo, skill, diff, title } = lesson;
  if (kind === "adr") {
    const triage = { flow: "docs", size: "small" } as const;
    const { task_id } = await startTask(env, tenant, {
      request: adrRequest(lesson),
      repo,
      key: `lesson ${id}`,
      triage,
    });
    await LESSONS.update(env, tenant.id, { id }, { task_id }).run();
  } else if (skill && diff) {
    const text = await readSkill(env, tenant.id, (await skillsInForce(env, tenant.id))[skill] ?? "");
    await saveSkills(env, tenant.id, { [skill]: applyDiff(skill, text, diff) }, `Lesson: ${title}`);
  }
}

async function accept(env: Env, tenant: Tenant, lesson: Lesson, pattern: string | null): Promise<void> {
  const { id, kind, status, decided_at } = lesson;
  if (pattern && kind !== "antipattern")
    throw new AgentikasError("invalid-request", "pattern: Only an antipattern has one. Leave it out.");
  if (status === "accepted" && pattern === lesson.pattern) return;
  // The status changes first, so that of two people who accept at once only one applies it.
  const accepted = { status: "accepted", decided_at: Date.now(), pattern } as const;
  const { meta } = await LESSONS.update(env, tenant.id, { id, status }, accepted).run();
  if (!meta.changes) return;
  try {
    await putInForce(env, tenant, lesson);
  } catch (error) {
    await LESSONS.update(env, tenant.id, { id }, { status, decided_at }).run();
    throw error;
  }
}

export const LESSON_ROUTES = [
  route({
    method: "GET",
    path: "/t/:tenant/lessons",
    access: "read",
    summary: "The Librarian's lessons, newest first",
    query: Page.extend({ status: LessonStatus.optional(), kind: LessonKind.optional(), repo: z.string().optional() }),
    response: LessonPage,
    handle: (call) => pageFrom(LESSONS, call, "lessons"),
  }),
  route({
    method: "POST",
    path: "/t/:tenant/lessons/:id/accept",
    access: "write",
    summary: "Put a lesson in force; `pattern` replaces an antipattern's literal pattern",
    body: z.strictObject({ pattern: LiteralPattern.nullish() }),
    response: Lesson,
    async handle({ env, tenant, param, body }) {
      const lesson = await LESSONS.get(env, tenant.id, param("id"));
      await accept(env, tenant, lesson, body.pattern === undefined ? lesson.pattern : body.pattern);
      return LESSONS.get(env, tenant.id, lesson.id);
    },
  }),
  route({
    method: "POST",
    path: "/t/:tenant/lessons/:id/reject",
    access: "write",
    summary: "Reject a lesson, or withdraw an accepted antipattern",
    response: Lesson,
    async handle({ env, tenant, param }) {
      const { id, kind, status, skill, task_id } = await LESSONS.get(env, tenant.id, param("id"));
      if (status === "accepted" && kind !== "antipattern") {
        const remedy = skill ? `Roll ${skill} back` : `Cancel the task ${task_id}, or close its pull request`;
        throw new AgentikasError("conflict", `That lesson has already taken effect. ${remedy}.`);
      }
      await LESSONS.update(env, tenant.id, { id, status }, { status: "rejected", decided_at: Date.now() }).run();
      return LESSONS.get(env, tenant.id, id);
    },
  }),
];
