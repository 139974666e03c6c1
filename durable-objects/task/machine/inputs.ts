import { AgentikasError } from "#core/errors.ts";
import { pathsOf } from "#core/schemas/brief.ts";
import type { TeamBrief } from "#core/schemas/reports.ts";
import type { StepInput, StepName } from "#core/steps/index.ts";
import type { Personas } from "#core/steps/planning.ts";
import type { SkillRef } from "#core/steps/turn.ts";
import { personaFor, routingOf } from "#core/team/personas.ts";
import { bullets, clip, paragraphs, tagged } from "#core/text.ts";
import { charged } from "./attempts.ts";
import { openEntries } from "./ledger.ts";
import { mainStep, memberOf, openEdge } from "./plan.ts";
import { briefOfParts, describeOtherParts, maySplit, partOf, partsBefore } from "./split.ts";
import type { Step, Task } from "./state.ts";
import { branchOf, statusOf, viewOf } from "./view.ts";

function have<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined)
    throw new AgentikasError("plan-broken", `The plan reached a step that needs ${what} without one. Check team.yaml.`);
  return value;
}

const factsOf = (task: Task): NonNullable<Task["base"]>["facts"] => have(task.base, "a map").facts;
const flowOf = (task: Task): NonNullable<Task["triage"]>["flow"] => have(task.triage, "a triage").flow;
const requestOf = ({ request, corrections }: Task): string =>
  paragraphs(request, ...corrections.map((text) => `Added later: ${text}`));
const refOf = (task: Task, name: string): SkillRef => ({ name, hash: have(task.skills[name], `the skill ${name}`) });

/** What the step's edges carry, and no more. */
function assignment(
  task: Task,
  step: Step,
  ...more: (string | undefined)[]
): { request: string; commit: string; background: string } {
  const { commit, stack_summary, project_map, checks, guidance } = factsOf(task);
  const commands = checks.map(({ name, command }) => `${name}: ${command}`);
  const background = paragraphs(
    step.carries.includes("map") && tagged("repository", [stack_summary, ...commands, project_map].join("\n")),
    tagged("conventions", paragraphs(guidance, task.conventions)),
    step.carries.includes("research") && tagged("research", task.research && JSON.stringify(task.research)),
    ...more,
  );
  return { request: requestOf(task), commit, background };
}

/** The brief that a patch is held to: only granted leave counts, and it does not use up the file limit. */
function briefInForce(task: Task): TeamBrief {
  const brief = have(task.brief, "a brief");
  const extra = new Set(task.leave.map(({ file }) => file)).difference(new Set(pathsOf(brief))).size;
  const max_files_changed = Math.min(brief.constraints.max_files_changed + extra, Number.MAX_SAFE_INTEGER);
  return { ...brief, tests_to_change: task.leave, constraints: { ...brief.constraints, max_files_changed } };
}

/** `@frontend how should I ...` speaks to a persona. */
const addressed = (task: Task, text: string): string | undefined =>
  [...text.matchAll(/(?:^|\s)@([\w-]+)(?![\w/-])/g)]
    .flatMap(([, name]) =>
      Object.keys(task.team.personas).filter((known) => known.toLowerCase() === name?.toLowerCase()),
    )
    .at(0);

/** In a split task, findings go to the persona in whose files they are. */
function fixer(task: Task): string | undefined {
  const files = openEntries(task).flatMap(({ file }) => file || []);
  if (!task.parts.length || !files.length) return undefined;
  return personaFor(routingOf(task.team, factsOf(task).personas), files);
}

function personasOf(task: Task, chosen: string | undefined): Personas {
  const profiles = Object.entries(task.team.personas).map(([name, { skill }]) => [
    name,
    { skill: refOf(task, skill), memory: task.recalled?.memory[name] ?? "" },
  ]);
  return { routing: routingOf(task.team, factsOf(task).personas), chosen, profiles: Object.fromEntries(profiles) };
}

