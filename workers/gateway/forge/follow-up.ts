import type { OwnPull } from "#core/forge/pulls.ts";
import { clip, headline, paragraphs, plural, tagged } from "#core/text.ts";
import { getTask, type Start } from "../tasks.ts";
import { reply, startIn, type Thread } from "./threads.ts";

const EARLIER_CHARS = 3000;

export interface FollowUp extends Pick<Start, "merge" | "triage"> {
  key: string;
  title: string;
  text: string;
  /** A person who asks is answered each time. A question changes nothing, so it is not a round. */
  cause: "person" | "question" | "upkeep";
}

export async function roundsOf({ env }: Thread, { tenant, repo, number }: OwnPull): Promise<string[]> {
  const { results } = await env.RECORDS.prepare(
    "SELECT task_id FROM forge_tasks WHERE tenant = ? AND repo = ? AND pull = ? AND is_round ORDER BY rowid",
  )
    .bind(tenant, repo, number)
    .all<{ task_id: string }>();
  return results.map(({ task_id }) => task_id);
}

/** Starts a task that adds a proven commit to the pull request's branch, from the first task's budget. */
export async function followUp(
  thread: Thread,
  pull: OwnPull,
  { key, title, text, cause, ...more }: FollowUp,
): Promise<void> {
  const cap = thread.repo.follow_up_rounds;
  if (cause !== "question" && (await roundsOf(thread, pull)).length >= cap) {
    const message = `This pull request needs more work, but has had its ${plural(cap, "follow-up round")}.`;
    const remedy = "Raise `follow_up_rounds` in the repository's settings and ask again, or push to the branch.";
    return reply(thread, cause === "person" ? key : "rounds", `${message} ${remedy}`);
  }
  const { task_id, branch, base_branch, url, number } = pull;
  const first = await getTask(thread.env, pull.tenant, task_id);
  const request = paragraphs(
    `${title}: ${headline(first.brief?.feature_summary ?? "")}`,
    tagged("already-done-on-this-branch", clip(first.request, EARLIER_CHARS)),
    text,
  );
  const origin = { follows: { task_id, branch, pull_request: { url, number } } };
  await startIn(thread, key, { ...more, request, origin, base_branch }, cause !== "question");
}
