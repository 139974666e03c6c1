import { approvalReason } from "#core/policy/approval.ts";
import { pathsOf, type TestChange } from "#core/schemas/brief.ts";
import type { TeamBrief } from "#core/schemas/reports.ts";
import type { StepOutput } from "#core/steps/index.ts";
import type { Ask } from "#core/steps/turn.ts";
import type { Edge } from "#core/team/schema.ts";
import { bullets, paragraphs, tagged } from "#core/text.ts";
import { waitFor } from "./change.ts";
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

function approvalNeeded(task: Task, brief: TeamBrief): string | undefined {
  const always = edgesOf(task).some(({ approval }) => approval === "always");
  const protectedPaths = [...task.settings.protected_paths, ...(task.base?.facts.protected_paths ?? [])];
  const paths = [...pathsOf(brief), ...brief.tests_to_change.map(({ file }) => file)];
  return approvalReason(always ? "always" : task.settings.approval, protectedPaths, paths);
}

function seekApproval(change: Change, brief: TeamBrief): void {
  const reason = approvalNeeded(change.task, brief);
  if (!reason || change.task.approved === approvalKey(change.task, brief)) return;
  waitFor(change, "approval", paragraphs(reason, describeBrief(brief), 'Reply "approve", or say what to change.'));
}

/** An approval holds for as long as the plan names the same files, to the same ends. */
export const approvalKey = (task: Task, brief: TeamBrief): string =>
  JSON.stringify([approvalNeeded(task, brief), brief.files_to_create, brief.files_to_modify]);

/** A solo task that has outgrown its brief goes to the team, with what it has staged. */
export function promote(change: Change, reason: string, news: string): void {
  const { task } = change;
  adopt(change, {
    shape: "team",
    reasons: [...(task.decision?.reasons.slice(0, -1) ?? []), `Promoted from solo: ${reason}`],
  });
  task.briefs_sent_back++;
  task.lead_planned = false;
  (mainStep(task, "brief") ?? mainStep(task, "develop"))?.news.push(news);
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
    task.lead_planned = true;
    grant(task, brief.tests_to_change);
    split(task, author, brief);
  } else if (task.decision?.shape === "solo" && pathsOf(brief).length > task.team.solo_max_files) {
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
  seekApproval(change, brief);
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
  if (task.brief && granted.some(({ file }) => !pathsOf(task.brief as TeamBrief).includes(file))) {
    seekApproval(change, { ...task.brief, tests_to_change: task.leave });
  }
}

/** Passes a consulted step's answer to the step that asked. */
export function tell(task: Task, consulted: Step, news: string): void {
  stepById(task, consulted.asked?.by ?? "")?.news.push(news);
}
