import { isFinal, type TaskSummary, type TaskView } from "#core/schemas/task.ts";
import { dollars, headline } from "#core/text.ts";
import { edgesOf } from "./plan.ts";
import type { Task } from "./state.ts";

export function branchOf({ origin, request, id, branches_left }: Task): string {
  const words =
    headline(request)
      .toLowerCase()
      .normalize("NFKD")
      .match(/[a-z0-9]+/g) ?? [];
  return (
    origin.follows?.branch ??
    `agentikas/${[...words.slice(0, 6), id.slice(0, 8), ...(branches_left ? [branches_left + 1] : [])].join("-")}`
  );
}

export function summaryOf(task: Task): TaskSummary {
  const { id, repo, state, phase, mock, usage, created_at, updated_at, published } = task;
  return {
    ...{ id, repo, state, phase, mock, usage, created_at, updated_at },
    title: headline(task.request, 120),
    branch: published?.branch ?? null,
    pull_request_url: (published?.pull_request ?? task.origin.follows?.pull_request)?.url ?? null,
    waiting_for: task.waits[0]?.reason ?? null,
    context_id: task.origin.context_id,
    verdict: task.proven?.proof.verdict ?? null,
  };
}

export function viewOf(task: Task): TaskView {
  return {
    ...summaryOf(task),
    tenant: task.tenant,
    request: task.request,
    corrections: task.corrections,
    origin: task.origin,
    notices: task.notices,
    briefs_sent_back: task.briefs_sent_back,
    attempts: task.attempts,
    findings: task.findings,
    ledger: task.ledger,
    criteria: task.criteria,
    backlog: task.backlog,
    seq: task.seq,
    question: task.waits[0]?.question ?? null,
    answer: task.answer ?? null,
    error: task.error ?? null,
    triage: task.triage ?? null,
    team: task.decision
      ? { ...task.decision, edges: edgesOf(task).map(({ from, to, kind, carries }) => ({ from, to, kind, carries })) }
      : null,
    steps: task.steps.map(({ id, member, skill, needs, status, persona, model, usd, duration_ms }) => ({
      ...{ id, member, skill, needs, persona, model, usd, duration_ms },
      status:
        status === "active" && isFinal(task.state) && skill !== "reflect" && skill !== "answer" ? "pending" : status,
    })),
    skills: task.used_skills,
    base: task.base ? { branch: task.base.branch, commit: task.base.facts.commit } : null,
    brief: task.brief ? { ...task.brief, tests_to_change: task.leave } : null,
    patch: task.proven?.patch ?? null,
    proof: task.proven?.proof ?? null,
    commit: task.published?.commit ?? null,
  };
}

/** What came of a completed task. */
export function resultOf({ answer, published, proven, mock }: Task): string {
  if (!published) return answer ?? "Done.";
  const unproven = proven?.proof.verdict === "proven" ? "" : " It is unproven.";
  const recorded = mock ? " (Mock mode: the model's answers were recorded.)" : "";
  return `Pushed ${published.branch}${published.pull_request ? `: ${published.pull_request.url}` : "."}${unproven}${recorded}`;
}

export function statusOf(task: Task): string {
  const cost = `It has cost ${dollars(task.usage.usd)}.`;
  if (task.state === "completed") return `The task is completed. ${resultOf(task)} ${cost}`;
  if (task.error) return `The task failed. ${task.error.message}`;
  if (task.waits[0]) return `The task is waiting for you. ${task.waits[0].question}`;
  return task.state === "working" ? `The task is in its ${task.phase} phase. ${cost}` : `The task is ${task.state}.`;
}
