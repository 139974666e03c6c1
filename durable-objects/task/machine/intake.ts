import { pathsOf } from "#core/schemas/brief.ts";
import type { Triage } from "#core/schemas/triage.ts";
import type { StepOutput } from "#core/steps/index.ts";
import { type Decision, decideShape } from "#core/team/signals.ts";
import { bullets } from "#core/text.ts";
import { notice, waitFor } from "./change.ts";
import { asksForTeam, isQuestion } from "./intent.ts";
import { consult, followGraph, mainStep, openEdge, reopen, rewind } from "./plan.ts";
import type { Change, Step, Task } from "./state.ts";

export function raiseObstacles(change: Change, messages: string[]): void {
  if (!messages.length || change.task.obstacles_accepted) return;
  const options = 'Reply "retry" once that is mended, or "continue" to go on without a proof.';
  waitFor(change, "obstacle", `No change to this repository can be proven yet:\n${bullets(messages)}\n${options}`);
}

const obstaclesOf = (task: Task): string[] => task.base?.facts.obstacles.map(({ message }) => message) ?? [];

/** Looks at the repository again: it has moved, or a person has mended it. The patch so far is brought along. */
export function remap(task: Task): void {
  for (const step of task.steps) {
    if (["map", "baseline", "verify"].includes(step.skill) && !(step.part && task.patch)) reopen(step);
  }
}

export function afterMap(
  change: Change,
  _step: Step,
  { branch, facts, conventions, brought }: StepOutput<"map">,
): void {
  const { task } = change;
  const moved = task.base && task.base.facts.commit !== facts.commit;
  task.base = { branch, facts };
  task.conventions = conventions ?? task.conventions;
  const personas = Object.keys(task.team.personas);
  for (const name of Object.keys(facts.personas).filter((name) => !personas.includes(name)))
    notice(
      change,
      `agentikas.toml routes paths to "${name}", which is no persona. Use one of: ${personas.join(", ")}.`,
    );
  // What reads like a question is triaged first, because an answer needs no proof.
  if (task.decision || !isQuestion(task.request)) raiseObstacles(change, obstaclesOf(task));
  if (task.merge && brought) {
    const { brief, tests } = task.merge;
    const unplanned = brought.patch.files.filter(({ path }) => !pathsOf(brief).includes(path));
    task.brief = {
      ...brief,
      files_to_modify: [
        ...brief.files_to_modify,
        ...unplanned.map(({ path }) => ({ path, change: "keep the branch's change" })),
      ],
      constraints: {
        ...brief.constraints,
        max_files_changed: Number.MAX_SAFE_INTEGER,
        max_lines_added: Number.MAX_SAFE_INTEGER,
        forbidden_patterns: [],
      },
    };
    Object.assign(task, { lead_planned: true, leave: brief.tests_to_change, merged_head: brought.head });
    brought.patch.tests = tests;
    if (!task.decision) adopt(change, { shape: "solo", reasons: ["A merge needs no new plan."] });
  }
  if (!moved && !task.merge) return;
  task.patch = brought?.patch;
  if (!brought) for (const part of task.parts) part.patch = undefined;
  const developer = mainStep(task, "develop");
  for (const step of task.steps) {
    // Whatever a conversation has staged is against the old commit.
    if (step.skill === "develop" && !brought) rewind(task, step, undefined, "new-talk");
  }
  if (!developer || !brought) return;
  const conflicts = `The base moved. Resolve the conflict markers in ${brought.conflicts.join(", ")}, keeping both sides' intent.`;
  if (brought.conflicts.length || (developer.status !== "done" && !task.merge)) {
    rewind(task, developer, brought.conflicts.length ? conflicts : undefined, "new-talk");
  } else Object.assign(developer, { status: "done", talk: undefined });
}

export function adopt(change: Change, decision: Decision): void {
  const { task } = change;
  task.decision = decision;
  followGraph(task);
  change.records.push({
    kind: "team",
    body: { ...decision, steps: task.steps.map(({ id, member, needs }) => ({ id, member, needs })) },
  });
}

export function afterTriage(change: Change, step: Step, triage: Triage): void {
  const { task } = change;
  if (triage.question?.trim()) {
    reopen(step);
    waitFor(change, "clarification", triage.question);
    return;
  }
  const building = task.decision && task.decision.shape !== "question";
  if (!building || triage.flow !== "question") task.triage = triage;
  if (building || (task.decision && triage.flow === "question") || !task.base) return;
  const team = triage.team || task.corrections.some(asksForTeam);
  adopt(change, decideShape({ ...triage, team }, task.request, task.base.facts));
  if (triage.flow !== "question") raiseObstacles(change, obstaclesOf(task));
  if (triage.principal) callPrincipal(change, "Decide how this request should be approached.");
}

/** Whoever decides how the work is done. */
export const plannerOf = (task: Task): Step | undefined =>
  mainStep(task, "brief") ?? mainStep(task, "develop") ?? mainStep(task, "answer");

/** At a person's request, which does not count against what the planner may ask. */
export function callPrincipal(change: Change, question: string): void {
  const { task } = change;
  const planner = plannerOf(task);
  if (!planner) return;
  const edge = openEdge({ ...task, taken: {} }, planner.member, "open-question");
  // While findings are being fixed the plan stands, so the developer is the one to be told.
  const waiting = planner.status === "done" ? (mainStep(task, "develop") ?? planner) : planner;
  if (edge) consult(task, waiting, edge, "decide", { question });
  else notice(change, `The principal was asked for, but the ${planner.member} has no open-question edge in team.yaml.`);
}

export function afterBaseline(change: Change, _step: Step, { notes, obstacle }: StepOutput<"baseline">): void {
  change.task.baseline_notes = notes;
  raiseObstacles(change, obstacle ? [obstacle.message] : []);
}
