import { isFinal } from "#core/schemas/task.ts";
import { paragraphs, tagged } from "#core/text.ts";
import { charged } from "./attempts.ts";
import { approvalKey, grant, keepStaged, promote, reviewAfresh } from "./briefing.ts";
import { enter } from "./change.ts";
import { callPrincipal, plannerOf, remap } from "./intake.ts";
import { asksForPrincipal, asksForTeam, endsInRetry, isQuestion, means } from "./intent.ts";
import { openEntries, sendFixes } from "./ledger.ts";
import { endTalk, mainStep, memberWith, newStep, reopen, rewind } from "./plan.ts";
import type { Change, Task, Wait } from "./state.ts";
import { branchOf, statusOf } from "./view.ts";

const isPublishing = (task: Task): boolean => mainStep(task, "publish")?.status === "active";

export function cancel(change: Change): string {
  const { task } = change;
  if (isFinal(task.state)) return `The task is already ${task.state}.`;
  if (isPublishing(task)) return "The branch is being pushed, so it is too late to cancel.";
  task.waits = [];
  const pushed = task.maybe_pushed ? ` Its branch ${branchOf(task)} may already have been pushed.` : "";
  enter(change, "canceled", `Canceled by a person.${pushed}`);
  return `Canceled. Its artifacts are kept.${pushed}`;
}

/** A correction goes to whoever owns the plan, and all that followed the plan is done again. */
function steer(task: Task, text: string, talk: "same-talk" | "new-talk" = "same-talk"): string {
  task.corrections.push(text);
  reviewAfresh(task);
  if (task.maybe_pushed) Object.assign(task, { maybe_pushed: false, branches_left: (task.branches_left ?? 0) + 1 });
  // A refactor or a question may have just become a change of behaviour, which needs another proof.
  const triage = mainStep(task, "triage");
  if (triage && !task.merge && (!task.triage || ["refactor", "upgrade", "question"].includes(task.triage.flow))) {
    reopen(triage);
    endTalk(triage);
  }
  const planner = plannerOf(task);
  if (!planner || (planner.status === "pending" && !planner.talk && !task.brief)) return "Noted.";
  const instruction = planner.skill === "develop" ? "If this changes the plan, hand in a new brief first." : undefined;
  task.brief_open = true;
  rewind(task, planner, paragraphs(tagged("correction", text), instruction), talk);
  return "Noted. The plan will be revised.";
}

/** What an answer does, by the reason for the wait. Giving `undefined` leaves the task waiting. */
const ANSWERS: Record<Wait["reason"], (task: Task, text: string, wait: Wait) => string | undefined> = {
  clarification(task, text, { question }) {
    task.corrections.push(`Q: ${question}\nA: ${text}`);
    mainStep(task, "triage")?.news.push(tagged("answer", text));
    return "Thank you. Going on.";
  },
  obstacle(task, text) {
    if (means(text, "publish")) task.obstacles_accepted = true;
    else if (means(text, "retry") || endsInRetry(text)) remap(task);
    else return undefined;
    return task.obstacles_accepted ? "Going on. The result may be unproven." : "Looking at the repository again.";
  },
  approval(task, text) {
    const { brief } = task;
    if (brief && means(text, "approve")) {
      task.approved = approvalKey(task);
      return "Approved. Going on.";
    }
    task.briefs_sent_back++;
    // Leave was part of the plan that was turned down.
    task.leave = [];
    if (mainStep(task, "brief")) return steer(task, text);
    const reply = steer(task, text, "new-talk");
    // No patch is accepted until there is a new brief, which is put to the person again.
    Object.assign(task, { brief: undefined, lead_planned: false });
    mainStep(task, "develop")?.news.push(tagged("rejected-brief", JSON.stringify(brief)));
    return reply;
  },
  attempts(task, text) {
    const developer = mainStep(task, "develop");
    if (task.needs_leave.length && means(text, "allow")) {
      grant(
        task,
        task.needs_leave.map((test) => ({ ...test, why: "Allowed by a person." })),
      );
      developer?.news.push("A person has given leave to change those old tests. Hand in again.");
    } else if (!means(text, "retry") && !means(text, "approve")) steer(task, text);
    task.attempts_forgiven = charged(task).length;
    return "Trying again.";
  },
  review(task, text) {
    if (!means(text, "defer")) {
      task.corrections.push(text);
      sendFixes(task, [tagged("correction", text)]);
      return "Passing that to the developer.";
    }
    for (const entry of openEntries(task))
      Object.assign(entry, { status: "deferred", evidence: "Deferred by a person." });
    return "Deferred. Publishing.";
  },
  unproven(task, text) {
    if (means(text, "publish")) task.draft_of = task.proven?.proof.tree;
    else if (means(text, "retry") || endsInRetry(text)) remap(task);
    else return steer(task, text);
    return task.draft_of ? "Publishing it as an unproven draft." : "Proving it again on the repository as it is now.";
  },
  cap: resume,
  failure: resume,
};

function resume(task: Task, text: string): string {
  task.waits = task.waits.filter(({ reason }) => reason !== "cap" && reason !== "failure");
  task.fallback = false;
  for (const step of task.steps) Object.assign(step, { tries: Math.min(step.tries, 1), not_before: undefined });
  return endsInRetry(text) || means(text, "retry") || means(text, "approve") ? "Trying again." : steer(task, text);
}

function respond(change: Change, text: string): string | undefined {
  const { task } = change;
  const [wait] = task.waits;
  if (means(text, "cancel")) return cancel(change);
  if (means(text, "status")) return statusOf(task);
  if (isQuestion(text) && wait?.reason !== "clarification") {
    const member = memberWith(task, "answer", "question");
    if (!task.base || !member) return statusOf(task);
    task.steps.push(
      newStep({
        id: `answer-${task.seq}`,
        member,
        skill: "answer",
        aside: true,
        optional: true,
        asked: { by: "", question: text },
      }),
    );
    return undefined;
  }
  if (isFinal(task.state)) return `${statusOf(task)} For more work, send a message without a task_id.`;
  if (!wait) {
    if (means(text, "approve") || means(text, "retry")) return `Nothing is waiting for you. ${statusOf(task)}`;
    return isPublishing(task)
      ? "The branch is being pushed, so that came too late. Send it as a new task."
      : steer(task, text);
  }
  const reply = ANSWERS[wait.reason](task, text, wait);
  if (reply) task.waits = task.waits.filter((other) => other !== wait);
  return reply ?? wait.question;
}

/** Gives the reply, or nothing when a model has been asked for it. */
export function hear(change: Change, text: string): string | undefined {
  const { task } = change;
  const before = task.corrections.length;
  const reply = respond(change, text);
  if (task.corrections.length === before) return reply;
  const isPromoted = asksForTeam(text) && task.decision?.shape === "solo" && !task.merge;
  if (isPromoted) {
    keepStaged(task);
    promote(change, "a person asked for a team.", tagged("correction", text));
  }
  if (asksForPrincipal(text)) callPrincipal(change, text);
  return isPromoted ? "Noted. The team takes over, and its Tech Lead will plan the work." : reply;
}