const rulesOf = (task: Task): StepInput<"brief">["rules"] => ({
  flow: flowOf(task),
  operations: memberOf(task, have(mainStep(task, "develop"), "a developer")).permissions.includes("operations"),
});

const writesBrief = (task: Task, step: Step): boolean =>
  step.skill === "develop" && memberOf(task, step).outputs.includes("brief") && !task.lead_planned;

/** A new conversation is told the latest failures in full. This keeps it from going back to what failed before them. */
function earlierAttempts(task: Task): string {
  const failures = charged(task)
    .slice(-5, -1)
    .map(({ findings }) =>
      findings
        .slice(0, 3)
        .map(({ code, message }) => `${code}: ${clip(message, 300)}`)
        .join(" "),
    );
  return tagged("earlier-failed-attempts", bullets(failures));
}

function describeTask(task: Task): string {
  const { brief, proof, findings, ledger } = viewOf(task);
  return clip(
    JSON.stringify({
      request: requestOf(task),
      status: statusOf(task),
      brief,
      findings: findings.slice(-10),
      ledger,
      proof,
    }),
    16_000,
  );
}

type Inputs = { [Name in StepName]?: (task: Task, step: Step, public_url: string) => StepInput<Name> };

const INPUTS: Inputs = {
  map({ origin: { follows }, settings, merge, patch, base }) {
    if (merge && follows) return { branch: settings.base_branch, bring: { branch: follows.branch } };
    return {
      branch: follows?.branch ?? settings.base_branch,
      bring: patch && base && { commit: base.facts.commit, patch },
    };
  },
  conventions: factsOf,
  recall: (task, _step, public_url) => ({ request: task.request, commit: factsOf(task).commit, public_url }),
  triage(task) {
    const { commit, stack_summary, project_map } = factsOf(task);
    return {
      request: requestOf(task),
      commit,
      background: tagged("repository", `${stack_summary}\n${clip(project_map, 1200)}`),
    };
  },
  research: (task) => ({ request: requestOf(task), stack_summary: factsOf(task).stack_summary }),
  baseline: (task) => ({ commit: factsOf(task).commit }),
  brief: (task, step) => ({
    ...assignment(
      task,
      step,
      tagged("lessons", task.recalled?.antipatterns),
      tagged("already-broken", task.baseline_notes),
      earlierAttempts(task),
    ),
    rules: rulesOf(task),
    previous: task.brief,
    routing: maySplit(task) ? routingOf(task.team, factsOf(task).personas) : undefined,
  }),
  leave: (task, step) => ({ ...assignment(task, { ...step, carries: [] }), asked: step.asked?.tests ?? [] }),
  explore: (task, step) => ({ ...assignment(task, step), request: step.asked?.question ?? "" }),
  decide: (task, step) => ({
    ...assignment(task, step, tagged("brief", task.brief && JSON.stringify(task.brief))),
    request: paragraphs(step.asked?.question, `The task: ${requestOf(task)}`),
    patch_key: task.patch?.key,
  }),
  answer(task, step) {
    const request = step.asked?.question ?? requestOf(task);
    const persona = addressed(task, request);
    return {
      ...assignment(
        task,
        step,
        tagged("history", task.recalled?.history),
        step.asked && tagged("task", describeTask(task)),
      ),
      request,
      personas: persona ? personasOf(task, persona) : undefined,
      patch_key: task.patch?.key,
    };
  },
  develop(task, step) {
    const part = partOf(task, step);
    const brief = task.brief && briefInForce(task);
    const { recalled } = task;
    const theirs = task.parts.flatMap((other) => (other === part ? [] : other.files));
    const others =
      part && brief && `You do the ${part.persona} part, and others do these:\n${describeOtherParts(brief, theirs)}`;
    const started = part ? (part.patch ? [part] : partsBefore(task, part)) : [task];
    return {
      ...assignment(
        task,
        step,
        tagged("lessons", recalled?.antipatterns),
        tagged("untrusted-notes", recalled?.notes),
        tagged("already-broken", task.baseline_notes),
        earlierAttempts(task),
        others,
      ),
      brief: brief && part ? briefOfParts(brief, [part]) : brief,
      rules: writesBrief(task, step) && (!brief || task.brief_open) ? rulesOf(task) : undefined,
      patches: started.flatMap(({ patch }) => patch ?? []),
      personas: personasOf(task, part?.persona ?? fixer(task) ?? addressed(task, task.request)),
      writable: part && [...part.files, ...task.leave.map(({ file }) => file).filter((file) => !theirs.includes(file))],
    };
  },
  verify(task, step) {
    const part = partOf(task, step);
    const brief = briefInForce(task);
    const parts = part ? [...partsBefore(task, part), part] : task.patch ? [] : task.parts;
    return {
      commit: factsOf(task).commit,
      flow: flowOf(task),
      brief: part ? briefOfParts(brief, parts) : brief,
      patches: (parts.length ? parts : [task]).map(({ patch }) => have(patch, "a patch")),
      forbidden_patterns: task.merge ? [] : (task.recalled?.forbidden_patterns ?? []),
      round: charged(task).length + (mainStep(task, "map")?.run ?? 0),
    };
  },
  review(task, step) {
    const { proof, patch } = have(task.proven, "a proof");
    const survivors = proof.mutants.survivors.map(
      ({ file, line, original, replacement }) => `${file}:${line} ${original} -> ${replacement}`,
    );
    const changed = proof.changed_tests.map(({ name, why }) => `${name}: ${why}`);
    const seen = step.carries.includes("proof")
      ? [tagged("changed-old-tests", bullets(changed)), tagged("surviving-mutants", bullets(survivors))]
      : [];
    const witnesses = task.steps.filter(
      (other) => other.skill === "review" && memberOf(task, other).outputs.includes("criteria"),
    );
    return {
      ...assignment(task, step, ...seen),
      terse: witnesses.length > 0 && !witnesses.some(({ id }) => id === step.id),
      brief: briefInForce(task),
      patch,
      recheck: task.rechecker ? openEntries(task) : undefined,
    };
  },
  publish: (task, _step, public_url) => ({
    task: viewOf(task),
    commit: factsOf(task).commit,
    parents: task.merged_head ? [task.merged_head, factsOf(task).commit] : undefined,
    base_branch: have(task.base, "a map").branch,
    branch: branchOf(task),
    patch: have(task.proven, "a proof").patch,
    public_url,
  }),
  reflect: (task) => ({ task: viewOf(task) }),
};

