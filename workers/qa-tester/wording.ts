import { marked } from "#core/forge/comments.ts";
import { describeProof, footer } from "#core/forge/describe.ts";
import { plain, quote } from "#core/forge/inert.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { TaskView } from "#core/schemas/task.ts";
import { bullets, clip, headline, paragraphs } from "#core/text.ts";

const SUMMARY_CHARS = 4000;
export const UNPROVEN = "[Unproven]";

const subjectOf = (task: TaskView): string => plain(headline(task.brief?.feature_summary ?? task.title));

const wrap = (line: string): string => line.replace(/(.{1,72}|\S+)(?: |$)/g, "$1\n").trimEnd();

export function commitMessage(task: TaskView, proof: Proof, summary: string, merged?: string): string {
  return paragraphs(
    merged ? plain(`Merge ${merged} into the branch`) : subjectOf(task),
    ...clip(summary, SUMMARY_CHARS)
      .split(/\n\s*\n/)
      .map((paragraph) => wrap(plain(paragraph))),
    `Agentikas-Task: ${task.id}\nAgentikas-Proof: ${proof.verdict}${task.mock ? " (recorded model answers)" : ""}`,
  );
}

export const pullTitle = (task: TaskView, proof: Proof): string =>
  `${proof.verdict === "proven" ? "" : `${UNPROVEN} `}${subjectOf(task)}`;

export function pullBody(task: TaskView, proof: Proof, summary: string, commit: string, publicUrl: string): string {
  const { issue, thread } = task.origin;
  const decisions = task.brief?.decisions ?? [];
  return marked(
    task.id,
    paragraphs(
      issue ? `Closes #${issue}` : thread !== undefined && `Asked for in #${thread}`,
      "### What and why, in the model's words",
      quote(clip(paragraphs(summary || task.title, bullets(decisions)), SUMMARY_CHARS)),
      describeProof(task, proof, commit),
      footer(task, publicUrl),
    ),
  );
}
