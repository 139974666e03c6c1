import { applyPatch, createPatch } from "diff";
import { AgentikasError } from "../errors.ts";
import type { Lesson } from "./schemas.ts";
import { similarity } from "./words.ts";

// The rules that a lesson must meet, whatever a model says.

export interface Cited {
  key: string;
  task_id: string;
  repo: string;
}

/** The repository that the evidence is most about. `stored` are those of the tenant's artifacts that were cited. */
export function requireEvidence(keys: string[], stored: Cited[]): string {
  const unknown = keys.find((key) => !stored.some((artifact) => artifact.key === key));
  if (unknown !== undefined) throw new AgentikasError("no-evidence", `It cites "${unknown}", which does not exist.`);
  // A pass has no repository, and its own artifacts prove nothing.
  const cited = stored.filter(({ key, repo, task_id }) => keys.includes(key) && repo && task_id);
  const tasks = [...new Map(cited.map(({ task_id, repo }) => [task_id, repo])).values()];
  if (tasks.length < 2) throw new AgentikasError("no-evidence", "Its evidence comes from fewer than two tasks.");
  const [commonest] = [...Map.groupBy(tasks, (repo) => repo)].sort(([, a], [, b]) => b.length - a.length);
  return commonest?.[0] ?? "";
}

type Compared = Pick<Lesson, "kind" | "repo" | "title" | "body" | "pattern" | "skill" | "diff" | "evidence_artifacts">;

export function isSameLesson(a: Compared, b: Compared): boolean {
  if (a.kind !== b.kind || (a.kind === "skill-change" ? a.skill !== b.skill : a.repo !== b.repo)) return false;
  if (a.pattern && b.pattern) return a.pattern === b.pattern;
  if (a.diff && a.diff === b.diff) return true;
  const sameEvidence = a.evidence_artifacts.filter((key) => b.evidence_artifacts.includes(key)).length >= 2;
  const whole = similarity(`${a.title} ${a.body}`, `${b.title} ${b.body}`);
  return similarity(a.title, b.title) >= 0.7 || whole >= (sameEvidence ? 0.4 : 0.6);
}

/** The diff that replaces `old_text` with `new_text`, or with no `old_text` adds `new_text` at the end. */
export function diffOfEdit(name: string, text: string, old_text: string, new_text: string): string {
  const parts = old_text ? text.split(old_text) : [`${text.trimEnd()}\n\n`, "\n"];
  if (parts.length !== 2) throw new AgentikasError("bad-edit", `Its old_text is not in ${name} exactly once.`);
  const changed = parts.join(new_text);
  if (changed === text || (!old_text && text.includes(new_text)))
    throw new AgentikasError("bad-edit", `${name} says that already.`);
  return createPatch(name, text, changed);
}

export function applyDiff(name: string, text: string, diff: string): string {
  const changed = applyPatch(text, diff);
  if (changed !== false) return changed;
  throw new AgentikasError(
    "conflict",
    `${name} has changed where this diff applies. Edit the skill yourself, and reject the lesson.`,
  );
}
