import type { Failure } from "#core/errors.ts";
import { seatOf } from "./attempts.ts";
import { tell } from "./briefing.ts";
import { fail, notice, waitFor } from "./change.ts";
import { remap } from "./intake.ts";
import { memberOf } from "./plan.ts";
import type { Change, Step } from "./state.ts";

const MAX_TRIES = 7;
/** A person who has just asked is told quickly; a proven patch waits out a forge's bad hour. */
const TRIES: Partial<Record<Step["skill"], number>> = { publish: 24 };
const UNREACHABLE_TRIES = 2;
const TRIES_BEFORE_FALLBACK = 2;
const MAX_DELAY_MS = 300_000;
const MAX_OVERFLOWS = 3;

/** Mended outside the task, after which it can go on as it was. */
const MENDABLE = [
  "model-auth",
  "model-balance",
  "model-not-configured",
  "model-unknown",
  "model-outage",
  "model-truncated",
  "runner-unavailable",
];
/** The conversation is at a dead end, but a new one need not be. */
const DEAD_ENDS = ["malformed-output", "out-of-turns", "context-full", "model-refusal", "model-rejected"];

/** Spread by the task's id, so that tasks which failed together do not come back together. */
export function backoffMs(tries: number, id: string): number {
  const spread = 0.75 + (Number.parseInt(id.slice(-2), 16) || 0) / 512;
  return Math.round(Math.min(500 * 2 ** Math.max(tries - 1, 0), MAX_DELAY_MS) * spread);
}

function goOnWithout(change: Change, step: Step, { message }: Failure): void {
  step.status = "done";
  if (step.aside && step.asked)
    change.happenings.push({ type: "message", author: "agentikas", text: `I could not answer: ${message}` });
  else if (step.asked) tell(change.task, step, `There is no answer from the ${step.member}: ${message}`);
  else if (!step.aside) notice(change, `The ${step.skill} step was skipped: ${message}`);
}

/** A developer that gets nowhere is replaced by the next on the ladder. */
function climb({ task }: Change, step: Step): boolean {
  const { ladder } = task.team;
  const rung = ladder.indexOf(step.seat ?? task.team.start[task.triage?.size ?? "medium"]);
  if (memberOf(task, step).seat !== "ladder" || seatOf(task, step) === ladder.at(-1)) return false;
  step.seat = ladder[rung + 1];
  return true;
}

/** No failure here is charged to the developer's attempts. */
export function afterFailure(change: Change, step: Step, failure: Failure, canFallBack: boolean): void {
  const { task, now } = change;
  const { code, message } = failure;
  const later = (ms: number): void => {
    step.not_before = now + ms;
  };
  if (code === "budget-busy") {
    step.tries = 1;
    later(failure.retry_after_ms ?? 0);
    return;
  }
  if (code === "model-outage" && canFallBack && step.tries >= TRIES_BEFORE_FALLBACK) {
    task.fallback = true;
    step.tries = 0;
    notice(change, "Anthropic was not answering, so the task went on with the local model.");
    return;
  }
  const tries =
    code === "repo-unreachable" && !task.base
      ? UNREACHABLE_TRIES
      : step.optional
        ? 3
        : (TRIES[step.skill] ?? MAX_TRIES);
  if (failure.retry && step.tries < tries) {
    later(failure.retry_after_ms ?? backoffMs(step.tries, task.id));
    return;
  }
  if (code === "branch-moved" && task.origin.follows) {
    step.tries = 0;
    remap(task);
    return;
  }
  if (DEAD_ENDS.includes(code)) {
    const grew = code === "context-full" && Boolean(step.talk?.turns) && (step.overflows ?? 0) < MAX_OVERFLOWS;
    // A conversation whose model differs is started again, from its notes.
    if (step.talk) step.talk.model = "";
    step.tries = 0;
    step.overflows = (step.overflows ?? 0) + Number(grew);
    if (grew || (["malformed-output", "out-of-turns"].includes(code) && climb(change, step))) return;
  }
  if (step.optional) goOnWithout(change, step, failure);
  else if (code === "cap-reached" && !task.errand) waitFor(change, "cap", `${message} Then reply "resume".`);
  else if (task.errand || (!task.decision && !MENDABLE.includes(code))) fail(change, failure);
  else
    waitFor(
      change,
      "failure",
      `The ${step.skill} step cannot go on. ${message}\n\nReply "retry" once that is mended, or "cancel".`,
    );
}
