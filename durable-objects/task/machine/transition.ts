import { summarise } from "#core/library/summary.ts";
import { NO_TOKENS } from "#core/models/cost.ts";
import { isFinal, isSettled } from "#core/schemas/task.ts";
import { STEPS, type StepName, type StepOutput } from "#core/steps/index.ts";
import { Usage } from "#core/steps/turn.ts";
import { FORMAT } from "#core/storage/artifacts.ts";
import { bullets, tagged } from "#core/text.ts";
import { afterDevelop, afterVerify } from "./attempts.ts";
import { afterLeave, takeAsk, takeBrief, tell } from "./briefing.ts";
import { addFindings, enter, notice, waitFor } from "./change.ts";
import { afterFailure } from "./failures.ts";
import { skillsOf } from "./inputs.ts";
import { afterBaseline, afterMap, afterTriage } from "./intake.ts";
import { afterDecision, afterReview, settleLedger } from "./ledger.ts";
import { cancel, hear } from "./messages.ts";
import { endTalk, intakeSteps, mainStep, memberOf, newStep, openSteps, stepById } from "./plan.ts";
import type { Change, Event, NewTask, Step, Task } from "./state.ts";
import { branchOf, resultOf, viewOf } from "./view.ts";

export function newTask(start: NewTask, now: number): Task {
  const task: Task = {
    ...start,
    ...{ format: FORMAT, state: "submitted", phase: "queued", created_at: now, updated_at: now, seq: 0, slot: "none" },
    ...{
      steps: [],
      waits: [],
      corrections: [],
      taken: {},
      mock: false,
      used_skills: { "team.yaml": start.skills["team.yaml"] ?? "" },
      notices: [],
      backlog: [],
    },
    ...{ briefs_sent_back: 0, leave: [], parts: [], attempts: [], attempts_forgiven: 0, needs_leave: [] },
    ...{ findings: [], ledger: [], criteria: [], usage: { ...NO_TOKENS, usd: 0, calls: 0 } },
  };
  const { errand } = start;
  task.steps = errand
    ? [newStep({ id: errand.skill, member: errand.member, skill: errand.skill, seat: errand.seat, errand })]
    : intakeSteps(task);
  return task;
}

type After = { [Name in StepName]?: (change: Change, step: Step, output: StepOutput<Name>) => void };

/** What each step's output does to the task. */
const AFTER: After = {
  map: afterMap,
  conventions: ({ task }, _step, output) => Object.assign(task, output),
  recall: ({ task }, _step, recalled) => Object.assign(task, { recalled }),
  triage: afterTriage,
  baseline: afterBaseline,
  research: ({ task }, _step, research) => Object.assign(task, { research }),
  leave: afterLeave,
  explore: ({ task }, step, report) => tell(task, step, tagged("explorer-report", JSON.stringify(report))),
  decide: afterDecision,
  develop: afterDevelop,
  verify: afterVerify,
  review: afterReview,
  publish: ({ task }, _step, output) => Object.assign(task, { published: { ...output, branch: branchOf(task) } }),
  answer({ task, happenings }, step, { answer }) {
    if (step.aside) happenings.push({ type: "message", author: "agentikas", text: answer });
    else task.answer = answer;
  },
};

function begin(change: Change, step: Step, model: { id: string; seat: string } | undefined): void {
  const { task } = change;
  // Thinking is bound to its model, so another model starts its own conversation, from the agent's notes.
  if (model && step.talk?.model !== model.id) {
    const memo = step.talk?.memo ?? {};
    endTalk(step);
    step.talk = {
      id: `${step.id}.${++step.talks}`,
      model: model.id,
      seat: model.seat,
      turns: 0,
      carry: [],
      strikes: 0,
      tokens: 0,
      memo,
    };
    step.tries = 0;
    for (const { name, hash } of skillsOf(task, step)) task.used_skills[name] = hash;
  }
  if (step.talk && model) step.talk.seat = model.seat;
  if (step.skill === "publish") task.maybe_pushed = true;
  if (!step.tries) step.hearing = step.news.length;
  Object.assign(step, { status: "active", tries: step.tries + 1, not_before: undefined });
}

/** Money spent and the audit trail count even when the step's result no longer does. */
function account(change: Change, step: Step | undefined, event: Extract<Event, { type: "stepped" }>): void {
  const { task, happenings } = change;
  const { actions, artifacts, backlog } = event.result;
  const call = step?.paid === event.call ? undefined : event.result.call;
  if (call) {
    for (const key of Usage.keyof().options) task.usage[key] += call[key];
    task.usage.calls++;
    task.mock ||= call.mode === "mock";
  }
  if (step) {
    step.persona = event.result.persona ?? step.persona;
    step.duration_ms += event.duration_ms;
    if (call) Object.assign(step, { paid: event.call, model: call.model, usd: step.usd + call.usd });
    const skill = task.team.personas[step.persona ?? ""]?.skill;
    if (skill) task.used_skills[skill] = task.skills[skill] ?? "";
    if (call?.mode === "local" && memberOf(task, step).tools.includes("web_search")) {
      notice(
        change,
        `The ${step.member} had no web search, which only live mode has. It worked from the model's own knowledge.`,
      );
    }
  }
  task.backlog = [...new Set([...task.backlog, ...backlog])].slice(0, 20);
  const { id, member } = event.step;
  happenings.push({
    type: "turn",
    step: id,
    member,
    persona: step?.persona,
    call,
    actions,
    artifacts,
    duration_ms: event.duration_ms,
  });
}

