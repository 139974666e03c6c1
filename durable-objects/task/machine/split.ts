import { isTestPath } from "#core/policy/paths.ts";
import { pathsOf } from "#core/schemas/brief.ts";
import type { TeamBrief } from "#core/schemas/reports.ts";
import { groupByPersona, routingOf } from "#core/team/personas.ts";
import { bullets, tagged } from "#core/text.ts";
import { mainStep, newStep } from "./plan.ts";
import type { Part, Step, Task } from "./state.ts";

export const maySplit = ({ decision, triage }: Task): boolean =>
  decision?.shape === "team" && (triage?.size === "large" || triage?.size === "architectural");

/** Code routes the files. The Tech Lead adds what paths cannot say: whose a test is, and what comes first. */
function partsOf(task: Task, brief: TeamBrief): Part[] {
  const paths = pathsOf(brief);
  const claimed = (path: string): string | undefined =>
    brief.parts.find(
      ({ persona, test_files }) =>
        Object.hasOwn(task.team.personas, persona) && test_files.includes(path) && isTestPath(path),
    )?.persona;
  const groups = groupByPersona(
    routingOf(task.team, task.base?.facts.personas ?? {}),
    paths.filter((path) => !claimed(path)),
  );
  for (const path of paths) {
    const persona = claimed(path);
    if (persona) groups.set(persona, [...(groups.get(persona) ?? []), path]);
  }
  const planned = (persona: string): TeamBrief["parts"][number] | undefined =>
    brief.parts.find((part) => part.persona === persona);
  const parts = [...groups].map(([persona, files]): Part => {
    const after = new Set(planned(persona)?.depends_on);
    for (const other of after) for (const next of planned(other)?.depends_on ?? []) after.add(next);
    return {
      persona,
      files,
      scenarios: planned(persona)?.scenarios ?? [],
      after: [...after].filter((other) => groups.has(other)),
    };
  });
  // Parts that wait for each other are one piece of work.
  return parts.some(({ persona, after }) => after.includes(persona)) ? [] : parts;
}

/** Puts a develop step, and a verify step where it has scenarios, for each part before the plan's own developer. */
export function split(task: Task, lead: Step, brief: TeamBrief): void {
  const developer = mainStep(task, "develop") as Step;
  const verifier = mainStep(task, "verify") as Step;
  task.steps = task.steps.filter(({ part }) => !part);
  const parts = maySplit(task) && !task.patch ? partsOf(task, brief) : [];
  task.parts = parts.length > 1 ? parts : [];
  const idOf = (step: Step, persona: string): string => `${step.id}-${persona}-${lead.run}`;
  const steps = task.parts.flatMap(({ persona, scenarios, after }) => {
    const needs = [lead.id, ...after.flatMap((other) => [idOf(developer, other), idOf(verifier, other)])];
    const develop = newStep({
      id: idOf(developer, persona),
      member: developer.member,
      skill: "develop",
      part: persona,
      carries: developer.carries,
      needs,
    });
    const verify = newStep({
      id: idOf(verifier, persona),
      member: verifier.member,
      skill: "verify",
      part: persona,
      needs: [develop.id, "baseline"],
    });
    return scenarios.length ? [develop, verify] : [develop];
  });
  task.steps.splice(task.steps.indexOf(developer), 0, ...steps);
  developer.needs.push(...steps.map(({ id }) => id));
}

export const partOf = (task: Task, step: Step): Part | undefined =>
  task.parts.find(({ persona }) => persona === step.part);

export const partsBefore = (task: Task, part: Part): Part[] =>
  task.parts.filter(({ persona }) => part.after.includes(persona));

/** What the other parts will build, which is all that a part knows of the interfaces between them. */
export function describeOtherParts(brief: TeamBrief, theirs: string[]): string {
  const plans = [
    ...brief.files_to_create.map(({ path, purpose }) => ({ path, plan: purpose })),
    ...brief.files_to_modify.map(({ path, change }) => ({ path, plan: change })),
  ];
  return tagged(
    "other-parts",
    bullets(plans.filter(({ path }) => theirs.includes(path)).map(({ path, plan }) => `${path}: ${plan}`)),
  );
}

/** The brief cut down to some parts. */
export function briefOfParts(brief: TeamBrief, parts: Part[]): TeamBrief {
  const files = parts.flatMap((part) => part.files);
  const scenarios = parts.flatMap((part) => part.scenarios);
  return {
    ...brief,
    files_to_create: brief.files_to_create.filter(({ path }) => files.includes(path)),
    files_to_modify: brief.files_to_modify.filter(({ path }) => files.includes(path)),
    test_scenarios: brief.test_scenarios.filter(({ id }) => scenarios.includes(id) || !brief.parts.length),
  };
}
