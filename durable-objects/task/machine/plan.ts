import { isFinal } from "#core/schemas/task.ts";
import { order } from "#core/team/graph.ts";
import { type Edge, isForward, type Member, type MemberRole, type Shape } from "#core/team/schema.ts";
import type { Step, Task } from "./state.ts";

export const newStep = (step: Pick<Step, "id" | "member" | "skill"> & Partial<Step>): Step => ({
  needs: [],
  carries: [],
  status: "pending",
  run: 1,
  tries: 0,
  news: [],
  heard: 0,
  hearing: 0,
  talks: 0,
  usd: 0,
  duration_ms: 0,
  ...step,
});

export const memberOf = (task: Task, step: Pick<Step, "member">): Member => task.team.members[step.member] as Member;

export const stepById = (task: Task, id: string): Step | undefined => task.steps.find((step) => step.id === id);

/** The plan's own step with this skill: not a part's, and not one on the side. */
export const mainStep = (task: Task, skill: Step["skill"]): Step | undefined =>
  task.steps.find((step) => step.skill === skill && !step.part && !step.aside);

export const edgesOf = (task: Task): Edge[] => task.team.graphs[task.decision?.shape ?? "solo"];

export const memberWith = (task: Task, role: MemberRole, shape: Shape = "solo"): string | undefined =>
  order(task.team.graphs[shape]).sorted.find((name) => task.team.members[name]?.role === role);

/** Before triage has chosen a graph, a task is mapped, looked up in the library, and sorted. */
export function intakeSteps(task: Task): Step[] {
  const mapper = memberWith(task, "map") as string;
  const librarian = memberWith(task, "reflect");
  const needs = ["map"];
  return [
    newStep({ id: "map", member: mapper, skill: "map" }),
    newStep({ id: "conventions", member: mapper, skill: "conventions", needs, optional: true }),
    ...(librarian ? [newStep({ id: "recall", member: librarian, skill: "recall", needs })] : []),
    newStep({ id: "triage", member: memberWith(task, "triage") as string, skill: "triage", needs }),
  ];
}

const INTAKE = ["map", "conventions", "recall", "triage"];

/** Lays the chosen graph after the intake. A member waits for all before it, unless its edges are `parallel`. */
export function followGraph(task: Task): void {
  const forward = edgesOf(task).filter(isForward);
  const members = order(forward).sorted.filter((name) => !INTAKE.includes(task.team.members[name]?.role ?? ""));
  const earlier = task.steps;
  const intake = earlier.filter((step) => INTAKE.includes(step.id));
  const steps = members.map((member, index) => {
    const incoming = forward.filter(({ to }) => to === member);
    const before = incoming.every(({ parallel }) => parallel)
      ? incoming.map(({ from }) => from)
      : members.slice(0, index);
    const skill = memberOf(task, { member }).role as Step["skill"];
    const { run = 0, talks = 0, usd = 0, duration_ms = 0 } = stepById(task, member) ?? {};
    return newStep({
      ...{ id: member, member, skill, run: run + 1, talks, usd, duration_ms },
      needs: [
        ...intake.map(({ id }) => id),
        ...before.filter((name) => members.includes(name) && task.team.members[name]?.role !== "reflect"),
      ],
      carries: [...new Set(incoming.flatMap(({ carries }) => carries))],
      ...(skill === "reflect" && { aside: true, optional: true, needs: [] }),
    });
  });
  const verify = steps.find(({ skill }) => skill === "verify");
  // The install and the baseline run while the models think.
  const baseline =
    verify &&
    (stepById(task, "baseline") ??
      newStep({ id: "baseline", member: verify.member, skill: "baseline", needs: ["triage"] }));
  verify?.needs.push("baseline");
  const asides = earlier.filter((step) => step.aside && step.asked);
  task.steps = [...intake, ...(baseline ? [baseline] : []), ...steps, ...asides];
}

function upstream(task: Task, step: Step): Step[] {
  const ids = new Set(step.needs);
  for (const id of ids) for (const need of stepById(task, id)?.needs ?? []) ids.add(need);
  return task.steps.filter(({ id }) => ids.has(id));
}

/** The steps that can be worked on, whatever their `not_before`. Active ones are among them, in case they were lost. */
export function openSteps(task: Task): Step[] {
  const running = !isFinal(task.state) && !task.waits.length && task.slot === "held";
  return task.steps.filter((step) => {
    if (step.status === "done") return false;
    if (step.aside) return step.skill !== "reflect" || isFinal(task.state);
    return running && upstream(task, step).every(({ status }) => status === "done");
  });
}

export function endTalk(step: Step): void {
  step.talk = undefined;
  step.heard = 0;
}

/** Makes a step run again, alone. */
export function reopen(step: Step): void {
  Object.assign(step, { status: "pending", run: step.run + 1, tries: 0, not_before: undefined, overflows: 0 });
}

/** Goes back to `step`, which is told `news`, and starts all that follows it afresh. */
export function rewind(task: Task, step: Step, news: string | undefined, talk: "same-talk" | "new-talk"): void {
  for (const later of task.steps.filter((other) => upstream(task, other).includes(step))) {
    reopen(later);
    // A developer's next conversation starts from what this one has staged.
    if (later.talk && later.skill === "develop") later.talk.model = "";
    else endTalk(later);
    later.news = [];
  }
  if (step.status === "done" || talk === "new-talk") {
    reopen(step);
    step.news = step.news.slice(step.heard);
    step.heard = 0;
  }
  if (talk === "new-talk") endTalk(step);
  if (news) step.news.push(news);
}

/** The edge along which `member` can still send `artifact` back or aside. */
export function openEdge(task: Task, member: string, artifact: string): Edge | undefined {
  return edgesOf(task).find(
    (edge) =>
      !isForward(edge) &&
      edge.from === member &&
      edge.carries.includes(artifact) &&
      (task.taken[`${member} ${artifact}`] ?? 0) < (edge.max ?? 0),
  );
}

export function takeEdge(task: Task, member: string, artifact: string): Edge | undefined {
  const edge = openEdge(task, member, artifact);
  if (edge) task.taken[`${member} ${artifact}`] = (task.taken[`${member} ${artifact}`] ?? 0) + 1;
  return edge;
}

/** Adds a step for which `asker`, and all after it, wait. Its answer comes back as news. */
export function consult(
  task: Task,
  asker: Step,
  edge: Edge,
  skill: Step["skill"],
  asked: Omit<NonNullable<Step["asked"]>, "by">,
): void {
  const id = `${edge.to}-${skill}-${task.seq}-${task.steps.length}`;
  const step = newStep({
    id,
    member: edge.to,
    skill,
    carries: ["map"],
    asked: { ...asked, by: asker.id },
    optional: true,
  });
  task.steps.splice(task.steps.indexOf(asker), 0, step);
  asker.needs.push(id);
}