function stepped(change: Change, event: Extract<Event, { type: "stepped" }>): void {
  const { task } = change;
  const step = stepById(task, event.step.id);
  const { outcome, conversation, brief, asks, findings } = event.result;
  account(change, step, event);
  if (!step || step.run !== event.step.run || (isFinal(task.state) && !step.aside)) return;
  step.status = "pending";
  // A turn that will be repeated reports its findings again.
  if (outcome.kind !== "failed" || !outcome.failure.retry) {
    addFindings(change, findings);
    task.briefs_sent_back += findings.filter(({ code }) => code === "brief-invalid").length;
  }
  if (outcome.kind === "failed") {
    afterFailure(change, step, outcome.failure, Boolean(event.can_fall_back));
    return;
  }
  step.tries = 0;
  step.heard = step.hearing;
  if (conversation && step.talk) Object.assign(step.talk, conversation);
  const corrected = step.heard < step.news.length && task.brief_open;
  if (brief) takeBrief(change, step, brief);
  // A promotion replaces the plan, and this step with it.
  if (!task.steps.includes(step)) return;
  for (const ask of asks) takeAsk(task, step, ask);
  if (outcome.kind === "done") {
    // Work that was handed in before the latest news arrived is not finished.
    if (step.heard === step.news.length) step.status = "done";
    const skill = step.skill as StepName;
    const output = STEPS[skill].output.parse(outcome.output);
    if (step.errand) task.answer = JSON.stringify(output);
    else (AFTER[skill] as ((change: Change, step: Step, output: unknown) => void) | undefined)?.(change, step, output);
  }
  if (corrected) task.brief_open = true;
}

/** Settles a step that needs no agent, or holds it for a person. Says whether anything changed. */
function decideHere(change: Change, step: Step): boolean {
  const { task } = change;
  const proof = task.proven?.proof;
  if (step.skill === "ledger") settleLedger(change, step);
  else if (step.skill === "triage" && task.triage && step.run === 1) {
    step.status = "done";
    afterTriage(change, step, task.triage);
  } else if (step.skill === "publish" && proof?.verdict === "unproven" && task.draft_of !== proof.tree) {
    const options =
      'Reply "publish" to push it as a draft marked unproven, "retry" once the repository is mended, or say what to change.';
    waitFor(change, "unproven", `The patch could not be proven:\n${bullets(proof.gaps)}\n\n${options}`);
  } else if (
    (step.skill === "conventions" && task.conventions !== undefined) ||
    (step.skill === "review" && task.rechecker && task.rechecker !== step.member) ||
    // The parts have done its work. It is called if their sum is refused.
    (step.skill === "develop" && !step.part && task.parts.length > 0 && !task.patch)
  ) {
    step.status = "done";
  } else return false;
  return true;
}

function advance(change: Change, asked: string | undefined): void {
  const { task } = change;
  while (openSteps(task).some((step) => step.status === "pending" && decideHere(change, step)));
  const [wait] = task.waits;
  const work = task.steps.filter(({ aside }) => !aside);
  if (isFinal(task.state)) task.waits = [];
  else if (task.published || (!wait && work.every(({ status }) => status === "done"))) {
    task.waits = [];
    enter(change, "completed", resultOf(task));
  } else if (wait) {
    if (wait.question !== asked) enter(change, "input-required", wait.question);
  } else {
    const state = task.slot === "held" ? "working" : "submitted";
    if (task.state !== state) enter(change, state, "");
  }
  const open = openSteps(task).filter(({ aside }) => !aside);
  const current = open.findLast(({ skill, optional }) => skill !== "baseline" && !optional) ?? open.at(-1);
  const phase =
    task.state === "completed"
      ? "completed"
      : wait?.reason === "approval"
        ? "approval"
        : (current?.skill ?? task.phase);
  if (phase !== task.phase) change.happenings.push({ type: "phase", phase });
  task.phase = phase;
}

/** The whole state machine. It reads no clock and calls nothing; the work to do next is `openSteps` of its task. */
export function transition(before: Task, event: Event, now: number): Change {
  const change: Change = {
    task: { ...structuredClone({ ...before, team: undefined }), team: before.team },
    now,
    happenings: [],
    records: [],
  };
  const { task, happenings } = change;
  if (event.type === "slot") task.slot = event.slot;
  else if (event.type === "begin") begin(change, stepById(task, event.step) as Step, event.model);
  else if (event.type === "stepped") stepped(change, event);
  else if (event.type === "notice") notice(change, event.text);
  else if (event.type === "cancel") change.reply = cancel(change);
  else {
    happenings.push({ type: "message", author: "person", text: event.text });
    change.reply = hear(change, event.text);
    if (change.reply) happenings.push({ type: "message", author: "agentikas", text: change.reply });
  }
  advance(change, before.waits[0]?.question);
  task.seq += happenings.length;
  task.updated_at = now;
  // The Librarian measures from these, so a task that only ever waits is counted too.
  if (task.state !== before.state && isSettled(task.state) && mainStep(task, "develop")) {
    change.records.push({ kind: "summary", body: summarise(viewOf(task)) });
  }
  return change;
}
