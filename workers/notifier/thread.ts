import { putComment } from "#core/forge/comments.ts";
import { describeProof, footer } from "#core/forge/describe.ts";
import { code, prose, quote } from "#core/forge/inert.ts";
import type { TaskView } from "#core/schemas/task.ts";
import type { StepInput } from "#core/steps/index.ts";
import { loadRepo } from "#core/tenants/repos.ts";
import { clip, paragraphs, plural } from "#core/text.ts";
import type { Env } from "./env.ts";
import { HEADINGS } from "./senders.ts";

const QUOTE_CHARS = 12_000;

const PHASES: Record<string, string> = {
  research: "researching",
  brief: "planning",
  develop: "writing tests and code",
  verify: "proving the patch",
  review: "reviewing",
  ledger: "reviewing",
  publish: "publishing",
};

const quoted = (text: string | null | undefined): string => (text ? quote(clip(text, QUOTE_CHARS)) : "");

function outcomeOf(task: TaskView): string {
  const { answer, proof, commit, origin, pull_request_url, branch, patch } = task;
  if (!proof || !commit) return quoted(answer);
  if (origin.follows) return paragraphs(`Added ${commit}.`, quoted(patch?.summary), describeProof(task, proof, commit));
  const result = pull_request_url ? `Opened ${pull_request_url}` : `Pushed ${code(branch ?? "")}`;
  return `${result}, which is ${proof.verdict === "proven" ? "proven" : "**unproven**"}.`;
}

function detailOf(task: TaskView): string {
  const { state, phase, attempts, corrections } = task;
  if (state === "completed") return outcomeOf(task);
  if (state === "failed") return paragraphs(quoted(task.error?.message), "Write `@agentikas retry` to start again.");
  if (state === "input-required")
    return paragraphs(quoted(task.question), "Anyone with write access can reply in a comment here.");
  if (state !== "working") return "";
  const refused = attempts.filter(({ charged }) => charged).length;
  return [
    `Now ${PHASES[phase] ?? "reading the repository"}.`,
    ...(refused ? [`${plural(refused, "attempt")} refused so far.`] : []),
    ...(corrections.length ? [`Following ${plural(corrections.length, "later comment")}.`] : []),
  ].join(" ");
}

/** One comment per task, which always shows the task as it is now. */
export async function showStatus(env: Env, { task, public_url }: StepInput<"notify">): Promise<void> {
  const { thread } = task.origin;
  if (thread === undefined) return;
  const text = paragraphs(
    `**${HEADINGS[task.state]}:** ${prose(task.title)}`,
    detailOf(task),
    footer(task, public_url),
  );
  await putComment(env, await loadRepo(env, task.tenant, task.repo), thread, task.id, text);
}

/** Answers a question where it was asked. A message that does not come straight after a person's is such an answer. */
export async function showAnswers(env: Env, { task, events }: StepInput<"notify">): Promise<void> {
  const asked = events.flatMap((event) => (event.type === "message" && event.author === "person" ? event.seq : []));
  for (const event of events) {
    if (event.type !== "message" || event.author === "person" || asked.includes(event.seq - 1)) continue;
    const thread = await env.RECORDS.prepare(
      `UPDATE forge_questions SET answer_seq = ?3 WHERE rowid = (
         SELECT rowid FROM forge_questions WHERE tenant = ?1 AND task_id = ?2 AND coalesce(answer_seq, ?3) = ?3 ORDER BY rowid
       ) RETURNING thread`,
    )
      .bind(task.tenant, task.id, event.seq)
      .first<number>("thread");
    if (thread)
      await putComment(
        env,
        await loadRepo(env, task.tenant, task.repo),
        thread,
        `${task.id} ${event.seq}`,
        quoted(event.text),
      );
  }
}
