import { approvalReason } from "#core/policy/approval.ts";
import { pathsOf, type TestChange } from "#core/schemas/brief.ts";
import type { TeamBrief } from "#core/schemas/reports.ts";
import type { StepOutput } from "#core/steps/index.ts";
import type { Ask } from "#core/steps/turn.ts";
import type { Edge } from "#core/team/schema.ts";
import { bullets, paragraphs, tagged } from "#core/text.ts";
import { notice, waitFor } from "./change.ts";
import { adopt } from "./intake.ts";
import { consult, edgesOf, mainStep, newStep, rewind, stepById, takeEdge } from "./plan.ts";
import { split } from "./split.ts";
import type { Change, Step, Task } from "./state.ts";

const describeTest = ({ file, name }: { file: string; name: string }): string => `"${name}" in ${file}`;

function describeBrief(brief: TeamBrief): string {
  return paragraphs(
    brief.feature_summary,
    bullets([
      ...brief.files_to_create.map(({ path, purpose }) => `create ${path}: ${purpose}`),
      ...brief.files_to_modify.map(({ path, change }) => `change ${path}: ${change}`),
      ...brief.tests_to_change.map((test) => `change the old test ${describeTest(test)}: ${test.why}`),
      ...brief.test_scenarios.map(({ name }) => `test: ${name}`),
    ]),
  );
}

/** The plan as a person must see it: with every old test that may change, or that the brief asks to. */
function planInForce(task: Task): TeamBrief | undefined {
  const { brief, leave } = task;
  return (
    brief && { ...brief, tests_to_change: [...leave, ...brief.tests_to_change.filter((test) => !hasLeave(task, test))] }
  );
}

/** An approval holds for as long as the plan names the same files, to the same ends, and the same old tests. */
export function approvalKey(task: Task): string {
  const plan = planInForce(task);
  return JSON.stringify([plan?.files_to_create, plan?.files_to_modify, plan?.tests_to_change.map(describeTest).sort()]);
}

function seekApproval(change: Change): void {
  const { task } = change;
  const plan = planInForce(task);
  if (!plan || task.approved === approvalKey(task)) return;
  const reason = approvalReason(
    edgesOf(task).some(({ approval }) => approval === "always") ? "always" : task.settings.approval,
    [...task.settings.protected_paths, ...(task.base?.facts.protected_paths ?? [])],
    [...pathsOf(plan), ...plan.tests_to_change.map(({ file }) => file)],
  );
  task.waits = task.waits.filter((wait) => wait.reason !== "approval");
  if (reason)
    waitFor(change, "approval", paragraphs(reason, describeBrief(plan), 'Reply "approve", or say what to change.'));
}

/** A new plan gets a whole review. Findings that were being fixed are re-checked after it. */
export function reviewAfresh(task: Task): void {
  task.recheck_due ??= task.rechecker;
  task.rechecker = undefined;
  const developer = mainStep(task, "develop");
  // The seat that suited a fix need not suit a new plan.
  if (developer?.seated_after !== undefined) Object.assign(developer, { seat: undefined, seated_after: undefined });
}

/** What the developer has not handed in yet would end with its conversation. */
export function keepStaged(task: Task): void {
  task.patch = (mainStep(task, "develop")?.talk?.memo.staged as Task["patch"]) ?? task.patch;
}

/** A solo task that has outgrown its brief goes to the team, with what it has staged. */
export function promote(change: Change, reason: string, news: string): void {
  const { task } = change;
  const decisions = mainStep(task, "develop")?.news.filter((text) => text.startsWith("<decision>")) ?? [];
  adopt(change, {
    shape: "team",
    reasons: [...(task.decision?.reasons.slice(0, -1) ?? []), `Promoted from solo: ${reason}`],
  });
  task.briefs_sent_back++;
  reviewAfresh(task);
  task.lead_planned = false;
  (mainStep(task, "brief") ?? mainStep(task, "develop"))?.news.push(...decisions, news);
}

/** Sends the work back to the Tech Lead, who joins the plan if it was not in it. */
export function replan(task: Task, edge: Edge, news: string): void {
  const developer = mainStep(task, "develop") as Step;
  let lead = mainStep(task, "brief");
  if (!lead) {
    lead = newStep({ id: edge.to, member: edge.to, skill: "brief", needs: ["triage"], carries: ["map"] });
    task.steps.splice(task.steps.indexOf(developer), 0, lead);
    developer.needs.push(lead.id);
  }
  task.briefs_sent_back++;
  reviewAfresh(task);
  rewind(task, lead, news, "same-talk");
}

export function takeBrief(change: Change, author: Step, brief: TeamBrief): void {
  const { task } = change;
  Object.assign(task, { brief, brief_open: false });
  if (author.skill === "brief") {
    const edge = brief.open_question && takeEdge(task, author.member, "open-question");
    if (edge) {
      author.news.push(
        "The principal will settle your open question. Then hand in the brief again, following the decision.",
      );
      consult(task, author, edge, "decide", { question: brief.open_question ?? "" });
      return;
    }
    if (brief.open_question)
      notice(change, `The principal cannot be asked again, so this question stayed open: ${brief.open_question}`);
    task.lead_planned = true;
    grant(task, brief.tests_to_change);
    split(task, author, brief);
  } else if (task.decision?.shape === "solo" && pathsOf(brief).length > task.team.solo_max_files) {
    keepStaged(task);
    promote(
      change,
      `its brief names ${pathsOf(brief).length} files.`,
      "A developer drafted the previous brief. Plan the work yourself.",
    );
    return;
  } else {
    // A developer's own brief can only ask for leave.
    const tests = brief.tests_to_change.filter((test) => !hasLeave(task, test));
    if (tests.length) takeAsk(task, author, { of: "tech-lead", tests });
  }
  seekApproval(change);
}

export function takeAsk(task: Task, asker: Step, ask: Ask): void {
  const edge = takeEdge(task, asker.member, ask.of === "explorer" ? "question" : "test-change");
  if (!edge) asker.news.push(`You cannot ask the ${ask.of} again. Go on with what you have.`);
  else if (ask.of === "explorer") consult(task, asker, edge, "explore", { question: ask.question });
  else consult(task, asker, edge, "leave", { question: "", tests: ask.tests });
}

const hasLeave = ({ leave }: Task, test: { file: string; name: string }): boolean =>
  leave.some(({ file, name }) => file === test.file && (test.name === name || test.name.endsWith(` > ${name}`)));

/** An attempt that lacked only this leave is given back. */
export function grant(task: Task, tests: TestChange[]): void {
  task.leave.push(...tests.filter((test) => !hasLeave(task, test)));
  const last = task.attempts.at(-1);
  if (!last || !task.needs_leave.length || !task.needs_leave.every((test) => hasLeave(task, test))) return;
  if (last.findings.every(({ code }) => code === "tests-weakened" || code === "regression")) last.charged = false;
  task.needs_leave = [];
}

export function afterLeave(change: Change, step: Step, { granted, note }: StepOutput<"leave">): void {
  const { task } = change;
  grant(task, granted);
  const ruling = granted.length
    ? `You may change ${granted.map(describeTest).join(", ")}, and no other old test.`
    : "Refused: leave the old tests as they are.";
  tell(task, step, tagged("tech-lead", `${ruling} ${note}`));
  seekApproval(change);
}

/** Passes a consulted step's answer to the step that asked. */
export function tell(task: Task, consulted: Step, news: string): void {
  stepById(task, consulted.asked?.by ?? "")?.news.push(news);
}