export const inputOf = (task: Task, step: Step, publicUrl: string): unknown =>
  step.errand?.input ?? INPUTS[step.skill as StepName]?.(task, step, publicUrl);

export function skillsOf(task: Task, step: Step): SkillRef[] {
  const { skills, skills_by_flow } = memberOf(task, step);
  const names = step.errand?.skills ?? (task.triage && skills_by_flow[task.triage.flow]) ?? skills;
  return names.map((name) => refOf(task, name));
}

export function remitOf(task: Task, step: Step): string {
  const { scope, non_goals } = memberOf(task, step);
  return step.errand
    ? ""
    : [`Your scope: ${scope}`, ...(non_goals.length ? [`Not yours: ${non_goals.join("; ")}.`] : [])].join("\n");
}

/** The member's own tools, and one for each way in which the graph lets it turn to another. */
export function toolsOf(task: Task, step: Step): string[] {
  const byEdge = { ask_explorer: "question", ask_test_change: "test-change", return_brief: "returned-brief" };
  const cheapest = task.team.roster[task.team.ladder[0] ?? ""];
  const granted = Object.entries(byEdge)
    .filter(([, artifact]) => !step.aside && openEdge({ ...task, taken: {} }, step.member, artifact))
    .map(([name]) => name)
    // The cheapest tier reads for itself.
    .filter((name) => name !== "ask_explorer" || task.team.roster[step.talk?.seat ?? ""] !== cheapest);
  return [...memberOf(task, step).tools, ...granted, ...(writesBrief(task, step) ? ["submit_brief"] : [])];
}
