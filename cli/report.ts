import type { Proof } from "#core/schemas/proof.ts";
import type { TaskView } from "#core/schemas/task.ts";
import { dollars, paragraphs, plural } from "#core/text.ts";

const section = (title: string, lines: (string | false | undefined)[]): string =>
  [title, ...lines.flatMap((line) => (line ? [`  ${line}`] : []))].join("\n");

const BEFORE = { passed: "passed", failed: "failed", "did-not-load": "did not load", "not-run": "not run" };

function describeProof(proof: Proof): string {
  const { not_run, baseline, regression, mutants } = proof;
  return section(`Proof: ${proof.verdict}`, [
    not_run.count > 0 && `${plural(not_run.count, "test")} could not run at all`,
    ...proof.gaps.map((gap) => `not established: ${gap}`),
    ...proof.changed_tests.map(({ file, name, why }) => `old test changed: ${name} (${file}): ${why}`),
    proof.kind === "no-behaviour" && `no change of behaviour: ${proof.kind_reason}`,
    ...proof.scenarios.map(
      ({ name, on_base, with_patch }) => `${BEFORE[on_base]} before, ${BEFORE[with_patch]} now: ${name}`,
    ),
    `${regression.passed} of ${plural(regression.expected, "old test")} still pass${baseline.failed ? `; ${baseline.failed} failed on the base already` : ""}`,
    ...proof.checks.map(({ name, status }) => `${name}: ${status.replaceAll("-", " ")}`),
    mutants.ran > 0 && `${mutants.caught} of ${plural(mutants.ran, "mutant")} caught`,
    mutants.note,
    ...mutants.survivors.map(
      ({ file, line, original, replacement }) => `survived: ${file}:${line} ${original} -> ${replacement}`,
    ),
    ...proof.new_dependencies.map(({ name, version }) => `new dependency: ${name} ${version}`),
    `tested tree ${proof.tree.slice(0, 12)}`,
  ]);
}

/** What came of a task, for the terminal. */
export function describeTask(task: TaskView): string {
  const { brief, proof, patch, branch, usage } = task;
  return paragraphs(
    task.answer,
    brief &&
      section(`Brief: ${brief.feature_summary}`, [
        ...brief.files_to_create.map(({ path, purpose }) => `create ${path}: ${purpose}`),
        ...brief.files_to_modify.map(({ path, change }) => `change ${path}: ${change}`),
      ]),
    proof && describeProof(proof),
    branch &&
      section(`Branch: ${branch}`, [
        ...(patch?.files ?? []).map(({ path, added, removed }) => `${path} +${added} -${removed}`),
        task.pull_request_url ?? undefined,
      ]),
    task.error && `Failed: ${task.error.message}`,
    task.state === "canceled" && "Canceled.",
    task.question && `The task waits for you. Reply with: agentikas run --task ${task.id} "..."`,
    task.mock
      ? "Mock mode: the model's answers were recorded and cost nothing. Git, confinement and the checks ran for real."
      : `Cost: ${dollars(usage.usd)} in ${plural(usage.calls, "model call")}`,
  );
}

export function exitCodeOf({ state, proof, branch }: TaskView): number {
  if (state === "completed") return branch && proof?.verdict !== "proven" ? 5 : 0;
  return state === "failed" ? 1 : state === "canceled" ? 4 : 3;
}
