import { ForgeError } from "#core/forge/client.ts";
import type { Check, Pull } from "#core/forge/forge.ts";
import { quote } from "#core/forge/inert.ts";
import type { OwnPull } from "#core/forge/pulls.ts";
import { recordOutcome } from "#core/library/outcomes.ts";
import { runJob } from "#core/runner/client.ts";
import { isFinal } from "#core/schemas/task.ts";
import { clip, paragraphs, tagged } from "#core/text.ts";
import { getTask, sayToTask } from "../tasks.ts";
import { relevantPart } from "./ci-log.ts";
import type { Look } from "./events.ts";
import { followUp, roundsOf } from "./follow-up.ts";
import { keyOf, reply, standing, type Thread, wasDone } from "./threads.ts";

/** One round should mend all that fails, but a check that never ends must not hold it for ever. */
const PATIENCE_MS = 30 * 60_000;
const MAX_CHECKS = 4;
const SUMMARY_CHARS = 1500;
const LOG_CHARS = 5000;

/** A forge works out conflicts late, and Gitea reports a draft as one, so git itself is asked. */
async function conflictsWith(thread: Thread, own: OwnPull, base: string): Promise<boolean> {
  const { env } = thread;
  const { tenant, repo, number } = own;
  if (own.merges_cleanly === `${own.head} ${base}`) return false;
  const scope = { tenant, repo };
  const { commit } = await runJob(env.READER, scope, "resolve", { branch: own.base_branch });
  const { commit: head } = await runJob(env.READER, scope, "resolve", { branch: own.branch });
  const { conflicts } = await runJob(env.READER, scope, "merge", { commit, head });
  if (conflicts.length) return true;
  await env.RECORDS.prepare("UPDATE forge_pulls SET merges_cleanly = ? WHERE tenant = ? AND repo = ? AND number = ?")
    .bind(`${head} ${commit}`, tenant, repo, number)
    .run();
  return false;
}

/** Says whether the branch is in conflict. Each conflict gets one task, unless a person's words, `asked`, want another. */
export async function mendConflict(thread: Thread, own: OwnPull, asked?: string): Promise<boolean> {
  const base = await thread.forge.headOf(own.base_branch);
  const key = asked ?? keyOf(thread, "merge", own.head, base);
  if (await wasDone(thread, key)) return true;
  if (!(await conflictsWith(thread, own, base))) return false;
  const ids = [own.task_id, ...(await roundsOf(thread, own))];
  const tasks = (await Promise.all(ids.map((id) => getTask(thread.env, own.tenant, id)))).filter(
    ({ commit }) => commit,
  );
  const [first] = tasks;
  if (!first?.brief || !first.triage) return true;
  // The whole branch is proven again on the new base, so every leave that it was given still holds.
  const brief = {
    ...first.brief,
    parts: [],
    tests_to_change: tasks.flatMap((task) => task.brief?.tests_to_change ?? []),
  };
  await followUp(thread, own, {
    ...{
      key,
      cause: "upkeep",
      title: `Merge ${own.base_branch}`,
      text: "The base has moved into conflict with the branch.",
    },
    merge: { brief, tests: first.patch?.tests ?? [] },
    triage: { flow: first.triage.flow, size: "small" },
  });
  return true;
}

async function describeCheck({ name, summary, log }: Check): Promise<string> {
  const excerpt = log && relevantPart(await log(), LOG_CHARS);
  return tagged("failed-check", paragraphs(clip(name, 200), clip(summary, SUMMARY_CHARS), excerpt));
}

async function mendChecks(thread: Thread, own: OwnPull, checks: Check[]): Promise<void> {
  const { forge } = thread;
  const key = keyOf(thread, "checks", own.head);
  const patient = Date.now() - own.head_seen_at < PATIENCE_MS;
  if ((patient && checks.some(({ state }) => state === "pending")) || (await wasDone(thread, key))) return;
  // Some CI tests the branch as it is, and some its merge with the base's head.
  const { base } = await getTask(thread.env, own.tenant, own.task_id);
  const bases = new Set([await forge.headOf(own.base_branch), ...(base ? [base.commit] : [])]);
  const onBase = (await Promise.all([...bases].map((commit) => forge.checks(commit)))).flat();
  const there = (name: string, state: Check["state"]): boolean =>
    onBase.some((check) => check.name === name && check.state === state);
  const failed = checks.filter(({ name, state }) => state === "failed" && !there(name, "failed"));
  const ours = [...new Map(failed.map((check) => [check.name, check])).values()];
  if (!ours.length || (patient && ours.some(({ name }) => there(name, "pending")))) return;
  const text = paragraphs(
    "These checks fail on the branch and not on its base. Mend the cause, not the check.",
    "If that changes no behaviour, as with lint, formatting or types, it is a refactor.",
    ...(await Promise.all(ours.slice(0, MAX_CHECKS).map(describeCheck))),
  );
  await followUp(thread, own, { key, cause: "upkeep", title: "Mend the failing checks", text });
}

/** Approved means that a writer approved this very commit, and that no writer still asks for changes. */
async function isApproved({ forge, number }: Thread, commit: string): Promise<boolean> {
  const verdicts = (await forge.reviews(number)).filter(({ state }) => state !== "comment");
  let approved = false;
  for (const review of new Map(verdicts.map((review) => [review.author, review])).values()) {
    if (review.state === "dismissed" || !(await forge.canWrite(review.author))) continue;
    if (review.state === "changes") return false;
    approved ||= review.commit === commit;
  }
  return approved;
}

async function mergeIfReady(thread: Thread, own: OwnPull, pull: Pull, checks: Check[]): Promise<void> {
  const { forge, repo, number } = thread;
  const proven = own.proven && own.pushed === own.head && !pull.draft;
  const green = checks.length > 0 && checks.every(({ state }) => state === "passed");
  if (!repo.auto_merge || !proven || !green || !(await isApproved(thread, own.head))) return;
  await forge.merge(number, own.head, repo.merge_method).catch((error: unknown) => {
    if (!(error instanceof ForgeError) || error.failure.retry) throw error;
    return reply(thread, "merge", `This is approved and green, but it could not be merged.\n\n${quote(error.message)}`);
  });
}

/** Brings a pull request of ours a step on, from what the forge says of it now. Safe to repeat at any time. */
export async function look(thread: Thread, { base_moved }: Look): Promise<void> {
  const { env, forge, number } = thread;
  const { pull: before, task } = await standing(thread);
  if (before?.number !== number) return;
  const pull = await forge.pull(number);
  const { state, base_branch, head } = pull;
  const own = { ...before, state, base_branch, head: head.commit };
  if (own.head !== before.head) own.head_seen_at = Date.now();
  const running = task && !isFinal(task.state);
  if (state !== "open") await recordOutcome(env, own.tenant, own.task_id, state);
  if (state === "merged" && running) await sayToTask(env, own.tenant, task.id, "cancel");
  await env.RECORDS.prepare(
    "UPDATE forge_pulls SET state = ?, base_branch = ?, head = ?, head_seen_at = ? WHERE tenant = ? AND repo = ? AND number = ?",
  )
    .bind(state, base_branch, own.head, own.head_seen_at, own.tenant, own.repo, number)
    .run();
  // The push that ends a running follow-up brings another look.
  if (state !== "open" || running) return;
  if ((base_moved || !pull.mergeable) && (await mendConflict(thread, own))) return;
  const checks = await forge.checks(own.head);
  if (checks.some((check) => check.state === "failed")) await mendChecks(thread, own, checks);
  else await mergeIfReady(thread, own, pull, checks);
}
